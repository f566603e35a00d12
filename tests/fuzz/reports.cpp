// The input is a log: the reports of the sanitizers, of ROCm and of compute-sanitizer, among other output.
#include <algorithm>

#include "logs/saved_log.hpp"
#include "suppressions/drafts.hpp"
#include "targets.hpp"

namespace sanrun::fuzz {
namespace {

SavedLog parse_saved_log(const std::vector<std::string_view>& pieces) {
  SavedLogParser parser;
  for (const std::string_view piece : pieces) parser.feed(piece);
  return parser.finish();
}

void check_finding(const Finding& finding) {
  require(finding.id.size() == 12, "a finding has an id");
  require(!finding.kind.empty(), "a finding has a kind");
  Finding again = finding;
  identify(again);
  require(again.id == finding.id, "an id follows from the finding alone");
  identify(again, "Sizes/Gemm.Split/3");
  sign_with_test(again, "Sizes/Gemm.Split/3");
  allocated_outside_tests(finding);
  hint_for(finding);
}

void check_drafts(const std::vector<CountedFinding>& counted) {
  for (const CountedFinding& each : counted) {
    for (const RuleDraft& draft : rules_to_try(each.finding))
      require(rule_hides(draft.rule, each.finding), "a drafted rule hides its finding");
  }
}

}  // namespace

void reports(std::string_view input) {
  const SavedLog whole = parse_saved_log({input});
  const SavedLog cut = parse_saved_log(in_pieces(input));
  require(cut.parsed == whole.parsed && cut.failures == whole.failures, "pieces give what the whole gives");

  const std::vector<CountedFinding> counted = tally_findings({whole.parsed});
  require(whole.parsed.reports.empty() || !counted.empty(), "no report is lost in the tally");
  for (const CountedFinding& each : counted) check_finding(each.finding);
  check_drafts(counted);

  for (const Finding& finding : find_gpu_faults(input)) check_finding(finding);
  for (const Finding& finding : parse_compute_sanitizer(input)) check_finding(finding);
  mentions_gpu_out_of_memory(input);
}

}  // namespace sanrun::fuzz
