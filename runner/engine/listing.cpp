#include "engine/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "engine/unfolding.hpp"
#include "observe/framework_file.hpp"
#include "os/descendants.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_detail = 1500;

bool has_ended_by_itself(const ProcessOutcome& outcome) {
  return std::holds_alternative<Exited>(outcome.ending) || std::holds_alternative<Signalled>(outcome.ending);
}

bool has_ignored_its_arguments(const Target& target, Launch& launch) {
  return !target.adapter->divide_output(launch.observer().whole_output()).in_tests.empty();
}

std::optional<ListedTests> tests_listed_by(const Target& target, Launch& launch,
                                           const ProcessOutcome& outcome) {
  const ProbeState& probe = launch.observer().probe();
  const std::filesystem::path file = framework_file_in(launch.folder());
  if ((probe.only_prints_listing && !probe.tests_listed) || is_framework_file_too_large(file))
    return std::nullopt;
  ListingOutput output{.file = read_framework_file(file),
                       .printed = launch.observer().whole_output(),
                       .test_count = probe.tests_listed};
  if (const auto* exited = std::get_if<Exited>(&outcome.ending)) output.exit_code = exited->code;
  // What is left of a list that was cut would pass for the whole.
  output.is_cut = launch.observer().has_cut_output();
  if (output.is_cut) output.printed.clear();
  if (!output.file && has_ignored_its_arguments(target, launch)) return std::nullopt;
  return target.adapter->read_listing(std::move(output), target.arguments);
}

// As GoogleTest deals them. The disabled ones go to the first shard.
void keep_own_shard(const Target& target, const Stride& shard, std::vector<TestCase>& tests) {
  std::size_t place = 0;
  for (TestCase& test : std::exchange(tests, {})) {
    if ((target.is_runnable(test) ? place++ % shard.count : 0) == shard.index)
      tests.push_back(std::move(test));
  }
}

ProblemSeen problem_of(const Target& target, const ProcessOutcome& outcome) {
  ProblemSeen problem = outcome.problems.empty() ? ProblemSeen{} : outcome.problems.front();
  const bool cause_is_known = !problem.remedy.empty() && !std::holds_alternative<TimedOut>(outcome.ending);
  problem.kind = ProblemSeen::Kind::no_verdict;
  problem.title = cause_is_known
                      ? fmt::format("{} cannot start: {}", target.name, problem.title)
                      : fmt::format("{} {} without listing its tests", target.name, describe(outcome.ending));
  problem.detail = head_and_tail(problem.detail, longest_detail);
  if (problem.remedy.empty()) {
    std::vector<std::string> words = target.adapter->arguments_to_list({}, {});
    words.insert(words.begin(), target.path());
    problem.remedy =
        fmt::format("Try: sanrun exec -- {}\nIf it is no {} binary, say what it is with --framework.",
                    shell_command(words), framework_names.name_of(target.framework));
  }
  return problem;
}

Listing listing_of(Target& target, Launch& launch, ProcessOutcome& outcome,
                   std::optional<ListedTests> listed) {
  target.startup_seconds = launch.seconds();
  target.probe_tells_skips = launch.observer().probe().tells_skips;
  target.probe_narrows_selection =
      launch.observer().probe().narrows_selection && target.framework == Framework::gtest;
  target.probe_selects_by_stride = target.probe_narrows_selection;
  target.start_up_fills_leak_table = outcome.leak_limit_reached;

  Listing listing;
  if (outcome.cannot_check_leaks) listing.leak_check_problem = outcome.problems.back();
  if (listed) {
    listing.tests = std::move(listed->tests);
    target.runnable_in_listing = static_cast<std::size_t>(
        std::ranges::count_if(listing.tests, [&](const TestCase& test) { return target.is_runnable(test); }));
    if (target.own_shard) keep_own_shard(target, *target.own_shard, listing.tests);
    return listing;
  }
  listing.problem = problem_of(target, outcome);
  if (has_ignored_its_arguments(target, launch)) {
    listing.problem->title = target.name + " ignores its arguments: it ran its tests when asked to list them";
    listing.problem->remedy =
        "Have main pass argc and argv to InitGoogleTest, or run it as one test with --framework plain.";
  }
  const bool has_large_file = is_framework_file_too_large(framework_file_in(launch.folder()));
  if ((has_large_file || launch.observer().has_cut_output()) && has_ended_by_itself(outcome)) {
    listing.problem->title =
        fmt::format("{} wrote over the limit of {} MiB as it listed its tests", target.name,
                    has_large_file ? largest_framework_file_mib : mib_kept_in_one_piece);
    listing.problem->remedy = "Narrow the list with --filter or with the binary's own arguments.";
  }
  for (OutsideFinding& outside : outcome.outside_findings) {
    if (!is_leak(outside.finding)) listing.findings.push_back(std::move(outside.finding));
  }
  return listing;
}

std::optional<std::string> why_ctest_entry_stays_shut(const Target& target, Launch& launch,
                                                      const ProcessOutcome& outcome,
                                                      const std::optional<ListedTests>& listed) {
  const auto has_remedy = [](const ProblemSeen& problem) { return !problem.remedy.empty(); };
  if (!target.entry.is_one_ctest_test && target.entry.folded_tests.empty()) return std::nullopt;
  if (outcome.has_several_processes) return "its launcher starts several processes";
  if (!has_ended_by_itself(outcome) || std::ranges::any_of(outcome.problems, has_remedy)) return std::nullopt;
  if (!listed && has_ignored_its_arguments(target, launch)) return "it ignores its arguments";
  if (!listed) return fmt::format("it {} without listing its tests", describe(outcome.ending));
  if (listed->tests.empty() && target.entry.is_one_ctest_test) return "it lists no test";
  if (!listed->exited_normally && outcome.outside_findings.empty() && target.entry.is_one_ctest_test)
    return fmt::format("it {} after listing its tests", describe(outcome.ending));
  if (target.uses_probe() ? launch.observer().probe().framework_runs != 1 : listed->was_made_twice)
    return "it does not start its framework exactly once";
  return std::nullopt;
}

void add_warnings_of_listed(Target& target, const ProcessOutcome& outcome) {
  for (const OutsideFinding& outside : outcome.outside_findings) {
    if (is_leak(outside.finding) || is_clean_exit(outcome.ending)) continue;
    target.warnings.push_back(
        {fmt::format("{} listed its tests, and then reported {}", target.name, outside.finding.kind)});
  }
  for (const std::string& argument : target.arguments.dropped) {
    target.warnings.push_back({fmt::format(
        "{} was not passed on: sanrun itself orders, repeats and reports the tests",
        argument.substr(0, target.entry.is_one_ctest_test ? argument.find('=') : argument.size()))});
  }
  if (!target.probe_failed_to_load) return;
  target.warnings.push_back({fmt::format(
      "{}: the probe does not work in it, so sanrun splits its batches, which is slower", target.name)});
}

// Nothing if it must be listed again: without the probe, or into a file.
std::optional<Listing> read_listing(Target& target, Launch& launch, ProcessOutcome& outcome) {
  const ProbeState& probe = launch.observer().probe();
  const bool has_left_the_probe =
      probe.framework_runs == 0 && std::filesystem::exists(framework_file_in(launch.folder()));
  if (target.uses_probe() && (!probe.works || has_left_the_probe) && has_ended_by_itself(outcome)) {
    target.probed_environment.reset();
    target.probe_failed_to_load = true;
    return std::nullopt;
  }
  std::optional<ListedTests> listed = tests_listed_by(target, launch, outcome);
  if (probe.only_prints_listing && !listed && has_ended_by_itself(outcome)) {
    target.needs_listing_file = true;
    return std::nullopt;
  }
  if (const auto why = why_ctest_entry_stays_shut(target, launch, outcome, listed)) {
    target.warnings.push_back({fmt::format("{} is run as ctest would, and not test by test: {}",
                                           target.path().filename().string(), *why)});
    if (!target.entry.is_one_ctest_test) return Listing{.is_shut = true};
    target.make_plain();
    return listing_of_plain_program(target);
  }
  Listing listing = listing_of(target, launch, outcome, std::move(listed));
  if (!listing.problem) add_warnings_of_listed(target, outcome);
  return listing;
}

// A listing skips set-ups and tear-downs, so what it reports after a whole list is no fault of the tests.
ProcessEnded record_of_listing(const Workers& workers, const EndedProcess& ended) {
  ProcessEnded record = workers.record_of(ended);
  for (const OutsideFinding& outside : ended.outcome.outside_findings)
    record.set_aside.push_back(outside.finding.kind);
  return record;
}

}  // namespace

Listing listing_of_plain_program(Target& target) {
  target.runnable_in_listing = 1;
  return {.tests = {{.name = target.name}}};
}

Listings list_tests(std::vector<Target>& targets, Workers& workers,
                    const std::function<void(const Progress&)>& tick) {
  Listings listings{.by_target = std::vector<Listing>(targets.size())};
  std::deque<BinaryIndex> waiting;
  for (BinaryIndex index = 0; index < targets.size(); ++index) {
    if (targets[index].is_plain()) {
      listings.by_target[index] = listing_of_plain_program(targets[index]);
    } else {
      waiting.push_back(index);
    }
  }

  while (workers.are_busy() || (!waiting.empty() && !workers.launcher().is_stopping())) {
    for (; !waiting.empty(); waiting.pop_front()) {
      const Batch batch{.binary = waiting.front(), .purpose = Purpose::list};
      if (!workers.has_device_left(targets[batch.binary])) {
        listings.by_target[batch.binary].problem = no_device_left();
        continue;
      }
      if (!workers.can_start(targets[batch.binary], batch)) break;
      listings.launches.emplace_back(workers.start(targets[batch.binary], batch, {}));
    }
    for (EndedProcess& ended : workers.wait()) {
      const BinaryIndex index = ended.request.batch.binary;
      Target& target = targets[index];
      listings.launches.emplace_back(record_of_listing(workers, ended));
      for (const SickDevice& device : ended.sick) target.warnings.push_back({device.describe()});
      if (auto listing =
              ended.sick.empty() ? read_listing(target, *ended.listing, ended.outcome) : std::nullopt) {
        listings.by_target[index] = std::move(*listing);
      } else {
        waiting.push_back(index);
      }
    }
    tick(workers.launcher().progress());
  }
  if (!workers.launcher().is_stopping()) unfold_unlisted_tests(targets, listings.by_target);
  return listings;
}

}  // namespace sanrun
