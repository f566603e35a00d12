// results.json, for scripts. Each test, finding and problem is one line.
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "gate/gate.hpp"
#include "journal/schema.hpp"
#include "os/atomic_file.hpp"
#include "report/finding_json.hpp"
#include "report/repetitions.hpp"
#include "report/reports.hpp"
#include "report/wording.hpp"
#include "text/json_line.hpp"

namespace sanrun {
namespace {

class ResultsJson {
  using Json = nlohmann::ordered_json;

 public:
  ResultsJson(const Results& results, const Reruns& reruns, const std::filesystem::path& path)
      : results_(&results), reruns_(&reruns), file_(path) {}

  void write() {
    const Json head = head_record();
    for (const auto& [key, value] : head.items()) {
      start_member(key);
      put(value);
    }
    BinaryIndex binary = 0;
    put_list("binaries", results_->binaries, [&](const auto&) { put(binary_record(binary++)); });
    put_list("findings", results_->findings, [&](const auto& finding) { put(finding_record(finding)); });
    put_list("problems", results_->problems, [&](const auto& problem) { put(problem_record(problem)); });
    put_list("suppressions", results_->suppressions,
             [&](const auto& rule) { put(suppression_record(rule)); });
    put_list("warnings", results_->warnings, [&](const std::string& warning) { put(warning); });
    if (results_->is_merged)
      put_list("runs", results_->runs, [&](const RunResult& run) { put(run_record(run)); });
    if (const auto& comparison = results_->baseline) put_comparison(*comparison);
    TestIndex index = 0;
    put_list("tests", results_->tests, [&](const TestResult& test) { put_test(test, index++); });
    file_.write("\n}\n");
    file_.commit();
  }

 private:
  void put(const Json& value) { file_.write(json_line(value)); }

  void start_member(const std::string& key) {
    file_.write(std::exchange(has_members_, true) ? ",\n  " : "{\n  ");
    put(key);
    file_.write(": ");
  }

  template <typename Items, typename PutItem>
  void put_list(const std::string& key, const Items& items, PutItem put_item) {
    start_member(key);
    std::string_view before = "[\n    ";
    for (const auto& item : items) {
      file_.write(std::exchange(before, ",\n    "));
      put_item(item);
    }
    file_.write(items.empty() ? "[]" : "\n  ]");
  }

  void put_comparison(const Comparison& comparison) {
    start_member("baseline");
    put(comparison.folder);
    put_list("fixed_findings", comparison.fixed_findings,
             [&](const Finding& finding) { put(finding_json(finding)); });
    put_list("fixed_tests", comparison.fixed_tests, [&](TestIndex test) {
      put({{"id", id_of(test)}, {"arch", results_->run_of(results_->tests[test]).arch}});
    });
  }

  // Most plain passes differ from an earlier one only in their names, which come first.
  void put_test(const TestResult& test, TestIndex index) {
    constexpr std::size_t most_kept = 10'000;
    if (!test.passed_at_once()) return put(test_record(test, index));
    if (after_names_.size() > most_kept) after_names_.clear();
    std::string& rest = after_names_[{test.binary(), test.process(), test.seconds()}];
    if (rest.empty()) {
      Json record = test_record(test, index);
      record.erase(record.begin(), std::next(record.begin(), 2));
      rest = json_line(record).replace(0, 1, ",");
    }
    names_.front().get_ref<std::string&>() = results_->id_of(test);
    names_.back().get_ref<std::string&>() = test.name();
    const std::string names = json_line(names_);
    file_.write({names.data(), names.size() - 1});
    file_.write(rest);
  }

  std::string id_of(TestIndex test) const { return results_->id_of(results_->tests.at(test)); }

  std::vector<std::uint32_t> devices_of(ProcessNumber number) const {
    const ProcessStarted* const process = results_->process(number);
    return process != nullptr ? process->devices : std::vector<std::uint32_t>();
  }

  Json peak_memory() const {
    Json all = Json::array();
    for (const auto& [number, end] : results_->process_ends) {
      const ProcessStarted* const start = results_->process(number);
      if (start == nullptr || end.peak_memory_bytes == 0) continue;
      all.push_back({{"process", number},
                     {"binary", results_->binaries[start->binary].name},
                     {"bytes", end.peak_memory_bytes}});
    }
    return all;
  }

  void add_log(Json& record, ProcessNumber number) const {
    const ProcessStarted* const process = results_->process(number);
    if (process != nullptr && !process->log.empty()) record["log"] = process->log;
  }

  Json head_record() const {
    std::vector<std::string> known_passes;
    for (const auto& [place, tests] : results_->known_passes) {
      for (const TestIndex test : tests) known_passes.push_back(id_of(test));
    }
    const Gate gate = gate_of(*results_);
    const RunStarted& run = results_->run;
    const TestCounts& counts = results_->counts;
    return {{"format", 1},
            {"verdict", name_of(gate.verdict)},
            {"gate", name_of(gate.gate)},
            {"exit_code", gate.exit_code},
            {"sanrun_version", run.sanrun_version},
            {"working_directory", run.working_directory},
            {"suite", run.suite},
            {"category", run.category},
            {"arch", run.arch},
            {"gating", run.gates},
            {"skip_reason", run.skip_reason},
            {"known_passes", known_passes},
            {"shard",
             {{"index", run.shard},
              {"count", run.shard_count},
              {"origin", run.shard_origin},
              {"tests_in_all_shards", run.tests_in_all_shards}}},
            {"seconds", results_->seconds},
            {"processes", results_->processes.size()},
            {"peak_memory", peak_memory()},
            {"cleared", counts.cleared},
            {"counts",
             {{"passed", counts.passed},
              {"skipped", counts.skipped},
              {"not-run", counts.not_run},
              {"failed", counts.failed},
              {"crashed", counts.crashed},
              {"timeout", counts.timeout}}}};
  }

  static Json run_record(const RunResult& run) {
    const RunStarted& start = run.start;
    return {{"id", start.run_id},
            {"rerun_of", start.rerun_of},
            {"is_repeat", run.is_repeat},
            {"suite", start.suite},
            {"category", start.category},
            {"arch", start.arch},
            {"gating", start.gates},
            {"shard", start.shard},
            {"shard_count", start.shard_count},
            {"tests", run.tests},
            {"seconds", run.seconds},
            {"ended", run.end && run.end->signal == 0},
            {"working_directory", start.working_directory}};
  }

  Json binary_record(BinaryIndex index) const {
    const BinaryResult& binary = results_->binaries[index];
    const RunStarted& run = results_->run_of(index);
    return {{"name", binary.name},
            {"path", binary.path},
            {"arguments", binary.arguments},
            {"arch", run.arch},
            {"shard", run.shard},
            {"environment", {{"inherited", run.inherited}, {"set", binary.environment}}}};
  }

  Json attempt_record(const Attempt& attempt) const {
    Json record{
        {"process", attempt.process}, {"status", name_of(attempt.status)}, {"seconds", attempt.seconds}};
    const std::vector<std::uint32_t> devices = devices_of(attempt.process);
    if (!devices.empty()) record["device"] = devices.front();
    if (devices.size() > 1) record["devices"] = devices;
    if (attempt.followed) record["followed"] = id_of(*attempt.followed);
    if (!attempt.findings.empty()) record["findings"] = attempt.findings;
    if (!attempt.message.empty()) record["message"] = attempt.message;
    if (is_red(attempt.status)) add_log(record, attempt.process);
    return record;
  }

  Json test_record(const TestResult& test, TestIndex index) const {
    const Verdict& verdict = test.verdict();
    Json record{{"id", results_->id_of(test)},
                {"name", test.name()},
                {"binary", results_->binaries[test.binary()].name},
                {"arch", results_->run_of(test).arch},
                {"shard", results_->run_of(test).shard},
                {"status", name_of(verdict.status)},
                {"confirmed", verdict.confirmed},
                {"flaky", verdict.flaky},
                {"passes_alone", verdict.passes_alone},
                {"seconds", test.seconds()},
                {"findings", verdict.findings},
                {"reason", reason_of(*results_, verdict)},
                {"attempts", Json::array()}};
    std::uint64_t listed = 0;
    for (const Attempt& attempt : test.attempts()) {
      for_each_repetition(attempt, listed, [&](const Attempt& one, std::uint64_t number) {
        record["attempts"].push_back(attempt_record(one));
        if (number > 0) record["attempts"].back()["repetition"] = number;
      });
    }
    for (const Finding& report : test.death_reports())
      record["death_reports"].push_back(finding_json(report));
    if (test.was_cleared()) record["cleared"] = true;
    if (!is_red(verdict.status)) return record;
    record["only_beside_others"] = verdict.only_beside_others;
    if (results_->baseline) record["baseline"] = results_->baseline_state(index);
    record["gates"] = !results_->excuse_of(index);
    add_excuse(record, results_->excuse_of(index));
    record["rerun"] = reruns_->of_test(index);
    return record;
  }

  Json finding_record(const FindingResult& finding) const {
    Json record = finding_json(finding.finding);
    record["binary"] = results_->binaries.at(finding.binary).name;
    if (results_->baseline) record["baseline"] = results_->baseline_state(finding);
    record["gates"] = finding.gates();
    add_excuse(record, finding.excuse);
    for (const char* list : {"tests", "allocated_during", "places", "suites"}) record[list] = Json::array();
    std::set<std::string> listed;  // several GPUs can have one id
    for (const TestIndex test : finding.tests) {
      if (listed.insert(id_of(test)).second) record["tests"].push_back(id_of(test));
    }
    for (const FindingSighted& sighting : finding.allocated_during) {
      record["allocated_during"].push_back(id_of(sighting.test.value_or(0)));
    }
    std::set<std::string> suites;
    for (const FindingSighted& sighting : finding.outside_tests) {
      record["places"].push_back(describe(sighting.place));
      if (!sighting.place.suite.empty()) suites.insert(sighting.place.suite);
    }
    record["suites"] = suites;
    std::set<std::string> archs;
    for (const BinaryIndex binary : finding.found_in) archs.insert(results_->run_of(binary).arch);
    archs.erase("");
    record["archs"] = archs;
    record["rerun"] = reruns_->of_finding(finding);
    return record;
  }

  Json problem_record(const ProblemResult& result) const {
    const ProblemSeen& problem = result.problem;
    Json record{{"kind", schema::names<ProblemSeen::Kind>.name_of(problem.kind)},
                {"title", problem.title},
                {"binary", problem.binary ? Json(results_->binaries.at(*problem.binary).name) : Json()},
                {"suite", problem.place.suite},
                {"detail", problem.detail},
                {"remedy", problem.remedy},
                {"times", result.times}};
    add_excuse(record, result.excuse);
    if (problem.process) add_log(record, *problem.process);
    if (const auto rerun = reruns_->of_problem(problem)) record["rerun"] = *rerun;
    return record;
  }

  static Json suppression_record(const SuppressionResult& result) {
    const bool counted = result.rule.counted || result.hits > 0;
    return {{"rule", result.rule.rule},
            {"file", result.rule.file},
            {"line", result.rule.line},
            {"hits", counted ? Json(result.hits) : Json()},
            {"bytes", counted ? Json(result.bytes) : Json()}};
  }

  const Results* results_;
  const Reruns* reruns_;
  AtomicFile file_;
  Json names_{{"id", ""}, {"name", ""}};
  std::map<std::tuple<BinaryIndex, ProcessNumber, double>, std::string> after_names_;
  bool has_members_ = false;
};

}  // namespace

void write_results_json(const Results& results, const Reruns& reruns, const std::filesystem::path& path) {
  ResultsJson(results, reruns, path).write();
}

}  // namespace sanrun
