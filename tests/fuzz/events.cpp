// The input is what one process does, and a Observer watches it. Its first line is the framework's name,
// any of the words in plan_for() and ending_in(), and after a slash a plain program's pattern of failure.
// Each later line that starts with "@" and a letter begins a step:
//   @.  output                         @!  the framework's events, with no probe to carry them
//   @o  the runtime's own report file  @c  a phase's digit and a child's report file
//   @w  compute-sanitizer's log        @t  the tags of the file before
// Any other letter is a probe::Kind. Where its message names a file, the step holds that file's bytes.
#include <fmt/core.h>

#include <array>
#include <set>

#include "observe/observer.hpp"
#include "targets.hpp"
#include "text/strings.hpp"

namespace sanrun::fuzz {
namespace {

constexpr std::string_view followed_token = "#0123456789abcde";
constexpr int followed_process_id = 7;
constexpr std::array<TestIndex, 3> followed_batch{0, 1, 2};

// One binary's tests, named and placed as the seeds have them. The last is not in the batch.
struct ListedBinary {
  ListedBinary(Framework framework, std::string_view pattern) : adapter(adapter_for(framework)) {
    ending.fail_patterns.emplace_back(pattern);
    std::vector<TestCase> listed;
    std::string doctest;
    std::string catch2;
    for (const char name : {'a', 'b', 'c', 'd'}) {
      listed.push_back({fmt::format("S{}{}", framework == Framework::boost ? '/' : '.', name)});
      doctest += fmt::format(R"(<TestCase name="S.{}"/>)", name);
      catch2 += fmt::format("<TestCase><Name>S.{}</Name></TestCase>", name);
    }
    const std::string xml =
        fmt::format("<doctest>{}</doctest><MatchingTests>{}</MatchingTests>", doctest, catch2);
    if (adapter) adapter->read_listing({.file = ByteSource(std::string(xml)), .exit_code = 0}, arguments);
    tests = TestList(std::move(listed), 0);
  }

  std::unique_ptr<Adapter> adapter;
  FrameworkArguments arguments;
  TestList tests;
  EndingRules ending{.skip_patterns = {"^skip"}, .skip_code = 77};
  std::vector<std::string> skip_output{"Skipped test"};
  std::vector<SuppressionRule> rules{{.rule = "device-leak:pool"}};
};

ObserverSetup plan_for(const ListedBinary& binary, std::string_view words,
                       const std::filesystem::path& folder) {
  ObserverSetup plan{.process = 1,
                     .binary_name = "gemm-test",
                     .all_tests = &binary.tests,
                     .tests = std::span(followed_batch).first(binary.adapter ? followed_batch.size() : 1),
                     .folder = folder,
                     .log = folder / "log",
                     .token = std::string(followed_token),
                     .adapter = binary.adapter.get(),
                     .ending = binary.adapter ? nullptr : &binary.ending,
                     .skip_output = binary.skip_output,
                     .uses_probe = contains(words, " probe"),
                     .has_sanitizer = true,
                     .checks_leaks = contains(words, " leaks"),
                     .reports_to_stderr = contains(words, " stderr"),
                     .warns_of_repeats = true,
                     .devices = {.leaks = contains(words, " gpu") ? DeviceLeaks::fail : DeviceLeaks::off,
                                 .suppressions = &binary.rules,
                                 .wrapper_log = folder / "wrapper"}};
  RunRequest request{.arguments = &binary.arguments, .all_tests = &binary.tests.all()};
  for (const TestIndex test : plan.tests) request.names.emplace_back(binary.tests[test].name);
  if (binary.adapter) plan.reader = binary.adapter->reader(request);
  return plan;
}

Ending ending_in(std::string_view words) {
  if (contains(words, " signal")) return Signalled{SIGABRT};
  if (contains(words, " timeout")) return TimedOut{1};
  if (contains(words, " interrupt")) return Interrupted{};
  return Exited{contains(words, " exit") ? 1 : 0};
}

class ScriptedProcess {
 public:
  ScriptedProcess(Observer& observer, std::filesystem::path folder, bool cuts)
      : observer_(&observer), folder_(std::move(folder)), cuts_(cuts) {}

  void take_step(char letter, std::string_view bytes) {
    if (letter == '.') return deliver(&Observer::read_output, bytes);
    if (letter == '!') return deliver(&Observer::read_events, bytes);
    if (letter == 'o') return keep(fmt::format("{}.{}", probe::own_report_name, followed_process_id), bytes);
    if (letter == 'c') return keep(fmt::format("child-{:0>10}.8", take_digit(bytes)), bytes);
    if (letter == 'w') return keep("wrapper", bytes);
    if (letter == 't') return write_file(folder_ / (last_file_ + std::string(probe::tags_suffix)), bytes);
    const std::string payload = payload_for(static_cast<probe::Kind>(letter), bytes);
    deliver(&Observer::read_output,
            fmt::format("{}{}{:04x}{}", followed_token, letter, payload.size(), payload));
  }

 private:
  static int take_digit(std::string_view& bytes) {
    const int digit = parse_integer<int>(bytes.substr(0, 1)).value_or(0);
    take_until(bytes, '\n');
    return digit;
  }

  void deliver(void (Observer::*take)(std::string_view, double), std::string_view bytes) {
    for (const std::string_view piece : cuts_ ? in_pieces(bytes) : std::vector{bytes})
      (observer_->*take)(piece, 1);
  }

  void keep(std::string name, std::string_view bytes) {
    last_file_ = std::move(name);
    write_file(folder_ / last_file_, bytes);
  }

  // The input never names a file, so nothing outside the folder is read or removed.
  std::string file_with(std::string_view bytes) {
    keep("file", bytes);
    return last_file_;
  }

  // The probe comes from the same build, so the fixed part of a message is always there.
  std::string payload_for(probe::Kind kind, std::string_view bytes) {
    std::string_view rest = bytes;
    const std::string_view line = take_until(rest, '\n').substr(0, 100);
    switch (kind) {
      case probe::Kind::hello:
        return fmt::format("{:0<3.3}{}", line.substr(0, line.find_first_not_of("01")), followed_process_id);
      case probe::Kind::event:
      case probe::Kind::boundary:
        return std::string(bytes.substr(0, probe::max_payload));
      case probe::Kind::report:
      case probe::Kind::stacks:
        return file_with(bytes);
      case probe::Kind::leak_check:
        return (std::string(line) + "f0").substr(0, 2) + (rest.empty() ? "" : file_with(rest));
      case probe::Kind::device_objects:
        return (std::string(line) + "f").substr(0, 1) + (rest.empty() ? "" : file_with(rest));
      case probe::Kind::death_test:
        return fmt::format("{} {}", file_with(rest), line);
      default:
        return std::string(line);
    }
  }

  Observer* observer_;
  std::filesystem::path folder_;
  std::string last_file_ = "file";
  bool cuts_;
};

ProcessOutcome follow_script(std::string_view script, bool cuts) {
  std::string_view pattern = take_line(script).substr(0, 200);
  const std::string_view words = take_until(pattern, '/');
  const ListedBinary binary(framework_named(words.substr(0, words.find(' '))).value_or(Framework::gtest),
                            pattern);
  const std::filesystem::path folder = empty_folder();
  Observer observer(plan_for(binary, words, folder));
  ScriptedProcess process(observer, folder, cuts);
  while (script.size() >= 2) {
    const std::string_view step = script.substr(0, std::min(script.find("\n@", 2), script.size() - 1) + 1);
    script.remove_prefix(step.size());
    process.take_step(step[1], step.substr(2));
  }
  return observer.finish(ending_in(words), followed_process_id, 2);
}

std::string digest_of(const ProcessOutcome& outcome) {
  std::string digest = fmt::format("{} {} {} {}\n", static_cast<int>(outcome.stop), outcome.problems.size(),
                                   outcome.outside_findings.size(), outcome.loose_findings.size());
  for (const TestRun& run : outcome.runs) {
    digest += fmt::format("{} {} {} {} {}\n", run.test, name_of(run.status), static_cast<int>(run.leak_check),
                          run.message, run.output);
    for (const Finding& finding : run.findings) digest += finding.id;
  }
  return digest;
}

}  // namespace

void events(std::string_view input) {
  // Only the probe knows the token.
  if (contains(input, followed_token.substr(0, 8))) return;
  const ProcessOutcome outcome = follow_script(input, false);
  require(digest_of(follow_script(input, true)) == digest_of(outcome), "pieces give what the whole gives");
  std::set<TestIndex> seen;
  for (const TestRun& run : outcome.runs) {
    require(run.test <= followed_batch.size(), "only listed tests get a result");
    require(run.seconds >= 0 && run.seconds < 1e12, "a test's time is a time");
    require(seen.insert(run.test).second, "a test gets one result");
  }
}

}  // namespace sanrun::fuzz
