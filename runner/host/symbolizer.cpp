#include "host/symbolizer.hpp"

#include <fmt/core.h>

#include <map>

#include "host/rocm_tree.hpp"
#include "os/paths.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view symbolizer_option = "external_symbolizer_path";

// The runtime tells by the file's name how to talk to it, and stops at any other.
bool is_usable_symbolizer(const fs::path& path) {
  const std::string name = path.filename();
  return is_executable_file(path) && (name.starts_with("llvm-symbolizer") || name == "addr2line");
}

std::optional<fs::path> symbolizer_in(const fs::path& folder) {
  // A newer one reads an older compiler's debug information, but not the other way round.
  for (auto found = paths_matching(folder, "llvm-symbolizer*"); !found.empty(); found.pop_back()) {
    if (is_usable_symbolizer(found.back())) return found.back();
  }
  return std::nullopt;
}

std::optional<fs::path> installed_symbolizer(const Environment& variables,
                                             const std::optional<fs::path>& rocm) {
  std::vector<fs::path> folders;
  const auto add_tree = [&](const fs::path& tree) {
    for (const fs::path& llvm : llvm_folders_in_rocm(tree)) folders.push_back(llvm / "bin");
  };
  if (rocm) add_tree(*rocm);
  for (const fs::path& folder : folders_in(variables, "PATH")) folders.push_back(folder);
  add_tree("/opt/rocm");
  // Such folders are large, and a suite may have thousands of programs.
  static std::map<fs::path, std::optional<fs::path>> searched;
  for (const fs::path& folder : folders) {
    const auto [found, is_new] = searched.try_emplace(folder);
    if (is_new) found->second = symbolizer_in(folder);
    if (found->second) return found->second;
  }
  return std::nullopt;
}

std::optional<fs::path> users_symbolizer(TestEnvironment& environment, const Options& options, Tool tool) {
  const std::optional<std::string> option = options.get(symbolizer_option);
  const auto named = option ? option : value_of(environment.variables, symbolizer_variable(tool));
  if (!named) return std::nullopt;
  fs::path path = find_program(*named, environment.variables).value_or(absolute_path(*named));
  if (is_usable_symbolizer(path)) return path;
  environment.warnings.push_back(
      {fmt::format("{} names '{}', which is not an executable called llvm-symbolizer",
                   option ? options_variable(tool) : symbolizer_variable(tool), *named),
       "sanrun looks for another"});
  return std::nullopt;
}

}  // namespace

std::string symbolizer_variable(Tool tool) {
  const std::string variable = options_variable(tool);
  return variable.substr(0, variable.find('_')) + "_SYMBOLIZER_PATH";
}

void arrange_symbolizer(TestEnvironment& environment, OptionsByTool& options,
                        const std::optional<fs::path>& rocm) {
  std::optional<fs::path> chosen;
  for (const Tool tool : sanitizer_tools) {
    const auto users = users_symbolizer(environment, options[tool], tool);
    if (users && (!chosen || tool == environment.binary.main_tool())) chosen = users;
  }
  if (!chosen) chosen = installed_symbolizer(environment.variables, rocm);
  for (const Tool tool : sanitizer_tools) {
    options[tool].erase(symbolizer_option);
    if (!chosen) continue;
    options[tool].set(symbolizer_option, chosen->native());
    const std::string variable = symbolizer_variable(tool);
    if (environment.variables.contains(variable)) environment.set(variable, *chosen);
  }
  // GCC's runtimes name frames by themselves.
  if (!chosen && environment.binary.main_tool() && !environment.binary.has_gcc_runtime) {
    environment.warnings.push_back(
        {"no llvm-symbolizer was found, so reports may lack names and suppressions may not match",
         "install llvm or set ASAN_SYMBOLIZER_PATH"});
  }
}

}  // namespace sanrun
