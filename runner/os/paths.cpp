#include "os/paths.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "text/strings.hpp"

namespace sanrun {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(path, error);
  return error ? path : resolved;
}

fs::path absolute_path(const fs::path& path) {
  if (path.empty()) return fs::current_path();
  const fs::path whole = fs::absolute(path);
  fs::path tidy = whole.lexically_normal();
  // "link/.." is the parent of the link's target, so it cannot always be dropped.
  if (tidy != whole && real_path(tidy / "") != real_path(whole / "")) tidy = whole;
  return tidy.has_filename() ? tidy : tidy.parent_path();
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_executable_file(const fs::path& path) { return is_file(path) && ::access(path.c_str(), X_OK) == 0; }

FileStamp stamp_of(const fs::path& path) {
  std::error_code gone;
  return {fs::file_size(path, gone), fs::last_write_time(path, gone)};
}

std::vector<fs::path> paths_matching(const fs::path& folder, std::string_view pattern) {
  std::string literal_folder;
  for (const char letter : folder.native()) {
    if (contains("*?[\\", {&letter, 1})) literal_folder += '\\';
    literal_folder += letter;
  }
  glob_t matches{};
  std::vector<fs::path> paths;
  if (::glob((fs::path(literal_folder) / pattern).c_str(), GLOB_NOSORT, nullptr, &matches) == 0) {
    const std::span names(matches.gl_pathv, matches.gl_pathc);
    paths.assign(names.begin(), names.end());
  }
  ::globfree(&matches);
  std::ranges::sort(paths, [](const fs::path& left, const fs::path& right) {
    return ::strverscmp(left.c_str(), right.c_str()) < 0;
  });
  return paths;
}

std::vector<fs::path> folders_in(const Environment& environment, std::string_view variable) {
  const std::optional<std::string> value = value_of(environment, variable);
  if (!value) return {};
  // An empty entry, also the last, stands for the working directory.
  const std::string entries = *value + ':';
  std::vector<fs::path> folders;
  for (std::string_view rest = entries; !rest.empty();) {
    const std::string_view entry = take_until(rest, ':');
    folders.push_back(entry.starts_with('/') || entry.starts_with('$') ? entry : absolute_path(entry));
  }
  return folders;
}

std::optional<fs::path> find_program(std::string_view command, const Environment& environment) {
  if (contains(command, "/")) return absolute_path(command);
  for (const fs::path& folder : folders_in(environment, "PATH")) {
    if (is_executable_file(folder / command)) return folder / command;
  }
  return std::nullopt;
}

}  // namespace sanrun
