// sanrun suppress: drafts rules for a run's findings, or judges a file of rules.
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "config/text_file.hpp"
#include "host/suppression_setup.hpp"
#include "journal/reader.hpp"
#include "journal/result_folder.hpp"
#include "model/error.hpp"
#include "report/suppression_advice.hpp"
#include "results/fold.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

class SuppressCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.operands("DIR", folders_, "A result folder");
    flags.repeated("--finding", "ID", ids_, "Draft a rule for this finding only");
    flags.value("--check", "FILE", checked_file_,
                "Name FILE's rules that are malformed, too broad or, by DIR, unused");
  }

  int execute(const std::vector<std::string>& trailing) override {
    if (!trailing.empty() || folders_.size() > 1 || (folders_.empty() && !checked_file_)) {
      throw UsageError(
          "give one result folder, as in: sanrun suppress sanrun-out; sanrun merge joins several");
    }
    if (checked_file_ && !ids_.empty()) throw UsageError("--check judges a whole file; leave out --finding");
    std::optional<Results> results;
    if (!folders_.empty())
      results = fold_journal(ResultFolder(folders_.front(), ResultFolder::Use::earlier_run).journal());
    return checked_file_ ? check(*checked_file_, results ? &*results : nullptr) : draft(*results);
  }

 private:
  int draft(const Results& results) const {
    std::vector<const FindingResult*> wanted;
    for (const std::string& id : ids_) {
      wanted.push_back(results.finding(lower_case(trim(id))));
      if (wanted.back() != nullptr) continue;
      throw UsageError(fmt::format("--finding {}: {} has no such finding; 'sanrun report' shows their ids",
                                   id, folders_.front()));
    }
    for (const FindingResult& found : results.findings) {
      if (ids_.empty()) wanted.push_back(&found);
    }
    if (wanted.empty()) spdlog::info("{} has no findings", folders_.front());
    std::cout << drafted_rules(results, wanted);
    return exit_code::passed;
  }

  static int check(const std::string& file, const Results* results) {
    const RuleComplaints complaints =
        check_rules(read_text_file(file, "--check", largest_suppression_file_mib), file, results);
    for (const std::string& line : complaints.lines) std::cout << printable_line(line) << '\n';
    std::cout << fmt::format("{}, {}{}\n", count_of(complaints.rules, "rule"),
                             count_of(complaints.lines.size(), "complaint"),
                             results == nullptr ? "; give a result folder to find unused ones" : "");
    if (complaints.has_malformed_line) return exit_code::usage;
    return complaints.lines.empty() ? exit_code::passed : exit_code::failed;
  }

  std::vector<std::string> folders_;
  std::vector<std::string> ids_;
  std::optional<std::string> checked_file_;
};

}  // namespace

std::unique_ptr<Command> make_suppress_command() { return std::make_unique<SuppressCommand>(); }

}  // namespace sanrun
