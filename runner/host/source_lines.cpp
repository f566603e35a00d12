#include "host/source_lines.hpp"

#include <optional>
#include <system_error>
#include <vector>

#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr int lines_around = 2;
constexpr std::size_t longest_source_line = 200;
constexpr std::size_t largest_source_file = std::size_t{16} << 20U;

std::optional<std::filesystem::path> find_source_file(const std::filesystem::path& file,
                                                      std::filesystem::path folder) {
  if (file.is_absolute() && is_file(file)) return file;
  std::vector<std::filesystem::path> roots;
  for (; folder.has_relative_path(); folder = folder.parent_path()) roots.push_back(folder);
  roots.push_back(absolute_path(""));
  for (std::filesystem::path tail = file.relative_path(); !tail.empty();) {
    for (const std::filesystem::path& root : roots) {
      if (is_file(root / tail)) return root / tail;
    }
    std::string_view rest = tail.native();
    take_until(rest, '/');
    tail = contains(rest, "/") ? std::string(rest) : "";
  }
  return std::nullopt;
}

}  // namespace

SourceLines find_source_lines(const SourcePlace& place, const std::filesystem::path& program) {
  const auto file = place.line > 0 && !place.file.empty()
                        ? find_source_file(place.file, program.parent_path())
                        : std::nullopt;
  if (!file) return {};
  std::string text;
  try {
    text = read_file(*file, largest_source_file);
  } catch (const std::system_error&) {
    return {};
  }
  SourceLines source{.first_line = std::max(1, place.line - lines_around)};
  std::string_view rest = without_bom(text);
  int number = 1;
  for (; !rest.empty() && number - lines_around <= place.line; ++number) {
    const std::string_view line = take_line(rest);
    if (number >= source.first_line) source.lines.emplace_back(line.substr(0, longest_source_line));
  }
  return number > place.line ? source : SourceLines();
}

}  // namespace sanrun
