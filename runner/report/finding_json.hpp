// A finding as results.json and `sanrun parse --json` give it, and the excuse of anything red.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "journal/results.hpp"

namespace sanrun {

// Its strings hold the report's own bytes: dump it with error_handler_t::replace.
nlohmann::ordered_json finding_json(const Finding& finding);

void add_excuse(nlohmann::ordered_json& record, const std::optional<Excuse>& excuse);

}  // namespace sanrun
