// sanrun rerun: runs an earlier run's failures again, from its result folder alone.
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <memory>

#include "cli/rerun_modes.hpp"
#include "gate/gate.hpp"
#include "journal/reader.hpp"
#include "journal/result_folder.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "results/fold.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_rounds = 1'000'000;

class RerunCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.operand("DIR", folder_, "A result folder that run, rerun or merge wrote");
    flags.toggle("--failed", wish_.failed, "Take all that was red or did not run (the default)");
    flags.repeated("--test", "GLOB", wish_.tests, "Take the tests of this name or id");
    flags.repeated("--finding", "ID", wish_.findings, "Take the tests that show this finding");
    flags.value("--shard", "I", shard_, "Take shard I whole, in the same batches");
    flags.value("--arch", "GFX", wish_.arch, "Of a merged folder, only what ran on this GPU");
    flags.value("--root", "DIR", root_, "Where the build tree is now, if it has moved");
    flags.value("--out", "DIR", run_.out, "The new result folder (default: sanrun-rerun)");
    run_.reports.declare(flags);
    flags.value("--repeat", "N", repeat_, "Run N times, and count the failures");
    flags.toggle("--print", prints_, "Print shell commands that show the failures without sanrun");
    flags.toggle("--gdb", debugs_, "Stop at the failure in rocgdb, or else in gdb");
    flags.toggle("--bisect", bisects_, "Find the earlier tests that break a test that passes alone");
    flags.value("-j,--jobs", "N", run_.survey.jobs,
                "Processes at once (default: as given to the earlier run)");
    flags.value("--timeout", "TIME", run_.timeout, "Limit for one test (default: the earlier run's)");
    run_.survey.environment.declare(flags);
    run_.survey.gpu.declare_for_selecting(flags);
  }

  int execute(const std::vector<std::string>& trailing) override {
    if (!trailing.empty())
      throw UsageError("rerun takes nothing after --: the binaries get the arguments that they had");
    require_one_mode();
    const std::size_t rounds = repeat_ ? parse_count(*repeat_, "--repeat", 1, most_rounds) : 1;
    if (shard_) wish_.shard = static_cast<std::uint32_t>(parse_count(*shard_, "--shard", 1, most_shards));
    choose_new_folder();
    const Results earlier = fold_journal(ResultFolder(folder_, ResultFolder::Use::earlier_run).journal());
    RerunRequest request{&earlier, choose_cases(earlier, wish_), run_, root_};
    if (prints_ || debugs_ || bisects_ || repeat_)
      std::erase_if(request.cases, [](const Case& one) { return !one.together.empty(); });
    if (request.cases.empty()) return report_nothing_to_do(earlier);
    if (prints_) return print_rerun_commands(std::move(request));
    if (debugs_) return rerun_in_debugger(std::move(request));
    if (bisects_) return bisect_failures(std::move(request));
    return repeat_ ? rerun_repeatedly(request, rounds) : rerun_once(request);
  }

 private:
  void require_one_mode() const {
    std::vector<std::string> modes;
    if (prints_) modes.emplace_back("--print");
    if (debugs_) modes.emplace_back("--gdb");
    if (bisects_) modes.emplace_back("--bisect");
    if (run_.out && !modes.empty())
      throw UsageError(modes.front() + " writes no result folder; leave out --out");
    if (repeat_) modes.emplace_back("--repeat");
    if (modes.size() > 1) throw UsageError(join(modes, " and ") + " do not go together; give one of them");
  }

  void choose_new_folder() {
    const auto is_the_earlier = [&](const std::string& path) {
      return real_path(absolute_path(path)) == real_path(absolute_path(folder_));
    };
    if (run_.out && is_the_earlier(*run_.out)) {
      throw UsageError(fmt::format("--out {} is the folder that is being rerun; name another", *run_.out));
    }
    if (!run_.out) run_.out = is_the_earlier("sanrun-rerun") ? "sanrun-rerun-2" : "sanrun-rerun";
  }

  int report_nothing_to_do(const Results& earlier) const {
    if (gate_of(earlier).gate != RunVerdict::passed) {
      throw MachineError(
          fmt::format("{0} has no verdict, but names no test to run again; see sanrun report {0}", folder_));
    }
    spdlog::warn("nothing in {} is red or left to run; --test or --shard takes tests that passed", folder_);
    return exit_code::passed;
  }

  std::string folder_;
  Wish wish_;
  RunFlags run_;
  std::optional<std::string> shard_;
  std::optional<std::string> root_;
  std::optional<std::string> repeat_;
  bool prints_ = false;
  bool debugs_ = false;
  bool bisects_ = false;
};

}  // namespace

std::unique_ptr<Command> make_rerun_command() { return std::make_unique<RerunCommand>(); }

}  // namespace sanrun
