// The first release's journals hold sentences where later ones hold values. Only this file knows them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace sanrun {

// Gives a record of that release today's fields, and leaves any other as it is.
void upgrade_record(std::string_view event_name, nlohmann::json& record);

}  // namespace sanrun
