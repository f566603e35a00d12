#include "ctest/discovery.hpp"

#include <algorithm>

#include "host/test_environment.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {

bool add_libraries_for_discovery(std::string_view ctest_output, Environment& variables) {
  const std::string variable = "LD_LIBRARY_PATH";
  for (const std::string_view line : split(ctest_output, '\n')) {
    const std::size_t end = line.find(": error while loading shared libraries");
    const std::filesystem::path program = trim(line.substr(0, end));
    if (end == std::string_view::npos || !is_executable_file(program)) continue;
    TestEnvironment environment{.variables = variables};
    arrange_loading(environment, program);
    const std::vector<std::filesystem::path> before = folders_in(variables, variable);
    const auto is_new = [&](const auto& folder) { return std::ranges::count(before, folder) == 0; };
    if (std::ranges::none_of(folders_in(environment.variables, variable), is_new)) continue;
    variables[variable] = environment.variables.at(variable);
    return true;
  }
  return false;
}

}  // namespace sanrun
