#include <fmt/core.h>

#include <algorithm>

#include "checkers/protocol.hpp"
#include "doctor/checks.hpp"
#include "host/loader_variables.hpp"
#include "host/runtime_search.hpp"
#include "logs/report_parser.hpp"
#include "options/options.hpp"
#include "os/commands.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_canary_log = std::size_t{64} << 20U;

struct CanaryRun {
  Ending ending;
  ParsedLog log;
};

CanaryRun run_canary(TestEnvironment environment, const fs::path& library, std::vector<std::string> arguments,
                     double seconds) {
  const ScratchFolder scratch;
  environment.set(canary::variable, value_of(environment.variables, "LD_PRELOAD").value_or(""));
  add_preloads(environment, {library});
  set_common_option(environment.variables, "log_path", (scratch.path() / "report").native());
  arguments.insert(arguments.begin(), environment.binary.path);
  const CommandResult result = run_commands({{arguments, environment.variables}}, seconds).front();
  std::string text = result.output + "\n";
  for (const fs::path& file : paths_matching(scratch.path(), "report.*"))
    text += read_file(file, largest_canary_log);
  return {result.ending, parse_reports(text)};
}

bool is_canary(const Report& report) {
  return is_leak(report.finding) && report.finding.bytes == canary::bytes;
}

Check check_of_missed_canary(const CanaryRun& run, const std::string& subject) {
  const auto missed = [&](std::string_view why, std::string remedy) {
    return Check{CheckLevel::error, "canary",
                 fmt::format("a leak planted in {} was not reported: {}", subject, why), std::move(remedy)};
  };
  const ParsedLog& log = run.log;
  if (const auto& failure = log.startup_failure ? log.startup_failure : log.leak_check_failure) {
    return missed(failure->title, failure->remedy);
  }
  std::vector<std::string> rules;
  for (const SuppressionHit& hit : log.suppression_hits) {
    if (hit.bytes >= canary::bytes) rules.push_back(hit.rule);
  }
  if (!rules.empty()) {
    return missed(fmt::format("the rule {} hid it, and would hide the tests' leaks too", join(rules, " or ")),
                  "narrow the rule to the library or function that leaks");
  }
  return missed(
      fmt::format("the process {}, and no leak check saw it", describe(run.ending)),
      "let main return or call exit, not _exit, and remove __lsan_is_turned_off and __lsan_disable");
}

Check check_of_names(const Finding& leak, const TestEnvironment& environment) {
  const bool is_named = std::ranges::any_of(leak.stacks, [](const Stack& stack) {
    return std::ranges::count(stack.frames, canary::function, &Frame::function) != 0;
  });
  const std::string variable = options_variable(environment.binary.main_tool().value_or(Tool::asan));
  const Options options(value_of(environment.variables, variable).value_or(""), variable);
  const std::string symbolizer = environment.binary.has_gcc_runtime
                                     ? "GCC's runtime"
                                     : options.get("external_symbolizer_path").value_or("the runtime alone");
  if (is_named) return {.topic = "symbolizer", .text = symbolizer + " names functions"};
  return {CheckLevel::warning, "symbolizer",
          symbolizer + " names no functions, so reports are hard to read and suppressions may not match",
          "install llvm, or point ASAN_SYMBOLIZER_PATH at an llvm-symbolizer that runs here"};
}

void try_canary(const TestEnvironment& environment, const std::vector<std::string>& arguments,
                const std::string& subject, double seconds, const TellCheck& tell) {
  const fs::path library = installation_root() / "lib/sanrun/libsanrun-canary.so";
  if (!environment.checks_leaks) {
    const bool could = environment.binary.sanitizers.contains(Tool::lsan);
    tell({could ? CheckLevel::warning : CheckLevel::ok, "canary",
          fmt::format("not tried: {} checks no leaks", subject),
          could ? "remove detect_leaks=0 from the sanitizer options" : ""});
    return;
  }
  if (!is_file(library)) {
    tell({CheckLevel::warning, "canary", fmt::format("not tried: {} is missing", library.string()),
          "install sanrun again"});
    return;
  }
  const CanaryRun run = run_canary(environment, library, arguments, seconds);
  const std::vector<Report>& reports = run.log.reports;
  const auto found = std::ranges::find_if(reports, is_canary);
  if (found == reports.end()) {
    tell(check_of_missed_canary(run, subject));
  } else {
    tell({.topic = "canary", .text = fmt::format("a leak planted in {} was reported", subject)});
    tell(check_of_names(found->finding, environment));
  }
  if (const auto other = std::ranges::find_if_not(reports, is_canary); other != reports.end()) {
    const Finding& finding = other->finding;
    tell({CheckLevel::warning, "start",
          fmt::format("{} reports {} in {} before any test has run", subject, finding.kind,
                      finding.function.empty() ? "unnamed code" : finding.function),
          "mend it, or suppress it; `sanrun run` shows the report"});
  }
}

std::optional<TestEnvironment> environment_with_system_runtime(EnvironmentRequest request,
                                                               const Suppressions& suppressions) {
  const Environment variables = user_variables(request);
  const auto program = find_program("true", variables);
  if (!program) return std::nullopt;
  TestEnvironment plain = prepare_environment(*program, request, suppressions);
  if (plain.binary.libraries.empty()) return std::nullopt;
  if (plain.has_sanitizer) return plain;
  for (const char* pattern : {"libclang_rt.asan*.so", "libasan.so.*"}) {
    const auto runtime = search_runtime(pattern, plain.binary, variables, rocm_tree(request));
    if (!runtime) continue;
    LoaderVariables loader(variables);
    request.overrides["LD_PRELOAD"] = loader.preload_entry(*runtime);
    request.overrides["LD_LIBRARY_PATH"] = loader.library_path();
    return prepare_environment(*program, request, suppressions);
  }
  return std::nullopt;
}

}  // namespace

void check_canary(const CheckupRequest& request, const Target& target, const TellCheck& tell) {
  const std::vector<std::string> arguments = target.adapter->arguments_to_list(target.arguments, {});
  try_canary(target.environment, arguments, target.name, request.limits.startup_seconds, tell);
}

void check_system_runtime(const CheckupRequest& request, const Suppressions& suppressions,
                          const TellCheck& tell) {
  const auto environment = environment_with_system_runtime(request.targets.environment, suppressions);
  if (!environment) {
    tell({CheckLevel::warning, "canary",
          "not tried: no shared ASan runtime was found, or no program to load it into",
          "name a test binary"});
    return;
  }
  tell({.topic = "runtime",
        .text = fmt::format("no binary was named, so {} stands in",
                            environment->binary.shared_runtime.string())});
  try_canary(*environment, {}, "a plain program", request.limits.startup_seconds, tell);
}

}  // namespace sanrun
