// sanrun merge: joins result folders into one, which is green only if they make up the whole.
#include <fmt/core.h>

#include <memory>

#include "cli/baseline_flag.hpp"
#include "cli/report_flags.hpp"
#include "cli/run_output.hpp"
#include "journal/reader.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "results/fold.hpp"
#include "results/merged_folder.hpp"

namespace sanrun {
namespace {

class MergeCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.operands("DIR", folders_, "Result folders of shards, reruns or earlier merges");
    flags.value("--out", "DIR", out_, "The merged result folder");
    baseline_.declare(flags);
    reports_.declare(flags);
  }

  int execute(const std::vector<std::string>& trailing) override {
    if (!trailing.empty()) throw UsageError("merge takes nothing after --; see sanrun merge --help");
    if (folders_.empty()) throw UsageError("name the result folders to merge: sanrun merge DIR... --out DIR");
    if (!out_) throw UsageError("name a folder for the merged result with --out");
    for (const std::string& folder : folders_) {
      if (real_path(folder) != real_path(*out_)) continue;
      throw UsageError(
          fmt::format("{} is both merged and the --out that would replace it; name another --out", folder));
    }
    const std::vector<ReportFormat> reports = reports_.chosen();
    Terminal terminal;
    const std::optional<Baseline> baseline = baseline_.read();
    const MergeInputs inputs(folders_);
    const ResultFolder out(*out_, ResultFolder::Use::new_run);
    inputs.write(out, SANRUN_VERSION, baseline);
    return publish_results(fold_journal(out.journal()), out.path(), reports, terminal);
  }

 private:
  std::vector<std::string> folders_;
  std::optional<std::string> out_;
  BaselineFlag baseline_;
  ReportFlags reports_;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace sanrun
