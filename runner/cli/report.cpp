// sanrun report: writes a result folder's reports again from its journal, and exits as the run would.
#include <memory>

#include "cli/baseline_flag.hpp"
#include "cli/report_flags.hpp"
#include "cli/run_output.hpp"
#include "journal/reader.hpp"
#include "model/error.hpp"
#include "results/fold.hpp"

namespace sanrun {
namespace {

class ReportCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.operand("DIR", folder_, "A result folder of a run or a merge");
    baseline_.declare(flags);
    reports_.declare(flags);
  }

  int execute(const std::vector<std::string>& trailing) override {
    if (!trailing.empty()) throw UsageError("report takes nothing after --; see sanrun report --help");
    Terminal terminal;
    const ResultFolder folder(folder_, ResultFolder::Use::earlier_run);
    const std::vector<ReportFormat> reports = reports_.chosen();
    if (const auto baseline = baseline_.read()) replace_baseline(folder.journal(), *baseline);
    return publish_results(fold_journal(folder.journal()), folder.path(), reports, terminal);
  }

 private:
  std::string folder_;
  BaselineFlag baseline_;
  ReportFlags reports_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace sanrun
