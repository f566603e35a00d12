#include "host/check.hpp"

#include <utility>

namespace sanrun {

std::string_view name_of(CheckLevel level) {
  if (level == CheckLevel::ok) return "ok";
  return level == CheckLevel::warning ? "warning" : "error";
}

Check check_from_message(CheckLevel level, std::string topic, std::string_view message,
                         std::string_view remedy) {
  const std::size_t cut = message.find("; ");
  if (cut != std::string_view::npos) remedy = message.substr(cut + 2);
  return {level, std::move(topic), std::string(message.substr(0, cut)), std::string(remedy)};
}

}  // namespace sanrun
