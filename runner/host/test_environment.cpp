#include "host/test_environment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/environment_request.hpp"
#include "host/gpu_code.hpp"
#include "host/rocm_tree.hpp"
#include "host/symbolizer.hpp"
#include "model/error.hpp"
#include "options/policy.hpp"
#include "os/paths.hpp"
#include "suppressions/lint.hpp"
#include "suppressions/rules.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string_view doubt_about_checks(const BinaryInfo& binary) {
  if (!binary.is_elf)
    return "is not an ELF binary, so sanrun cannot tell whether it is built with a sanitizer";
  if (binary.sanitizers.empty()) return "is not built with a sanitizer";
  if (binary.checks_are_assumed) return "is stripped, so sanrun cannot tell whether checks are compiled in";
  if (binary.has_compiled_in_checks) return {};
  return "has no compiled-in checks, only a sanitizer's runtime: bad reads and writes go unseen";
}

void warn_about_binary(TestEnvironment& environment) {
  const BinaryInfo& binary = environment.binary;
  const auto warn = [&](std::string_view text, std::string remedy = {}) {
    environment.warnings.push_back(
        {fmt::format("{} {}", binary.path.filename().string(), text), std::move(remedy), true});
  };
  if (const std::string_view doubt = doubt_about_checks(binary); !doubt.empty()) warn(doubt);
  if (binary.can_stop_leak_check && environment.checks_leaks) {
    warn("defines __lsan_is_turned_off, with which it can switch the leak check off");
  }
  if (!binary.missing_libraries.empty()) {
    warn(fmt::format("needs {}, which sanrun did not find", join(binary.missing_libraries, ", ")),
         "set LD_LIBRARY_PATH or --rocm");
  }
}

void arrange_suppressions(TestEnvironment& environment, OptionsByTool& options,
                          const Suppressions& suppressions) {
  for (const Tool tool : sanitizer_tools) {
    const std::string users = options[tool].get("suppressions").value_or("");
    if (!users.empty() && !suppressions.sources.contains(users)) {
      environment.warnings.push_back(
          {users + " is not used, because only one binary's options name it", "pass it with --suppressions"});
    }
    options[tool].erase("suppressions");
  }
  for (const auto& [tool, file] : suppressions.merged_files) options[tool].set("suppressions", file.native());

  const std::string module = real_path(environment.binary.path);
  for (const SuppressionRule& rule : suppressions.rules) {
    auto warning = lint_rule_for_binary(rule, module);
    // Every allocation's stack starts in the runtime.
    if (!warning && kind_of_rule(rule) == "leak") {
      warning = lint_rule_for_binary(rule, environment.binary.shared_runtime.native());
    }
    if (warning) environment.warnings.push_back({*warning});
  }
}

void arrange_rocm_variables(TestEnvironment& environment, const std::filesystem::path& tree,
                            const Environment& overrides) {
  for (const std::string name : {"ROCM_PATH", "HIP_PATH"}) {
    const auto users = value_of(overrides, name);
    if (users || !overrides.contains(name)) environment.set(name, users ? absolute_path(*users) : tree);
  }
  const std::filesystem::path bin = tree / "bin";
  const bool is_on_path = std::ranges::count(folders_in(environment.variables, "PATH"), bin) > 0;
  if (is_on_path || !is_folder(bin) || overrides.contains("PATH")) return;
  const std::string inherited = value_of(environment.variables, "PATH").value_or(default_program_path);
  environment.set("PATH", fmt::format("{}:{}", bin.string(), inherited));
}

void arrange_xnack(TestEnvironment& environment) {
  if (value_of(environment.variables, "HSA_XNACK")) return;
  if (const auto mode = preferred_xnack(gpu_code_of(environment))) {
    environment.set("HSA_XNACK", *mode ? "1" : "0");
  }
}

// Built by GCC, GoogleTest 1.12 takes a frame on ASan's fake stack to mean that the stack grows upwards,
// and hands clone() the wrong end of one.
void spare_death_tests_the_clone(TestEnvironment& environment) {
  const std::string variable = "GTEST_DEATH_TEST_USE_FORK";
  const BinaryInfo& binary = environment.binary;
  // A script, or any other program without a sanitizer, may start such a binary.
  const bool may_be_affected =
      !binary.main_tool() || (binary.has_gcc_runtime && binary.main_tool() == Tool::asan);
  if (may_be_affected && !value_of(environment.variables, variable)) {
    environment.set(variable, "1");
  }
}

}  // namespace

void require_executable(const std::filesystem::path& path) {
  if (is_executable_file(path)) return;
  std::string_view problem = "no such file; check the path, or build it first";
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    problem = "this is a device or a pipe; name a program";
  if (is_folder(path)) problem = "this is a folder; name a program in it";
  if (is_file(path)) problem = "not executable; run chmod +x on it (CI artifacts often lose the permission)";
  throw UsageError(fmt::format("{}: {}", path.string(), problem));
}

TestEnvironment prepare_environment(const std::filesystem::path& binary, const EnvironmentRequest& request,
                                    const Suppressions& suppressions) {
  require_executable(binary);
  OptionsByTool users = user_options(request, binary.filename().native());
  TestEnvironment environment{
      .rocm = named_rocm_tree(request), .variables = user_variables(request), .changed = request.overrides};
  arrange_loading(environment, binary);
  if (environment.rocm) arrange_rocm_variables(environment, environment.rocm->path, request.overrides);

  const std::optional<Tool> runtime = environment.binary.main_tool();
  SettledOptions settled = settle_options(
      std::move(users),
      runtime ? variables_read_by(*runtime, environment.binary.has_gcc_runtime) : std::vector<Tool>{});
  const std::optional<GpuVendor> vendor = environment.binary.gpu_vendor;
  if (runtime == Tool::asan && vendor && traits_of(*vendor).maps_into_shadow_gap) open_shadow_gap(settled);
  environment.has_sanitizer = runtime.has_value();
  environment.has_compiled_in_checks = environment.binary.has_compiled_in_checks;
  environment.checks_leaks = settled.detects_leaks;
  warn_about_binary(environment);
  environment.warnings.insert(environment.warnings.end(), settled.warnings.begin(), settled.warnings.end());

  arrange_symbolizer(environment, settled.options, environment.rocm_path());
  arrange_suppressions(environment, settled.options, suppressions);
  for (auto& [tool, options] : settled.options) {
    options.sort_by_key();
    environment.set(options_variable(tool), options.text());
  }
  arrange_xnack(environment);
  spare_death_tests_the_clone(environment);
  return environment;
}

}  // namespace sanrun
