// Finding files. Nothing here fails because a file is missing or a folder is closed to us.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "model/environment.hpp"

namespace sanrun {

// What a shell searches where PATH is not set.
inline constexpr const char* default_program_path = "/usr/bin:/bin";

// Absolute and tidy, with symbolic links left as they are. An empty path is the working directory.
std::filesystem::path absolute_path(const std::filesystem::path& path);
// With symbolic links resolved, as far as they exist.
std::filesystem::path real_path(const std::filesystem::path& path);

bool is_file(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);
bool is_executable_file(const std::filesystem::path& path);

// Changes when the file is written, replaced or removed.
using FileStamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;
FileStamp stamp_of(const std::filesystem::path& path);

// What the wildcards in `pattern` match below `folder`, whose own name is taken literally.
// Sorted so that "llvm-9" comes before "llvm-19".
std::vector<std::filesystem::path> paths_matching(const std::filesystem::path& folder,
                                                  std::string_view pattern);

// The folders of a list such as PATH, made absolute.
std::vector<std::filesystem::path> folders_in(const Environment& environment, std::string_view variable);

// The file that a shell would run for `command`.
std::optional<std::filesystem::path> find_program(std::string_view command, const Environment& environment);

}  // namespace sanrun
