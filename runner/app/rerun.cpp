// sanrun rerun: runs an earlier run's failures again, from its result folder alone.
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/rerun_modes.hpp"
#include "gate/gate.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// Throws UsageError for more than one.
bool has_rerun_mode(const Settings& settings) {
  std::vector<std::string> modes;
  for (const Setting* mode : {&setting::print, &setting::gdb, &setting::bisect}) {
    if (settings.is_on(*mode)) modes.push_back(mode->flag());
  }
  if (settings.has(setting::rerun_out) && !modes.empty())
    throw UsageError(modes.front() + " writes no result folder; leave out --out");
  if (settings.has(setting::rounds) && !settings.is_on(setting::gdb)) modes.push_back(setting::rounds.flag());
  if (settings.is_on(setting::until_fail) && settings.has(setting::rounds) && !settings.is_on(setting::gdb))
    modes.push_back(setting::until_fail.flag());
  if (modes.size() > 1) throw UsageError(join(modes, " and ") + " do not go together; give one of them");
  return !modes.empty();
}

std::string new_folder(const Settings& settings, const std::string& earlier) {
  std::string out = settings.text(setting::rerun_out);
  if (real_path(absolute_path(out)) != real_path(absolute_path(earlier))) return out;
  if (!settings.has(setting::rerun_out)) return out + "-2";
  throw UsageError(fmt::format("--out {} is the folder that is being rerun; name another", out));
}

int report_nothing_to_do(const Results& earlier, const std::string& folder) {
  if (gate_of(earlier).gate != RunVerdict::passed) {
    throw MachineError(
        fmt::format("{0} has no verdict, but names no test to run again; see sanrun report {0}", folder));
  }
  spdlog::warn("nothing in {} is red or left to run; --test or --shard takes tests that passed", folder);
  return exit_code::passed;
}

}  // namespace

int rerun_tests(const Settings& typed) {
  const bool has_mode = has_rerun_mode(typed);
  const std::size_t rounds = typed.has(setting::rounds) ? typed.count(setting::rounds) : 1;
  CaseFilter filter{.failed = typed.is_on(setting::failed),
                    .tests = typed.list(setting::test),
                    .findings = typed.list(setting::finding),
                    .arch = typed.given(setting::rerun_arch)};
  if (typed.has(setting::rerun_shard))
    filter.shard = static_cast<std::uint32_t>(typed.count(setting::rerun_shard));
  const std::string folder = typed.text(setting::folder);
  Settings settings = typed;
  settings.add(setting::out, new_folder(typed, folder));
  // A debugger has no rounds to count.
  if (typed.has(setting::rounds) && typed.is_on(setting::gdb))
    settings.add(setting::repeat, typed.text(setting::rounds));
  const Results earlier = fold_journal(ResultFolder(folder, ResultFolder::Use::earlier_run).journal());
  RerunRequest request{&earlier, choose_cases(earlier, filter), std::move(settings)};
  if (has_mode) std::erase_if(request.cases, [](const Case& one) { return !one.together.empty(); });
  if (request.cases.empty()) return report_nothing_to_do(earlier, folder);
  if (typed.is_on(setting::print)) return print_rerun_commands(std::move(request));
  if (typed.is_on(setting::gdb)) return rerun_in_debugger(std::move(request));
  if (typed.is_on(setting::bisect)) return bisect_failures(std::move(request));
  return has_mode ? rerun_repeatedly(request, rounds) : rerun_once(request);
}

}  // namespace sanrun
