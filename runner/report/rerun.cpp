#include "report/rerun.hpp"

#include <algorithm>
#include <tuple>

#include "journal/result_folder.hpp"
#include "os/atomic_file.hpp"
#include "report/wording.hpp"
#include "text/name_filter.hpp"
#include "text/printable.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

// The replacement character may stand for bytes that the journal could not hold.
bool survives_showing(std::string_view name) {
  return printable_line(name) == name && !contains(name, replacement_character);
}

// A command is copied from a report, so it must still select its test once it has been made safe to show.
std::string showable_pattern(std::string_view name) {
  std::string pattern = pattern_for_name(name);
  if (survives_showing(pattern)) return pattern;
  for (char& letter : pattern) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte > 0x7f) letter = '*';
    if (byte < ' ' || byte == 0x7f || letter == '#') letter = '?';
  }
  return pattern;
}

// Not if it is known in all its tests, and gates for showing elsewhere too.
bool is_shown_by_a_test(const FindingResult& finding) {
  const auto is_excused = [&](TestIndex test) { return finding.excused_in.contains(test); };
  const bool shows_elsewhere = !finding.outside_tests.empty() || !finding.allocated_during.empty();
  return !finding.tests.empty() &&
         !(finding.gates() && shows_elsewhere && std::ranges::all_of(finding.tests, is_excused));
}

}  // namespace

Reruns::Reruns(const Results& results, const std::filesystem::path& folder)
    : results_(&results), folder_(std::filesystem::absolute(folder)) {
  for (TestIndex test = 0; test < results.tests.size(); ++test) {
    if (const ProcessStarted* process = replay_for(results.tests[test]))
      replay_at_least(*process, results.tests_up_to(*process, test));
  }
  for (const FindingResult& finding : results.findings) {
    if (const ProcessStarted* process = replay_for(finding)) replay_at_least(*process, process->tests);
  }
  for (const ProblemResult& problem : results.problems) {
    if (const ProcessStarted* process = replay_for(problem.problem))
      replay_at_least(*process, process->tests);
  }
}

void Reruns::replay_at_least(const ProcessStarted& process, std::span<const TestIndex> tests) {
  std::span<const TestIndex>& longest = replayed_[process.process];
  if (tests.size() > longest.size()) longest = tests;
}

const ProcessStarted* Reruns::replay_for(const TestResult& test) const {
  if (!test.may_need_earlier_tests()) return nullptr;
  const std::vector<Attempt> attempts = test.attempts();
  const Attempt* const telling = telling_attempt(attempts, test.status());
  return telling != nullptr ? results_->process(telling->process) : nullptr;
}

const ProcessStarted* Reruns::replay_for(const FindingResult& finding) const {
  if (is_shown_by_a_test(finding)) return nullptr;
  if (!finding.allocated_during.empty()) return with_tests(finding.allocated_during.front().process);
  const bool may_need_tests = !finding.outside_tests.empty() &&
                              finding.outside_tests.front().place.suite.empty() && !is_leak(finding.finding);
  return may_need_tests ? with_tests(finding.outside_tests.front().process) : nullptr;
}

// What goes wrong at the end of a process may be any of its tests' doing.
const ProcessStarted* Reruns::replay_for(const ProblemSeen& problem) const {
  const bool is_replayed = problem.kind == ProblemSeen::Kind::failure && problem.place.suite.empty();
  return is_replayed ? with_tests(problem.process.value_or(0)) : nullptr;
}

const ProcessStarted* Reruns::with_tests(ProcessNumber number) const {
  const ProcessStarted* process = results_->process(number);
  return process != nullptr && !process->tests.empty() ? process : nullptr;
}

std::string Reruns::of_test(TestIndex test) const {
  const TestResult& result = results_->tests.at(test);
  if (const bool needs_company = result.verdict().only_beside_others;
      needs_company || is_rerun(result.binary())) {
    const std::string id = results_->id_of(result);
    std::vector<std::string> words{"--test",
                                   survives_showing(id) ? id : "*::" + showable_pattern(result.name())};
    if (needs_company) words.insert(words.end(), {"-j", std::to_string(results_->run_of(result).jobs)});
    return from_folder(result.binary(), words);
  }
  if (const ProcessStarted* process = replay_for(result)) return replay(result.binary(), process->process);
  return alone(result);
}

std::string Reruns::of_finding(const FindingResult& finding) const {
  if (is_rerun(finding.binary)) return from_folder(finding.binary, {"--finding", finding.finding.id});
  if (is_shown_by_a_test(finding)) {
    // Of the tests that gate, one that was red again shows it most surely.
    return of_test(*std::ranges::max_element(finding.tests, {}, [&](TestIndex test) {
      const Verdict& verdict = results_->tests.at(test).verdict();
      return std::tuple(!finding.excused_in.contains(test), !verdict.passes_alone, verdict.confirmed);
    }));
  }
  if (const ProcessStarted* process = replay_for(finding)) {
    return replay(process->binary, process->process);
  }
  if (finding.outside_tests.empty()) return command(finding.binary, "--filter", "*");
  const FindingSighted& sighting = finding.outside_tests.front();
  return outside_tests(sighting.binary, sighting.place.suite, sighting.process);
}

std::optional<std::string> Reruns::of_problem(const ProblemSeen& problem) const {
  if (problem.kind != ProblemSeen::Kind::failure || !problem.binary) return std::nullopt;
  if (is_rerun(*problem.binary)) return from_folder(*problem.binary, {});
  if (const ProcessStarted* process = replay_for(problem)) return replay(*problem.binary, process->process);
  return outside_tests(*problem.binary, problem.place.suite, problem.process.value_or(0));
}

void Reruns::write_replay_lists() const {
  std::filesystem::create_directory(folder_ / result_file::logs);
  for (const auto& [process, tests] : replayed_) {
    AtomicFile list(folder_ / result_file::replay_list(process));
    for (const TestIndex test : tests) list.write(results_->tests.at(test).name() + "\n");
    list.commit();
  }
}

bool Reruns::is_rerun(BinaryIndex binary) const { return !results_->run_of(binary).rerun_of.empty(); }

// Only the folder knows a rerun's settings, and what ran side by side.
std::string Reruns::from_folder(BinaryIndex binary, const std::vector<std::string>& selection) const {
  const RunStarted& run = results_->run_of(binary);
  std::vector<std::string> words =
      is_rerun(binary) ? run.rerun_words : std::vector<std::string>{run.own_command, "rerun"};
  words.push_back(folder_);
  words.insert(words.end(), selection.begin(), selection.end());
  return shell_command(words);
}

std::string Reruns::replay(BinaryIndex binary, ProcessNumber process) const {
  return command(binary, "--replay", folder_ / result_file::replay_list(process));
}

std::string Reruns::outside_tests(BinaryIndex binary, const std::string& suite, ProcessNumber process) const {
  const BinaryResult& owner = results_->binaries.at(binary);
  if (!suite.empty()) {
    const auto is_below = [folder = suite + "/"](const TestResult& test) {
      return test.name().starts_with(folder);
    };
    const bool has_paths = std::any_of(results_->tests.begin() + owner.first_test,
                                       results_->tests.begin() + owner.end_test, is_below);
    return command(binary, "--filter", showable_pattern(suite) + (has_paths ? "/*" : ".*"));
  }
  const ProcessStarted* const started = results_->process(process);
  const TestIndex test =
      started != nullptr && !started->tests.empty() ? started->tests.front() : owner.first_test;
  return test < owner.end_test ? alone(results_->tests.at(test)) : command(binary, "--filter", "*");
}

std::string Reruns::alone(const TestResult& test) const {
  const BinaryResult& program = results_->binaries.at(test.binary());
  const std::string& name = test.name();
  const std::string id = test_id(program.name, name);
  const bool is_the_program = program.entry.framework == Framework::plain && name == program.name;
  if (results_->run_of(test.binary()).reruns_by_entry && survives_showing(id))
    return command_with(test.binary(), {"--test", is_the_program ? name : id});
  const bool is_a_filter = name.find_first_of("-:*?") == std::string::npos;
  if (is_a_filter || !survives_showing(id)) return command(test.binary(), "--filter", showable_pattern(name));
  return command(test.binary(), "--test", name);
}

std::string Reruns::command(BinaryIndex binary, const std::string& flag, const std::string& value) const {
  const BinaryResult& program = results_->binaries.at(binary);
  if (results_->run_of(binary).reruns_by_entry)
    return command_with(binary, {"--entry", program.name, flag, value});
  return command_with(binary, {program.path, flag, value});
}

std::string Reruns::command_with(BinaryIndex binary, const std::vector<std::string>& selection) const {
  const BinaryResult& program = results_->binaries.at(binary);
  const RunStarted& run = results_->run_of(binary);
  std::vector<std::string> words = run.rerun_words;
  words.insert(words.end(), selection.begin(), selection.end());
  const std::vector<std::string>& arguments = run.reruns_by_entry ? run.rerun_arguments : program.arguments;
  if (!arguments.empty()) words.emplace_back("--");
  words.insert(words.end(), arguments.begin(), arguments.end());
  return shell_command(words);
}

}  // namespace sanrun
