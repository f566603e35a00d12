// A finding as results.json and `sanrun parse --json` give it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/finding.hpp"

namespace sanrun {

// Its strings hold the report's own bytes: dump it with error_handler_t::replace.
nlohmann::ordered_json finding_json(const Finding& finding);

}  // namespace sanrun
