#include "engine/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "engine/unfolding.hpp"
#include "observe/framework_file.hpp"
#include "os/descendants.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_detail = 1500;
constexpr const char* remedy_for_long_list =
    "Narrow the list with --filter or with the binary's own arguments.";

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
  if ((probe.only_prints_listing && !probe.tests_listed) ||
      is_framework_file_too_large(file, *target.adapter))
    return std::nullopt;
  ListingOutput output{.file = open_framework_file(file),
                       .printed = launch.observer().printed_listing(),
                       .test_count = probe.tests_listed};
  if (const auto* exited = std::get_if<Exited>(&outcome.ending)) output.exit_code = exited->code;
  output.has_leak_set_exit_code =
      !target.uses_probe() && !outcome.outside_findings.empty() &&
      std::ranges::all_of(outcome.outside_findings, is_leak, &OutsideFinding::finding);
  // What is left of a list that was cut would pass for the whole.
  output.is_cut = launch.observer().has_cut_output();
  if (output.is_cut) output.printed = {};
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
    std::vector<std::string> words = target.adapter->arguments_to_list(
        target.reports_in_output() ? target.arguments : FrameworkArguments(), {});
    words.insert(words.begin(), target.path());
    problem.remedy = fmt::format(
        "Try: sanrun exec -- {}\n{}", shell_command(words),
        target.reports_in_output()
            ? "The suite's 'listed' must match a line of its standard output, and it must exit with code 0."
            : fmt::format("If it is no {} binary, say what it is with --framework.",
                          framework_names.name_of(target.framework)));
  }
  return problem;
}

Listing listing_of(Target& target, Launch& launch, ProcessOutcome& outcome,
                   std::optional<ListedTests> listed) {
  if (!target.reports_in_output()) target.startup_seconds = launch.seconds();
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
  const bool has_large_file =
      is_framework_file_too_large(framework_file_in(launch.folder()), *target.adapter);
  if ((has_large_file || launch.observer().has_cut_output()) && has_ended_by_itself(outcome)) {
    const FrameworkTraits traits = target.adapter->traits();
    listing.problem->title =
        fmt::format("{} wrote over the limit of {} MiB as it listed its tests", target.name,
                    has_large_file ? traits.largest_file_mib : traits.largest_printed_listing_mib);
    listing.problem->remedy = remedy_for_long_list;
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

// True if it must be launched again, without.
bool gives_up_probe(Target& target, Launch& launch, const ProcessOutcome& outcome) {
  const ProbeState& probe = launch.observer().probe();
  const bool has_left_the_probe =
      probe.framework_runs == 0 && std::filesystem::exists(framework_file_in(launch.folder()));
  if (!launch.observer().was_given_probe() || (probe.works && !has_left_the_probe) ||
      !has_ended_by_itself(outcome))
    return false;
  target.probed_environment.reset();
  target.probe_failed_to_load = true;
  return true;
}

// Where a case is only known to end, its stretch also holds the program's start-up or its last steps.
// Returns why its cases cannot be run, if a report has ended it without any.
std::optional<Listing> read_run_of_nothing(Target& target, Launch& launch, ProcessOutcome& outcome) {
  target.startup_seconds = launch.seconds();
  Listing fatal;
  for (OutsideFinding& outside : outcome.outside_findings) {
    target.findings_without_tests.insert(outside.finding.id);
    if (outside.finding.tool == Tool::asan || outside.finding.tool == Tool::msan)
      fatal.findings.push_back(std::move(outside.finding));
  }
  if (fatal.findings.empty() || launch.observer().probe().exit_calls.of_main) return std::nullopt;
  fatal.problem = {.kind = ProblemSeen::Kind::no_verdict,
                   .title = fmt::format("{} {} with no case selected", target.name, describe(outcome.ending)),
                   .remedy = "Mend that first: any case would get the blame for it."};
  return fatal;
}

// Nothing if it must be listed again, into a file.
std::optional<Listing> read_listing(Target& target, Launch& launch, ProcessOutcome& outcome) {
  const ProbeState& probe = launch.observer().probe();
  std::optional<ListedTests> listed = tests_listed_by(target, launch, outcome);
  if (listed && listed->has_too_many) {
    return Listing{.problem = ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                                          .title = fmt::format("{} lists over the limit of {} tests",
                                                               target.name, most_listed_tests),
                                          .remedy = remedy_for_long_list}};
  }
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

class Lister {
 public:
  Lister(std::vector<Target>& targets, Workers& workers)
      : targets_(&targets), workers_(&workers), listings_{.by_target = std::vector<Listing>(targets.size())} {
    for (BinaryIndex index = 0; index < targets.size(); ++index) {
      if (targets[index].is_plain()) {
        listings_.by_target[index] = listing_of_plain_program(targets[index]);
      } else {
        waiting_.push_back({.binary = index, .purpose = Purpose::list});
      }
      if (targets[index].reports_in_output())
        waiting_.push_back({.binary = index, .purpose = Purpose::list, .selects_nothing = true});
    }
  }

  bool has_work() const {
    return workers_->are_busy() || (!waiting_.empty() && !workers_->launcher().is_stopping());
  }

  void fill_workers() {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const Batch& batch = waiting_.front();
      const Target& target = (*targets_)[batch.binary];
      if (target.is_plain()) continue;  // its listing has shown that
      if (!workers_->has_device_left(target)) {
        listings_.by_target[batch.binary].problem = no_device_left();
        continue;
      }
      if (!workers_->can_start(target, batch)) break;
      listings_.launches.emplace_back(workers_->start(target, batch, {}));
    }
  }

  void process_ended(EndedProcess& ended) {
    listings_.launches.emplace_back(record_of_listing(*workers_, ended));
    const bool was_crowded = ended.outcome.surroundings.was_crowded;
    if (was_crowded) ended.request.batch.company = Company::none;
    if (was_crowded || !read(ended)) waiting_.push_back(ended.request.batch);
  }

  Listings finish() && {
    for (auto& [index, listing] : fatal_) {
      if (!(*targets_)[index].is_plain()) listings_.by_target[index] = std::move(listing);
    }
    if (!workers_->launcher().is_stopping()) unfold_unlisted_tests(*targets_, listings_.by_target);
    return std::move(listings_);
  }

 private:
  // False if it must be launched again.
  bool read(EndedProcess& ended) {
    const BinaryIndex index = ended.request.batch.binary;
    Target& target = (*targets_)[index];
    for (const SickDevice& device : ended.sick) target.warnings.push_back({device.describe()});
    if (target.is_plain()) return true;
    if (!ended.sick.empty() || gives_up_probe(target, *ended.listing, ended.outcome)) return false;
    if (ended.request.batch.selects_nothing) {
      if (auto fatal = read_run_of_nothing(target, *ended.listing, ended.outcome))
        fatal_[index] = std::move(*fatal);
      return true;
    }
    std::optional<Listing> listing = read_listing(target, *ended.listing, ended.outcome);
    if (listing) listings_.by_target[index] = std::move(*listing);
    if (target.is_plain()) leave_out_unlisted_cases_of(target);
    return listing.has_value();
  }

  void leave_out_unlisted_cases_of(const Target& whole) {
    for (Target& other : *targets_) {
      if (other.entry.runs_unlisted_cases && other.name.starts_with(whole.name + "/"))
        other.entry.filters.emplace_back("-*");
    }
  }

  std::vector<Target>* targets_;
  Workers* workers_;
  Listings listings_;
  std::map<BinaryIndex, Listing> fatal_;  // these replace a list, whenever that comes
  std::deque<Batch> waiting_;
};

}  // namespace

Listing listing_of_plain_program(Target& target) {
  target.runnable_in_listing = 1;
  return {.tests = {{.name = target.name}}};
}

Listings list_tests(std::vector<Target>& targets, Workers& workers,
                    const std::function<void(const Progress&)>& tick) {
  Lister lister(targets, workers);
  while (lister.has_work()) {
    lister.fill_workers();
    for (EndedProcess& ended : workers.wait()) lister.process_ended(ended);
    tick(workers.launcher().progress());
  }
  return std::move(lister).finish();
}

}  // namespace sanrun
