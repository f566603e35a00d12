#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <system_error>

#include "binary/sanitizer_marks.hpp"
#include "host/rocm_tree.hpp"
#include "host/runtime_search.hpp"
#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/kernel.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

// Its first call unpacks the development files.
constexpr double rocm_sdk_seconds = 120;

struct WheelAnswer {
  fs::path tree;
  std::string failure;
};

WheelAnswer ask_rocm_sdk(const fs::path& program, Environment variables) {
  variables.erase("LD_PRELOAD");
  try {
    const ExternalCommand command{.words = {program, "path", "--root"}, .variables = variables};
    const CommandResult result = run_commands({command}, rocm_sdk_seconds).front();
    const bool has_succeeded = is_clean_exit(result.ending);
    std::string_view last_line;
    for (const std::string_view line : split(result.output, '\n')) {
      last_line = trim(line);
      if (has_succeeded && last_line.starts_with('/') && is_folder(last_line)) return {.tree = last_line};
    }
    return {.failure = fmt::format("it {}{}{}", describe(result.ending), last_line.empty() ? "" : ": ",
                                   last_line.substr(0, 200))};
  } catch (const std::system_error& error) {
    return {.failure = error.what()};
  }
}

// Python starts slowly, and a suite may have hundreds of binaries.
std::optional<fs::path> tree_of_wheels(const Environment& variables, std::vector<Advice>& warnings) {
  static std::map<fs::path, WheelAnswer> answers;
  const std::optional<fs::path> program = find_program("rocm-sdk", variables);
  if (!program) return std::nullopt;
  const auto [entry, is_new] = answers.try_emplace(*program);
  if (is_new) entry->second = ask_rocm_sdk(*program, variables);
  if (!entry->second.tree.empty()) return entry->second.tree;
  warnings.push_back(
      {fmt::format("{} path --root named no ROCm tree ({})", program->string(), entry->second.failure),
       "run rocm-sdk init, or pass --rocm DIR"});
  return std::nullopt;
}

// The wheels' tree, then the installed ones.
std::vector<RocmTree> trees_of_machine(const Environment& variables, std::vector<Advice>& warnings) {
  std::vector<RocmTree> trees;
  if (const auto tree = tree_of_wheels(variables, warnings)) trees.push_back({*tree, "rocm-sdk path"});
  for (const fs::path& tree : installed_rocm_trees(system_path(variables, "opt"))) {
    trees.push_back({tree, "a search of /opt"});
  }
  return trees;
}

bool is_rocm_library(std::string_view name) {
  constexpr std::array<std::string_view, 6> stems = {"libamd", "libhsa",  "libhip",
                                                     "libroc", "librccl", "libMIOpen"};
  return std::ranges::any_of(stems, [&](std::string_view stem) { return name.starts_with(stem); });
}

// What is missing and may be had from ROCm. A runtime that the system has is no reason to bring in a tree.
std::vector<std::string> wanted_from_rocm(const BinaryInfo& binary, const Environment& variables) {
  std::vector<std::string> wanted = binary.missing_libraries;
  std::erase_if(wanted, [&](const std::string& name) {
    if (is_llvm_runtime(name)) return search_runtime(name, binary, variables, std::nullopt).has_value();
    return !is_rocm_library(name);
  });
  return wanted;
}

std::ptrdiff_t count_supplied(const fs::path& tree, const std::vector<std::string>& libraries) {
  return std::ranges::count_if(libraries,
                               [&](const std::string& name) { return rocm_tree_supplies(tree, name); });
}

}  // namespace

std::optional<RocmTree> named_rocm_tree(const EnvironmentRequest& request) {
  if (request.rocm) {
    if (is_folder(*request.rocm)) return RocmTree{rocm_tree_in(absolute_path(*request.rocm)), "--rocm"};
    throw UsageError(fmt::format("--rocm {}: no such folder; name the one that holds ROCm's bin and lib",
                                 request.rocm->string()));
  }
  for (const Environment& variables : {request.overrides, user_variables(request)}) {
    if (const auto bin = value_of(variables, "THEROCK_BIN_DIR"); bin && is_folder(*bin)) {
      return RocmTree{absolute_path(*bin).parent_path(), "THEROCK_BIN_DIR"};
    }
    if (const auto root = value_of(variables, "ROCM_PATH"); root && is_folder(*root)) {
      return RocmTree{rocm_tree_in(absolute_path(*root)), "ROCM_PATH"};
    }
  }
  return std::nullopt;
}

std::optional<RocmTree> inferred_rocm_tree(const BinaryInfo& binary, const Environment& variables,
                                           std::vector<Advice>& warnings) {
  const bool uses_hip = binary.gpu_vendor && traits_of(*binary.gpu_vendor).comes_in_rocm_tree;
  if (const auto own = rocm_tree_around(binary.path)) {
    if (uses_hip || count_supplied(*own, binary.missing_libraries) > 0) {
      return RocmTree{*own, "the binary's place"};
    }
  }
  for (const fs::path& library : binary.libraries) {
    if (!library.filename().native().starts_with("libamdhip64")) continue;
    if (const auto tree = rocm_tree_around(library)) return RocmTree{*tree, "the binary's libamdhip64"};
  }
  const std::vector<std::string> wanted = wanted_from_rocm(binary, variables);
  if (wanted.empty()) return std::nullopt;
  // A library's name holds its major version, which tells the installed releases apart.
  const std::vector<RocmTree> trees = trees_of_machine(variables, warnings);
  const auto supplied = [&](const RocmTree& tree) { return count_supplied(tree.path, wanted); };
  const auto best = std::ranges::max_element(trees, {}, supplied);
  if (best == trees.end() || supplied(*best) == 0) return std::nullopt;
  return *best;
}

std::optional<RocmTree> find_rocm_tree(const EnvironmentRequest& request) {
  if (auto named = named_rocm_tree(request)) return named;
  std::vector<Advice> warnings;
  const std::vector<RocmTree> trees = trees_of_machine(user_variables(request), warnings);
  return trees.empty() ? std::nullopt : std::optional(trees.front());
}

}  // namespace sanrun
