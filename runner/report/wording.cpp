#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "gate/gate.hpp"
#include "report/finding_text.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

template <typename Items, typename Name>
std::string first_few(const Items& items, std::size_t most_named, Name name) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < std::min(items.size(), most_named); ++index) {
    names.push_back(name(items[index]));
  }
  const std::size_t rest = items.size() - names.size();
  return join(names, ", ") + (rest > 0 ? fmt::format(" and {} more", rest) : "");
}

// A framework's first line often says no more than "file:12: Failure".
std::string opening_of(std::string_view message) {
  constexpr std::size_t longest = 160;
  std::string opening;
  while (!message.empty() && opening.size() <= longest) {
    const std::string_view line = trim(take_line(message)).substr(0, longest + 1);
    if (line.starts_with('#') && !opening.empty()) break;  // a stack
    if (!line.empty()) opening.append(opening.empty() ? "" : " ").append(line);
  }
  return opening.size() > longest ? opening.substr(0, longest) + "..." : opening;
}

std::string during(const Finding& finding) {
  return finding.tool == Tool::lsan || contains(finding.kind, "leak") ? "allocated during" : "seen during";
}

std::string on_arch(const Results& results, BinaryIndex binary) {
  const std::string& arch = results.run_of(binary).arch;
  return results.has_several_archs && !arch.empty() ? " on " + arch : "";
}

std::string describe_merge(const Results& results) {
  const auto repeats =
      static_cast<std::size_t>(std::ranges::count(results.runs, true, &RunResult::is_repeat));
  return fmt::format(
      "merge of {}{}, {} of {}", count_of(results.runs.size() - repeats, "shard"),
      repeats > 0 ? " and " + count_of(repeats, "later run") : "", results.tests.size(),
      count_of(std::max<std::size_t>(results.run.tests_in_all_shards, results.tests.size()), "test"));
}

// The GPUs that do not gate.
std::string non_gating_archs(const Results& results) {
  std::set<std::string> archs;
  if (!results.run.gates && !results.is_merged) archs.insert(results.run.arch);
  for (const RunResult& run : results.runs) {
    if (!run.start.gates) archs.insert(run.start.arch);
  }
  return join({archs.begin(), archs.end()}, " or ");
}

std::string describe_clearing(const Results& results, const Clearing& clearing) {
  switch (clearing.cause) {
    case Clearing::Cause::earlier_test:
      return fmt::format(
          "it failed after red tests in its process, the first being {}, and passed in a recheck without "
          "them",
          test_label(results, clearing.test.value_or(0)));
    case Clearing::Cause::finding:
    case Clearing::Cause::leak_by_chance:
      return "memory that it allocated leaked, but not when it ran apart from the tests around it";
    case Clearing::Cause::sick_gpu:
      return "it failed on a GPU that was sick, and passed on another";
    case Clearing::Cause::shared_gpu:
      return "it hung while other processes used the GPUs, and passed alone";
    case Clearing::Cause::crowded_gpu:
      return "it failed while its process lacked memory on a shared GPU, and not when it ran alone";
    case Clearing::Cause::retry:
      break;
  }
  return {};
}

}  // namespace

std::string format_duration(double seconds) {
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  const long long whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string binary_label(const Results& results, BinaryIndex binary) {
  const BinaryResult& result = results.binaries.at(binary);
  return result.id_prefix + result.name + on_arch(results, binary);
}

std::string test_label(const Results& results, TestIndex test) {
  const TestResult& result = results.tests.at(test);
  return (results.has_several_binaries ? results.id_of(result) : result.name()) +
         on_arch(results, result.binary());
}

std::string describe_tests(const Results& results, const std::vector<TestIndex>& tests,
                           std::size_t most_named) {
  return first_few(tests, most_named, [&](TestIndex test) { return test_label(results, test); });
}

std::string describe_shard(const Results& results) {
  if (results.is_merged) return describe_merge(results);
  const RunStarted& run = results.run;
  const std::size_t all = std::max<std::size_t>(run.tests_in_all_shards, results.tests.size());
  if (run.shard_count == 1) return "run of " + count_of(all, "test");
  return fmt::format("shard {}/{}{}, {} of {}", run.shard, run.shard_count,
                     run.shard_origin.empty() ? "" : " (from " + run.shard_origin + ")", results.tests.size(),
                     count_of(all, "test"));
}

std::string describe_counts(const Results& results) {
  const TestCounts& counts = results.counts;
  std::string text = fmt::format("{} passed", counts.passed);
  std::vector<std::string> among;
  if (counts.flaky > 0) among.push_back(fmt::format("{} flaky", counts.flaky));
  if (counts.cleared > 0) among.push_back(fmt::format("{} cleared", counts.cleared));
  if (!among.empty()) text += fmt::format(" ({})", join(among, ", "));
  const auto add = [&](std::size_t count, std::string_view words) {
    if (count > 0) text += fmt::format(", {} {}", count, words);
  };
  add(counts.failed, "failed");
  add(counts.crashed, "crashed");
  add(counts.timeout, "timed out");
  const auto known =
      std::ranges::count_if(results.excused_tests, [](const auto& test) { return is_known(test.second); });
  if (known > 0) text += fmt::format(" ({} known)", known);
  add(counts.skipped, "skipped");
  add(counts.not_run, "not run");
  if (!results.findings.empty()) text += ", " + count_of(results.findings.size(), "finding");
  if (!results.problems.empty()) text += ", " + count_of(results.problems.size(), "problem");
  return text;
}

std::optional<std::string> describe_early_end(const Results& results) {
  if (!results.end) return "the run was cut off before its end, so results may be missing";
  if (results.end->signal != 0) return fmt::format("the run was stopped by signal {}", results.end->signal);
  return std::nullopt;
}

std::vector<std::string> describe_places(const Results& results, const FindingResult& finding,
                                         std::size_t most_named) {
  const auto label_of_sighting = [&](const FindingSighted& sighting) {
    return test_label(results, sighting.test.value_or(0));
  };
  const auto place = [&](const FindingSighted& sighting) {
    if (!results.has_several_binaries && !results.has_several_archs) return describe(sighting.place);
    return fmt::format("{} ({})", describe(sighting.place), binary_label(results, sighting.binary));
  };
  std::vector<std::string> phrases;
  const auto label_of_test = [&](TestIndex test) {
    const Verdict& verdict = results.tests.at(test).verdict();
    return test_label(results, test) + (verdict.passes_alone ? " (" + qualifier(verdict) + ")" : "") +
           (finding.gates() && finding.excused_in.contains(test) && results.run_of(results.tests[test]).gates
                ? " (known)"
                : "");
  };
  std::vector<TestIndex> blamed = finding.tests;
  std::ranges::sort(blamed, {},
                    [&](TestIndex test) { return std::pair(finding.excused_in.contains(test), test); });
  if (!blamed.empty()) phrases.push_back("in " + first_few(blamed, most_named, label_of_test));
  if (!finding.allocated_during.empty()) {
    phrases.push_back(during(finding.finding) + " " +
                      first_few(finding.allocated_during, most_named, label_of_sighting));
  }
  if (!finding.outside_tests.empty()) phrases.push_back(first_few(finding.outside_tests, most_named, place));
  if (phrases.empty()) phrases.push_back("in no known test of " + binary_label(results, finding.binary));
  return phrases;
}

std::string describe_problem(const Results& results, const ProblemResult& problem) {
  std::string text = problem.problem.title;
  if (problem.problem.binary) {
    const std::string& binary = results.binaries.at(*problem.problem.binary).name;
    if (!text.starts_with(binary + " ")) text = binary + ": " + text;
  }
  if (const RunStarted* run = results.run_of(problem);
      run != nullptr && results.has_several_archs && !contains(text, run->arch)) {
    text += ", on " + run->arch;
  }
  return problem.times > 1 ? fmt::format("{} ({} times)", text, problem.times) : text;
}

std::string excuse_note(const std::optional<Excuse>& excuse) {
  if (!excuse) return {};
  return fmt::format(" ({}{})", is_known(excuse) ? "known: " : "", excuse->reason);
}

std::string describe_skip(std::string_view suite, std::string_view arch, std::string_view reason) {
  return fmt::format("{} is skipped on {}: {}", suite, arch, reason);
}

std::optional<std::string> describe_gate(const Results& results) {
  const RunStarted& run = results.run;
  if (!run.skip_reason.empty()) return describe_skip(run.suite, run.arch, run.skip_reason);
  const Gate gate = gate_of(results);
  if (gate.gate == gate.verdict) return std::nullopt;
  if (gate.gate == RunVerdict::incomplete) {
    return fmt::format(
        "every failure {}, but results are missing",
        non_gating_archs(results).empty() ? "is a known one" : "is known or on a GPU that does not gate");
  }
  if (const std::string archs = non_gating_archs(results); !archs.empty()) {
    return fmt::format("the verdict is {}, but {}{} does not gate", name_of(gate.verdict),
                       run.gates ? "what is known or on " : "", archs);
  }
  return "every failure is a known one, and none of them gates";
}

std::vector<std::string> describe_baseline(const Results& results) {
  constexpr std::size_t most_named = 8;
  if (!results.baseline) return {};
  const Comparison& comparison = *results.baseline;
  std::vector<TestIndex> new_tests;
  for (TestIndex test = 0; test < results.tests.size(); ++test) {
    if (is_red(results.tests[test].status()) && !comparison.known_tests.contains(test))
      new_tests.push_back(test);
  }
  std::vector<std::string> new_ids;
  for (const FindingResult& found : results.findings) {
    if (!comparison.known_findings.contains(found.finding.id)) new_ids.push_back(found.finding.id);
  }
  const auto line = [&](std::string_view state, const std::vector<TestIndex>& tests,
                        const std::vector<std::string>& ids) {
    const auto named = [](const std::string& names) { return names.empty() ? "" : " (" + names + ")"; };
    return fmt::format("{}: {}{}, {}{}", state, count_of(tests.size(), "test"),
                       named(describe_tests(results, tests, most_named)), count_of(ids.size(), "finding"),
                       named(first_few(ids, most_named, std::identity())));
  };
  std::vector<std::string> fixed_ids;
  fixed_ids.reserve(comparison.fixed_findings.size());
  for (const Finding& finding : comparison.fixed_findings) fixed_ids.push_back(finding.id);
  return {
      line("new", new_tests, new_ids),
      fmt::format("known from {}: {}, {}", comparison.folder, count_of(comparison.known_tests.size(), "test"),
                  count_of(comparison.known_findings.size(), "finding")),
      line("fixed", comparison.fixed_tests, fixed_ids)};
}

std::vector<std::string> describe_known_passes(const Results& results) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> sentences;
  sentences.reserve(results.known_passes.size());
  for (const auto& [place, tests] : results.known_passes) {
    sentences.push_back(fmt::format("{}; remove or narrow the [[known]] at {}",
                                    describe_tests(results, tests, most_named), place));
  }
  return sentences;
}

const Attempt* telling_attempt(const std::vector<Attempt>& attempts, Status status) {
  const Attempt* last_red = nullptr;
  for (const Attempt& attempt : attempts) {
    if (!is_red(attempt.status)) continue;
    // After another red test, the message may be that one's doing.
    if (attempt.status == status && !attempt.followed) return &attempt;
    last_red = &attempt;
  }
  return last_red;
}

bool is_told_by_output(const Results& results, const TestResult& test, const Attempt& attempt) {
  return attempt.status != Status::failed || attempt.message.empty() ||
         results.binaries[test.binary()].entry.framework == Framework::plain;
}

std::string last_output(const Results& results, const TestResult& test) {
  constexpr std::size_t most_bytes = 900;
  const std::vector<Attempt> attempts = test.attempts();
  const Attempt* const attempt = telling_attempt(attempts, test.status());
  if (attempt == nullptr || !is_told_by_output(results, test, *attempt)) return {};
  std::string_view output = trim(attempt->output);
  if (output.size() <= most_bytes) return std::string(output);
  output.remove_prefix(output.size() - most_bytes);
  if (contains(output, "\n")) take_line(output);
  return "...\n" + std::string(output);
}

std::string reason_of(const Results& results, const Verdict& verdict) {
  if (!verdict.reason.empty()) return verdict.reason;
  if (verdict.drops_memory_of)
    return "it drops the last pointer to memory allocated during " +
           results.id_of(results.tests.at(*verdict.drops_memory_of));
  if (verdict.only_beside_others)
    return "it passes alone, and was red only while other processes of its binary ran; -j1 runs one at a "
           "time";
  if (verdict.passes_alone) return "it passes alone, and is red after the tests that ran before it";
  if (verdict.flaky) return "it failed, and then passed on a retry";
  return is_green(verdict.status) && !verdict.cleared.empty()
             ? describe_clearing(results, verdict.cleared.front())
             : "";
}

std::string headline(const Results& results, const TestResult& test) {
  const Verdict& verdict = test.verdict();
  for (const std::string& id : verdict.findings) {
    if (const FindingResult* found = results.finding(id)) {
      // Without the size, which is the whole run's and not this test's.
      Finding finding = found->finding;
      finding.bytes = finding.objects = 0;
      return describe(finding);
    }
  }
  const std::vector<Attempt> attempts = test.attempts();
  const Attempt* attempt = telling_attempt(attempts, verdict.status);
  std::string reason = reason_of(results, verdict);
  if (!is_red(verdict.status)) attempt = attempts.empty() || !reason.empty() ? nullptr : &attempts.back();
  if (attempt != nullptr && !attempt->message.empty()) return opening_of(attempt->message);
  if (!reason.empty()) return reason;
  if (verdict.status != Status::not_run) return std::string(name_of(verdict.status));
  return attempts.empty() ? "the run ended before this test's verdict"
                          : "the test ran, but the run ended before its verdict";
}

std::string qualifier(const Verdict& verdict) {
  if (verdict.only_beside_others) return "only beside other processes; try -j1";
  if (verdict.passes_alone) return "passes alone";
  return is_red(verdict.status) && !verdict.confirmed ? "not confirmed" : "";
}

}  // namespace sanrun
