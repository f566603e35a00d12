#include "verdict/ledger.hpp"

#include <fmt/core.h>

#include <set>

#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_report = std::size_t{64} * 1024;
// When thousands of tests hit one bug, the later ones share the finding's text.
constexpr std::size_t most_own_reports = 200;

}  // namespace

void add_ids(std::vector<std::string>& ids, const std::vector<std::string>& more) {
  std::set<std::string> known(ids.begin(), ids.end());
  for (const std::string& id : more) {
    if (known.insert(id).second) ids.push_back(id);
  }
}

std::vector<std::string> ids_of(const std::vector<Finding>& findings) {
  std::vector<std::string> all;
  all.reserve(findings.size());
  for (const Finding& finding : findings) all.push_back(finding.id);
  std::vector<std::string> ids;
  add_ids(ids, all);
  return ids;
}

Status status_of(const TestRun& run) {
  return run.is_red() && !is_red(run.status) ? Status::failed : run.status;
}

Ledger::Ledger(EventSink& sink, BinaryIndex binary, std::string binary_name, const TestList& tests,
               std::map<std::string, std::size_t>& sightings)
    : sink_(&sink),
      binary_(binary),
      binary_name_(std::move(binary_name)),
      tests_(&tests),
      sightings_(&sightings) {}

std::string Ledger::id_of(TestIndex test) const { return test_id(binary_name_, (*tests_)[test].name); }

void Ledger::attempt(ProcessNumber process, const TestRun& run, std::optional<TestIndex> followed) {
  Attempt attempt{.process = process, .status = status_of(run), .seconds = run.seconds};
  if (attempt.status != Status::passed) attempt.message = run.message;
  if (run.is_red()) {
    attempt.followed = followed;
    attempt.findings = ids_of(run.findings);
    attempt.output = run.output;
    for (const Finding& finding : run.findings) {
      found(finding);
      if (sightings_->at(finding.id) < most_own_reports) attempt.report += finding.text + "\n";
    }
    attempt.report = head_and_tail(attempt.report, longest_report);
  }
  sink_->record(AttemptSeen{run.test, std::move(attempt)});
}

void Ledger::sightings(ProcessNumber process, const TestRun& run) {
  for (const Finding& finding : run.findings) {
    found(finding);
    ++sightings_->at(finding.id);
    sink_->record(FindingSighted{.id = finding.id,
                                 .binary = binary_,
                                 .process = process,
                                 .test = run.test,
                                 .bytes = finding.bytes,
                                 .objects = finding.objects});
  }
}

void Ledger::found(const Finding& finding) {
  if (!sightings_->emplace(finding.id, 0).second) return;
  sink_->record(FindingFound{binary_, finding});
  if (finding.is_advisory) warn("device leaks make nothing red; --device-leaks fail changes that");
}

void Ledger::sighting(ProcessNumber process, const OutsideFinding& outside) {
  found(outside.finding);
  sink_->record(FindingSighted{.id = outside.finding.id,
                               .binary = binary_,
                               .process = process,
                               .suite = outside.suite,
                               .place = outside.place,
                               .bytes = outside.finding.bytes,
                               .objects = outside.finding.objects,
                               .unselected_test = outside.unselected_test});
}

void Ledger::death_report(TestIndex test, const DeathReport& report) {
  sink_->record(DeathReportSeen{test, report.finding});
  if (report.was_asked_for) return;
  warn(fmt::format("the death test {} passed, but its child reported {}; --death-reports fail makes that red",
                   id_of(test), report.finding.kind));
}

void Ledger::verdict(TestIndex test, Verdict verdict) {
  has_failure_ = has_failure_ || is_red(verdict.status) || verdict.status == Status::not_run;
  if (is_red(verdict.status)) red_verdicts_[test] = verdict;
  sink_->record(VerdictReached{test, std::move(verdict)});
}

void Ledger::not_run(const std::vector<TestIndex>& tests, const std::string& reason) {
  for (const TestIndex test : tests) {
    if (red_verdict(test) == nullptr) verdict(test, {.status = Status::not_run, .reason = reason});
  }
}

void Ledger::problem(ProblemSeen problem) {
  problem.binary = binary_;
  has_failure_ = true;
  sink_->record(std::move(problem));
}

void Ledger::warn(std::string text) { sink_->record(WarningRaised{std::move(text)}); }

const Verdict* Ledger::red_verdict(TestIndex test) const {
  const auto found = red_verdicts_.find(test);
  return found == red_verdicts_.end() ? nullptr : &found->second;
}

}  // namespace sanrun
