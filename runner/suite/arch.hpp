// The GPU for which a suite's rules are chosen.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/device.hpp"
#include "settings/settings.hpp"

namespace sanrun {

struct ChosenArch {
  std::string name;  // a target, or a family of several; empty if none is known
  std::string origin;
  std::string device_name;  // the kernel's, if such a GPU is there
  std::vector<std::string> warnings;

  // A family matches only if all of its targets do.
  bool matches_any(const std::vector<std::string>& patterns) const;
};

// Throws UsageError, with the nearest name.
void require_known_arch(std::string_view pattern, std::string_view origin);

// Where the GPU `matters`, doubt about it is a UsageError.
ChosenArch choose_arch(const Settings& settings, const std::vector<Device>& devices, bool matters);

}  // namespace sanrun
