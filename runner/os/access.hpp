// Whether this process may open a file, asked without opening it: opening a GPU's file can take seconds.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

namespace sanrun {

// Why the file could not be opened to read and write. A device that the cgroup denies gives EPERM.
std::error_code read_write_error(const std::filesystem::path& path);

// The name of the group that owns the file, or its number if it has no name here.
std::string owning_group(const std::filesystem::path& path);

// The text of a small file of the kernel's, unless it is missing or denied.
std::optional<std::string> kernel_text(const std::filesystem::path& path);

}  // namespace sanrun
