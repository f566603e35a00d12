// A value of nlohmann/json on one line. Its strings may hold any bytes: invalid UTF-8 becomes U+FFFD.
#pragma once

#include <string>

namespace sanrun {

template <typename Json>
std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace sanrun
