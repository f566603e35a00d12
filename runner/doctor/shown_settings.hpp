// The settings that shape the tests' environment, each with where it came from.
#pragma once

#include "doctor/checkup.hpp"

namespace sanrun {

std::vector<ShownSetting> settings_of(const EnvironmentRequest& request, const std::vector<Target>& targets);

}  // namespace sanrun
