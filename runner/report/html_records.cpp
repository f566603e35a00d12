#include "report/html_records.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "findings/false_alarms.hpp"
#include "gate/gate.hpp"
#include "report/finding_json.hpp"
#include "report/finding_text.hpp"
#include "report/wording.hpp"
#include "text/assertion_place.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using PageJson = nlohmann::ordered_json;

PageJson page_stack(const Stack& stack) {
  PageJson frames = PageJson::array();
  for (const Frame& frame : stack.frames) {
    frames.push_back({{"name", short_function(frame.function)},
                      {"place", frame_place(frame)},
                      {"user", frame.is_user_code}});
  }
  return {{"title", stack.title}, {"frames", std::move(frames)}};
}

PageJson page_shards(const Results& results) {
  PageJson shards = PageJson::array();
  const auto add = [&](const RunStarted& run, double seconds, bool is_repeat) {
    shards.push_back({{"index", run.shard},
                      {"arch", run.arch},
                      {"suite", run.suite},
                      {"seconds", seconds},
                      {"isRerun", !run.rerun_of.empty()},
                      {"isRepeat", is_repeat}});
  };
  for (const RunResult& run : results.runs) add(run.start, run.seconds, run.is_repeat);
  if (results.runs.empty()) add(results.run, results.seconds, false);
  return shards;
}

// Those of the shards that a merge lacks.
std::uint64_t missing_tests(const Results& results) {
  const std::uint64_t all = results.is_merged ? results.run.tests_in_all_shards : 0;
  return all - std::min<std::uint64_t>(all, results.tests.size());
}

PageJson page_fixed(const Results& results) {
  PageJson fixed{{"findings", PageJson::array()}, {"tests", PageJson::array()}};
  if (!results.baseline) return fixed;
  for (const Finding& finding : results.baseline->fixed_findings)
    fixed["findings"].push_back(describe(finding));
  fixed["tests"] = results.baseline->fixed_tests;
  return fixed;
}

void add_source(PageJson& record, const SourceLines& source, int marked_line) {
  if (source.lines.empty()) return;
  record["source"] = {{"firstLine", source.first_line}, {"markedLine", marked_line}, {"lines", source.lines}};
}

PageJson page_attempt(const Attempt& attempt, bool is_in_columns) {
  PageJson record{{"status", name_of(attempt.status)}};
  if (!is_in_columns) record.update({{"process", attempt.process}, {"seconds", attempt.seconds}});
  if (attempt.followed) record["followed"] = *attempt.followed;
  if (!attempt.message.empty()) record["message"] = attempt.message;
  if (!attempt.report.empty()) record["report"] = attempt.report;
  if (!attempt.output.empty()) record["output"] = attempt.output;
  add_source(record, attempt.source, assertion_place(attempt.message).line);
  return record;
}

}  // namespace

std::vector<std::string> page_verdicts(const Results& results) {
  const RunVerdict gate = gate_of(results).gate;
  std::vector<std::string> words;
  if (gate == RunVerdict::failed && is_incomplete(results))
    words.emplace_back(name_of(RunVerdict::incomplete));
  words.emplace_back(name_of(gate));
  return words;
}

std::vector<std::string> page_notes(const Results& results) {
  std::vector<std::string> notes;
  for (const auto& note : {describe_early_end(results), describe_gate(results)}) {
    if (note) notes.push_back(*note);
  }
  return notes;
}

PageJson page_run(const Results& results) {
  std::vector<std::string> warnings = results.warnings;
  for (const std::string& sentence : describe_known_passes(results)) {
    warnings.push_back("known to fail, but passed: " + sentence);
  }
  PageJson binaries = PageJson::array();
  for (const BinaryResult& binary : results.binaries) binaries.push_back(binary.id_prefix + binary.name);
  PageJson suppressions = PageJson::array();
  for (const SuppressionResult& result : results.suppressions) {
    if (result.hits == 0) continue;
    suppressions.push_back({{"rule", result.rule.rule},
                            {"file", result.rule.file},
                            {"line", result.rule.line},
                            {"hits", result.hits},
                            {"bytes", result.bytes}});
  }
  const RunStarted& run = results.run;
  return {{"verdicts", page_verdicts(results)},
          {"exitCode", gate_of(results).exit_code},
          {"missingTests", missing_tests(results)},
          {"hasBaseline", results.baseline.has_value()},
          {"redWithoutFinding", results.red_without_finding()},
          {"share", describe_shard(results)},
          {"suite", run.suite},
          {"choices", run.choices},
          {"unixTime", run.unix_time},
          {"seconds", results.seconds},
          {"version", run.sanrun_version},
          {"directory", run.working_directory},
          {"notes", page_notes(results)},
          {"warnings", warnings},
          {"binaries", std::move(binaries)},
          {"fixed", page_fixed(results)},
          {"shards", page_shards(results)},
          {"suppressions", std::move(suppressions)}};
}

PageJson page_finding(const Results& results, const Reruns& reruns, const FindingResult& finding) {
  const Finding& bug = finding.finding;
  PageJson record{{"id", bug.id},
                  {"tool", name_of(bug.tool)},
                  {"kind", bug.kind},
                  {"summary", bug.summary},
                  {"name", short_function(bug.function)},
                  {"file", bug.file},
                  {"line", bug.line},
                  {"bytes", bug.bytes},
                  {"objects", bug.objects},
                  {"holds", finding_json(bug).value("holds", PageJson::array())},
                  {"hint", hint_for(bug)},
                  {"text", bug.text},
                  {"baseline", results.baseline_state(finding)},
                  {"advisory", bug.is_advisory},
                  {"binary", results.binaries.at(finding.binary).name},
                  {"tests", finding.tests},
                  {"rerun", reruns.of_finding(finding)}};
  add_source(record, bug.source, bug.line);
  add_excuse(record, finding.excuse);
  for (const char* list : {"stacks", "during", "places"}) record[list] = PageJson::array();
  for (const Stack& stack : bug.stacks) record["stacks"].push_back(page_stack(stack));
  for (const FindingSighted& seen : finding.allocated_during)
    record["during"].push_back(seen.test.value_or(0));
  for (const FindingSighted& seen : finding.outside_tests) record["places"].push_back(describe(seen.place));
  return record;
}

PageJson page_problem(const Results& results, const Reruns& reruns, const ProblemResult& problem) {
  const ProblemSeen& seen = problem.problem;
  PageJson record{{"title", describe_problem(results, problem)},
                  {"isFailure", seen.kind == ProblemSeen::Kind::failure},
                  {"detail", seen.detail},
                  {"remedy", seen.remedy},
                  {"process", seen.process.value_or(0)},
                  {"rerun", reruns.of_problem(seen).value_or("")}};
  add_excuse(record, problem.excuse);
  return record;
}

PageJson page_test_detail(const Results& results, const Reruns& reruns, TestIndex test) {
  const TestResult& result = results.tests.at(test);
  const Verdict& verdict = result.verdict();
  PageJson record{{"attempts", PageJson::array()}};
  const std::vector<Attempt> attempts = result.attempts();
  for (const Attempt& attempt : attempts) {
    record["attempts"].push_back(page_attempt(attempt, attempts.size() == 1));
  }
  if (verdict.status != Status::passed) record["headline"] = headline(results, result);
  if (const std::string reason = reason_of(results, verdict); !reason.empty()) record["reason"] = reason;
  if (!verdict.findings.empty()) record["findings"] = verdict.findings;
  if (const std::string words = qualifier(verdict); !words.empty()) record["qualifier"] = words;
  for (const Finding& report : result.death_reports()) record["deathReports"].push_back(report.text);
  add_excuse(record, results.excuse_of(test));
  if (!is_red(verdict.status)) return record;
  record["rerun"] = reruns.of_test(test);
  if (const Attempt* telling = telling_attempt(attempts, verdict.status))
    record["telling"] = telling - attempts.data();
  return record;
}

}  // namespace sanrun
