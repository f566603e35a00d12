#include "ctest/included_scripts.hpp"

#include <set>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/regex.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

std::string text_of_script(const std::filesystem::path& file) {
  constexpr std::size_t largest_script = std::size_t{1} << 30U;
  return is_file(file) ? read_file(file, largest_script) : "";
}

}  // namespace

std::optional<std::filesystem::path> included_script_that_sets_variables(
    const std::filesystem::path& folder) {
  static const Regex sets_variable(R"(^[ \t]*(?i:(un)?set)[ \t]*\(\s*"?ENV\{)");
  std::set<std::filesystem::path> seen;
  for (std::vector<std::filesystem::path> open{folder}; !open.empty();) {
    const std::filesystem::path next = real_path(open.back());
    open.pop_back();
    if (!seen.insert(next).second) continue;
    const std::string text = text_of_script(next / "CTestTestfile.cmake");
    for (std::string_view line : split(text, '\n')) {
      if (!consume_back(line, "\")")) continue;
      if (consume(line, "subdirs(\"")) {
        open.push_back(next / line);
      } else if (consume(line, "include(\"") && sets_variable.found_in(text_of_script(next / line))) {
        return next / line;
      }
    }
  }
  return std::nullopt;
}

}  // namespace sanrun
