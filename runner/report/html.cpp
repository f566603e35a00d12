// report.html: the page of html_page/, around the run's data.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>
#include <utility>

#include "html_page.hpp"
#include "report/html_data.hpp"
#include "report/html_plain.hpp"
#include "report/html_records.hpp"
#include "report/reports.hpp"

namespace sanrun {
namespace {

// For the details of red tests, and again for the others. A browser must load the page, whatever failed.
constexpr std::size_t page_detail_budget = std::size_t{16} << 20U;

// In a test's `detail` column; the records' positions follow.
constexpr std::uint32_t no_page_detail = 0;
constexpr std::uint32_t page_detail_left_out = 1;
constexpr std::uint32_t first_page_detail = 2;

std::uint64_t whole_microseconds(double seconds) {
  return static_cast<std::uint64_t>(std::llround(std::max(seconds, 0.0) * 1e6));
}

double longest_attempt(const TestResult& test) {
  double seconds = test.seconds();
  if (test.passed_at_once()) return seconds;
  for (const Attempt& attempt : test.attempts()) seconds = std::max(seconds, attempt.seconds);
  return seconds;
}

std::vector<std::uint32_t> put_test_details(HtmlData& data, const Results& results, const Reruns& reruns) {
  std::vector<std::uint32_t> column;
  column.reserve(results.tests.size());
  std::unordered_map<std::string, std::uint32_t> written;
  std::size_t red_bytes = 0;
  std::size_t other_bytes = 0;
  data.list("details", results.tests, [&](const TestResult& test) {
    std::size_t& spent = is_red(test.status()) ? red_bytes : other_bytes;
    if (test.passed_at_once()) return column.push_back(no_page_detail);
    if (spent > page_detail_budget) return column.push_back(page_detail_left_out);
    const auto [record, is_new] = written.try_emplace(
        script_safe_json(page_test_detail(results, reruns, static_cast<TestIndex>(column.size()))),
        first_page_detail + written.size());
    column.push_back(record->second);
    if (!is_new) return;
    data.put_json(record->first);
    spent += record->first.size();
  });
  return column;
}

void put_test_columns(HtmlData& data, const Results& results, const std::vector<std::uint32_t>& details) {
  const std::vector<TestResult>& tests = results.tests;
  data.key("tests");
  data.open('{');
  data.name_column("name", tests, [](const TestResult& test) { return std::string_view(test.name()); });
  data.run_column("status", tests, [](const TestResult& test) {
    return test.verdict().flaky ? "flaky" : name_of(test.status());
  });
  data.run_column("binary", tests, [](const TestResult& test) { return test.binary(); });
  data.run_column("shard", tests,
                  [&](const TestResult& test) { return results.binaries[test.binary()].run; });
  data.run_column("process", tests, [](const TestResult& test) { return test.process(); });
  data.run_column("baseline", tests, [&](const TestResult& test) {
    return is_red(test.status()) ? results.baseline_state(static_cast<TestIndex>(&test - tests.data())) : "";
  });
  data.run_column("detail", details, [](std::uint32_t detail) { return detail; });
  data.number_column("micros", tests,
                     [](const TestResult& test) { return whole_microseconds(longest_attempt(test)); });
  data.close('}');
}

struct ProcessRow {
  const ProcessStarted* start = nullptr;
  const ProcessEnded* end = nullptr;
  std::vector<TestIndex> ran;  // ascending
  std::uint32_t red = 0;
  bool died = false;  // in a test
};

std::vector<ProcessRow> process_rows(const Results& results) {
  std::vector<ProcessRow> rows;
  rows.reserve(results.processes.size());
  for (const auto& [number, start] : results.processes) {
    const auto end = results.process_ends.find(number);
    const std::span<const TestIndex> started = results.tests_started_in(number);
    rows.push_back({&start,
                    end == results.process_ends.end() ? nullptr : &end->second,
                    {started.begin(), started.end()}});
  }
  const auto number_of = [](const ProcessRow& row) { return row.start->process; };
  // Attempts also tell of a process whose end is lost, and of those in the first release's journals.
  for (TestIndex test = 0; test < results.tests.size(); ++test) {
    for (const Attempt& attempt : results.tests[test].attempts()) {
      const auto row = std::ranges::lower_bound(rows, attempt.process, {}, number_of);
      if (row == rows.end() || number_of(*row) != attempt.process) continue;
      row->ran.push_back(test);
      if (!is_red(attempt.status)) continue;
      ++row->red;
      row->died = row->died || attempt.status != Status::failed;
    }
  }
  for (ProcessRow& row : rows) {
    std::ranges::sort(row.ran);
    row.ran.erase(std::unique(row.ran.begin(), row.ran.end()), row.ran.end());
  }
  return rows;
}

// Tests are dealt like cards, so the steps from one to the next repeat.
std::vector<TestIndex> steps_between_tests(const std::vector<ProcessRow>& rows) {
  std::vector<TestIndex> steps;
  for (const ProcessRow& row : rows) {
    TestIndex last = 0;
    for (const TestIndex test : row.ran) steps.push_back(test - std::exchange(last, test));
  }
  return steps;
}

void put_process_columns(HtmlData& data, const Results& results) {
  using Row = ProcessRow;
  const std::vector<Row> rows = process_rows(results);
  data.key("processes");
  data.open('{');
  data.number_column("number", rows, [](const Row& row) { return row.start->process; });
  data.number_column("worker", rows, [](const Row& row) { return row.start->worker; });
  data.number_column("start", rows, [](const Row& row) { return whole_microseconds(row.start->at_seconds); });
  data.number_column("startup", rows, [](const Row& row) {
    return whole_microseconds(row.end != nullptr ? row.end->startup_seconds : 0);
  });
  data.number_column("end", rows, [&](const Row& row) {
    return whole_microseconds(row.end != nullptr ? row.end->at_seconds : results.seconds);
  });
  data.name_column("log", rows, [](const Row& row) { return std::string_view(row.start->log); });
  data.run_column("binary", rows, [](const Row& row) { return row.start->binary; });
  data.run_column("shard", rows, [&](const Row& row) {
    const RunResult* const run = results.run_with(row.start->process);
    return run != nullptr ? static_cast<std::size_t>(run - results.runs.data()) : 0;
  });
  data.run_column("purpose", rows, [](const Row& row) { return std::string(name_of(row.start->purpose)); });
  data.run_column("devices", rows,
                  [](const Row& row) { return fmt::to_string(fmt::join(row.start->devices, ",")); });
  data.run_column("tests", rows, [](const Row& row) { return row.ran.size(); });
  data.run_column("steps", steps_between_tests(rows), [](TestIndex step) { return step; });
  data.run_column("red", rows, [](const Row& row) { return row.red; });
  data.run_column("died", rows, [](const Row& row) { return row.died ? 1U : 0U; });
  data.run_column("how", rows,
                  [](const Row& row) { return row.end != nullptr ? row.end->how : "was cut off"; });
  data.close('}');
}

}  // namespace

void write_html(const Results& results, const Reruns& reruns, const std::filesystem::path& path) {
  AtomicFile file(path);
  file.write(html_page::before_plain_page);
  file.write(plain_page(results, reruns));
  file.write(html_page::before_data);
  HtmlData data(file);
  data.open('{');
  data.key("run");
  data.put_json(script_safe_json(page_run(results)));
  data.list("findings", results.findings, [&](const FindingResult& finding) {
    data.put_json(script_safe_json(page_finding(results, reruns, finding)));
  });
  data.list("problems", results.problems, [&](const ProblemResult& problem) {
    data.put_json(script_safe_json(page_problem(results, reruns, problem)));
  });
  put_test_columns(data, results, put_test_details(data, results, reruns));
  put_process_columns(data, results);
  data.close('}');
  file.write(html_page::after_data);
  file.commit();
}

}  // namespace sanrun
