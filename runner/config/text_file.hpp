// A file of text that a user wrote, however their editor saved it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace sanrun {

// With no BOM, and LF for CRLF. `origin` is the flag or place that names the file. Throws UsageError.
std::string read_text_file(const std::filesystem::path& path, std::string_view origin, std::size_t most_mib);

}  // namespace sanrun
