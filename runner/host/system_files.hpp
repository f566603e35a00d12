// The kernel's files under /sys, /dev and /proc, which SANRUN_SYSROOT moves.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/environment.hpp"

namespace sanrun {

// `path` has no leading slash: "dev/kfd".
std::filesystem::path system_path(const Environment& environment, std::string_view path);

// The value of `key` among lines of "key<separator>value", or nothing.
std::string_view field_of(std::string_view lines, std::string_view key, char separator);

// Why an existing device file cannot be opened, with the remedy. Empty if it can.
std::string denial_of(const std::filesystem::path& device_file);

}  // namespace sanrun
