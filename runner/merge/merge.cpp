#include "merge/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "merge/later_verdict.hpp"
#include "merge/merge_outline.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

bool came_to_its_end(const RunResult& run) { return run.end && run.end->signal == 0; }

bool is_rerun(const RunResult& run) { return run.is_repeat && !run.start.rerun_of.empty(); }

// Moves the runs of one split into the merged result.
class SplitMerger {
 public:
  SplitMerger(Results& merged, std::vector<Results>& runs)
      : merged_(&merged), runs_(&runs), first_test_(next_test()) {}

  void add(const Split& split, bool is_whole) {
    for (const std::size_t run : split.shards) add_run(run);
    const std::size_t tests = next_test() - first_test_;
    if (!split.repeats.empty()) index_tests();
    for (const std::size_t run : split.repeats) add_run(run);
    bool has_ended = true;
    for (auto& [number, shard] : shards_) has_ended = settle(shard) && has_ended;
    const RunStarted& start = merged_->runs[split.shards.front()].start;
    if (is_whole && has_ended && tests != start.tests_in_all_shards) {
      add_problem({.problem = {.kind = ProblemSeen::Kind::no_verdict,
                               .title = fmt::format("the shards of {} hold {}, but were cut from {}",
                                                    describe(scope_of(start)), count_of(tests, "test"),
                                                    start.tests_in_all_shards),
                               .remedy = "Give all shards the same build and selection, and run them again."},
                   .times = 1,
                   .run = split.shards.front()});
    }
  }

 private:
  struct ShardState {
    std::size_t last_run = 0;       // that tried any of its tests
    std::size_t last_full_run = 0;  // that was to try all of them
    std::vector<BinaryIndex> binaries;
    std::vector<ProblemResult> problems;
    bool had_tests_left = false;  // when a rerun came
  };
  // From one run's numbers to the merged ones.
  struct Numbering {
    ProcessNumber process_offset = 0;
    std::vector<BinaryIndex> binaries;
    std::vector<BinaryIndex> shared_binaries;  // the split's first of that name, for what belongs to no shard
    std::vector<TestIndex> tests;
  };

  TestIndex next_test() const { return static_cast<TestIndex>(merged_->tests.size()); }

  void index_tests() {
    for (TestIndex test = first_test_; test < next_test(); ++test) {
      const TestResult& result = merged_->tests[test];
      tests_by_id_.emplace(test_id(merged_->binaries[result.binary()].name, result.name()), test);
    }
  }

  void add_run(std::size_t position) {
    Results run = std::move((*runs_)[position]);
    const RunResult& entry = merged_->runs[position];
    const bool is_partial = is_rerun(entry);
    Numbering numbering{.process_offset = entry.processes_before};
    for (const BinaryResult& binary : run.binaries) place_tests(run, binary, position, numbering);
    add_outcomes(run, position, is_partial, numbering);
    for (auto& [number, process] : run.processes) add_process(std::move(process), numbering);
    for (auto& [number, end] : run.process_ends) {
      end.process += numbering.process_offset;
      for (TestIndex& test : end.other_order) test = numbering.tests[test];
      merged_->process_ends.emplace(number + numbering.process_offset, std::move(end));
    }
    for (FindingResult& found : run.findings) add_finding(std::move(found), numbering);
    if (!is_partial) {
      ShardState& shard = shards_[entry.start.shard];
      shard.last_run = shard.last_full_run = position;
      if (came_to_its_end(entry)) outdate_problems(shard, entry.start);
    }
    ShardState& owner = is_partial && !numbering.tests.empty() ? shard_of(numbering.tests.front())
                                                               : shards_[home_shard(entry)];
    for (ProblemResult& result : run.problems) {
      ProblemSeen& problem = result.problem;
      if (problem.binary) problem.binary = numbering.shared_binaries[*problem.binary];
      if (problem.process) *problem.process += numbering.process_offset;
      if (problem.blocked_test) problem.blocked_test = numbering.tests[*problem.blocked_test];
      result.run = position;
      owner.problems.push_back(std::move(result));
    }
  }

  // For what belongs to none of the tests that are there. A rerun is of no one shard.
  std::uint32_t home_shard(const RunResult& run) const {
    return is_rerun(run) ? shards_.begin()->first : run.start.shard;
  }

  ShardState& shard_of(TestIndex test) { return shards_[shard_of_binary_.at(merged_->tests[test].binary())]; }

  // A test that is already there keeps its index.
  void place_tests(const Results& run, const BinaryResult& binary, std::size_t position,
                   Numbering& numbering) {
    const RunResult& entry = merged_->runs[position];
    auto index = static_cast<BinaryIndex>(merged_->binaries.size());
    const TestIndex first = next_test();
    for (TestIndex test = binary.first_test; test < binary.end_test; ++test) {
      const std::string& name = run.tests[test].name();
      const TestIndex placed =
          entry.is_repeat ? tests_by_id_.emplace(test_id(binary.name, name), next_test()).first->second
                          : next_test();
      if (placed == next_test()) merged_->tests.emplace_back(name, index);
      numbering.tests.push_back(placed);
    }
    const auto [shared, is_first] = binaries_by_name_.emplace(binary.name, index);
    if (is_first || !entry.is_repeat || next_test() > first) {
      BinaryResult& added = merged_->binaries.emplace_back(binary);
      added.first_test = first;
      added.end_test = next_test();
      added.run = position;
      shard_of_binary_[index] = home_shard(entry);
      shards_[home_shard(entry)].binaries.push_back(index);
    } else {
      index = binary.first_test < binary.end_test ? merged_->tests[numbering.tests.back()].binary()
                                                  : shared->second;
    }
    numbering.binaries.push_back(index);
    numbering.shared_binaries.push_back(shared->second);
  }

  static Verdict renumbered(Verdict verdict, const Numbering& numbering) {
    if (verdict.drops_memory_of) verdict.drops_memory_of = numbering.tests[*verdict.drops_memory_of];
    for (Clearing& clearing : verdict.cleared) {
      clearing.process += numbering.process_offset;
      if (clearing.test) clearing.test = numbering.tests[*clearing.test];
    }
    return verdict;
  }

  bool has_passed_in_same_company(const Results& run, TestIndex later, const Numbering& numbering) const {
    const TestIndex test = numbering.tests[later];
    const std::vector<Attempt> earlier = merged_->tests[test].attempts();
    const auto red = std::ranges::find_if(earlier, is_red, &Attempt::status);
    if (red == earlier.end()) return false;
    const std::span<const TestIndex> started = merged_->tests_started_in(red->process);
    return std::ranges::any_of(run.tests[later].attempts(), [&](const Attempt& attempt) {
      std::set<TestIndex> company;
      for (const TestIndex other : run.tests_started_in(attempt.process))
        company.insert(numbering.tests[other]);
      return attempt.status == Status::passed &&
             std::all_of(started.begin(), std::ranges::find(started, test),
                         [&](TestIndex other) { return company.contains(other); });
    });
  }

  void add_outcomes(const Results& run, std::size_t position, bool is_partial, const Numbering& numbering) {
    for (TestIndex index = 0; index < run.tests.size(); ++index) {
      const TestResult& later = run.tests[index];
      TestResult& test = merged_->tests[numbering.tests[index]];
      if (is_partial) {
        ShardState& shard = shard_of(numbering.tests[index]);
        shard.last_run = position;
        shard.had_tests_left = shard.had_tests_left || test.status() == Status::not_run;
      }
      const BinaryResult& tried = run.binaries[later.binary()];
      const BinaryResult& first = merged_->binaries[test.binary()];
      const bool may_have_been_flaky = test.verdict().untried_alone && later.status() == Status::passed;
      const LaterRun how{
          .has_same_program = tried.fingerprint == first.fingerprint && tried.arguments == first.arguments,
          .has_same_company = !may_have_been_flaky || has_passed_in_same_company(run, index, numbering)};
      const Verdict verdict = verdict_after(test.verdict(), renumbered(later.verdict(), numbering), how);
      test.add_attempts_of(later, numbering.process_offset, numbering.tests);
      test.decide(verdict);
    }
  }

  void add_process(ProcessStarted process, const Numbering& numbering) {
    process.process += numbering.process_offset;
    if (process.binary < numbering.binaries.size()) process.binary = numbering.binaries[process.binary];
    for (TestIndex& test : process.tests) test = numbering.tests[test];
    const ProcessNumber number = process.process;
    merged_->processes.emplace(number, std::move(process));
  }

  void add_finding(FindingResult found, const Numbering& numbering) {
    const BinaryIndex binary = numbering.shared_binaries[found.binary];
    const auto [position, is_new] =
        merged_->finding_positions.emplace(found.finding.id, merged_->findings.size());
    if (is_new) merged_->findings.push_back({.finding = found.finding, .binary = binary});
    FindingResult& whole = merged_->findings[position->second];
    whole.finding.is_advisory = whole.finding.is_advisory && found.finding.is_advisory;
    whole.found_in.push_back(binary);
    for (const ProcessNumber process : found.loose_in)
      whole.loose_in.push_back(process + numbering.process_offset);
    for (FindingSighted& sighting : found.sightings) {
      sighting.process += numbering.process_offset;
      sighting.binary = numbering.shared_binaries[sighting.binary];
      if (sighting.test) sighting.test = numbering.tests[*sighting.test];
      whole.sightings.push_back(std::move(sighting));
    }
  }

  // The whole shard ran again, and says anew what is still wrong.
  void outdate_problems(ShardState& shard, const RunStarted& start) {
    for (const ProblemResult& result : std::exchange(shard.problems, {})) {
      merged_->warnings.push_back(
          fmt::format("in an earlier run of {}: {}", name_shard(start), result.problem.title));
    }
  }

  // Such as a run that ran out of time. Not so a process whose attempt of a test still counts.
  bool only_kept_tests_from_running(const ProblemSeen& problem) const {
    if (problem.kind != ProblemSeen::Kind::no_verdict) return false;
    if (!problem.process) return !problem.binary;
    const ProcessStarted* const process = merged_->process(*problem.process);
    return process != nullptr && !process->tests.empty() &&
           std::ranges::none_of(process->tests, [&](TestIndex test) {
             return merged_->tests[test].process() == process->process;
           });
  }

  // Such as a run that was stopped during the listing.
  bool has_been_listed_since(const ProblemResult& result) const {
    if (result.problem.kind != ProblemSeen::Kind::no_verdict || !result.problem.binary) return false;
    const auto has_tests = [&](bool in_later_run) {
      return std::ranges::any_of(shard_of_binary_, [&](const auto& placed) {
        const BinaryResult& binary = merged_->binaries[placed.first];
        return binary.name == merged_->binaries[*result.problem.binary].name &&
               binary.first_test < binary.end_test &&
               (binary.run != result.run && is_rerun(merged_->runs[binary.run])) == in_later_run;
      });
    };
    return has_tests(true) && !has_tests(false);
  }

  bool has_tests_left(const ShardState& shard) const {
    return std::ranges::any_of(shard.binaries, [&](BinaryIndex index) {
      const BinaryResult& binary = merged_->binaries[index];
      return std::any_of(merged_->tests.begin() + binary.first_test, merged_->tests.begin() + binary.end_test,
                         [](const TestResult& test) { return test.status() == Status::not_run; });
    });
  }

  // Returns whether the shard came to its end.
  bool settle(ShardState& shard) {
    const bool is_finished = !has_tests_left(shard);
    for (ProblemResult& result : shard.problems) {
      const bool is_mended = shard.had_tests_left && is_finished && result.run != shard.last_run &&
                             only_kept_tests_from_running(result.problem);
      if (!is_mended && !has_been_listed_since(result)) add_problem(std::move(result));
    }
    const bool blames_rerun = came_to_its_end(merged_->runs[shard.last_full_run]) || is_finished;
    const RunResult& run = merged_->runs[blames_rerun ? shard.last_run : shard.last_full_run];
    if (came_to_its_end(run)) return true;
    const std::string name = (blames_rerun && shard.last_run != shard.last_full_run ? "a rerun of " : "") +
                             name_shard(merged_->runs[shard.last_full_run].start);
    add_problem(
        {.problem = {.kind = ProblemSeen::Kind::no_verdict,
                     .title = run.end ? fmt::format("{} was stopped by signal {}", name, run.end->signal)
                                      : name + " was cut off before its end",
                     .remedy = "Run it again, and merge again with the new folder."},
         .times = 1,
         .run = shard.last_full_run});
    return false;
  }

  void add_problem(ProblemResult result) {
    const auto [position, is_new] = problem_positions_.emplace(
        std::pair(result.problem.binary, result.problem.title), merged_->problems.size());
    if (is_new) {
      merged_->problems.push_back(std::move(result));
      return;
    }
    ProblemResult& known = merged_->problems[position->second];
    known.times += result.times;
    if (result.problem.kind == ProblemSeen::Kind::failure) known.problem.kind = result.problem.kind;
  }

  Results* merged_;
  std::vector<Results>* runs_;
  TestIndex first_test_;
  std::map<std::uint32_t, ShardState> shards_;
  std::map<BinaryIndex, std::uint32_t> shard_of_binary_;
  std::map<std::string, BinaryIndex> binaries_by_name_;
  std::unordered_map<std::string, TestIndex> tests_by_id_;  // only if there are repeats
  std::map<std::pair<std::optional<BinaryIndex>, std::string>, std::size_t> problem_positions_;
};

}  // namespace

Results merge_runs(const MergeStarted& merge, std::vector<Results> runs) {
  const std::vector<Split> splits = splits_of(runs);
  Results merged = outline_of_merge(merge, runs, splits);
  ProcessNumber highest = 0;
  std::size_t tests = 0;
  for (std::size_t position = 0; position < runs.size(); ++position) {
    const Results& run = runs[position];
    merged.runs[position].processes_before = highest;
    if (!run.processes.empty()) highest += run.processes.rbegin()->first;
    tests += run.tests.size();
  }
  merged.tests.reserve(tests);
  std::vector<bool> is_whole;
  for (const Split& split : splits) {
    const std::optional<ProblemSeen> fault = fault_of(split, splits, runs);
    if (fault) merged.problems.push_back({.problem = *fault, .times = 1, .run = split.shards.front()});
    is_whole.push_back(!fault);
  }
  for (std::size_t split = 0; split < splits.size(); ++split) {
    SplitMerger(merged, runs).add(splits[split], is_whole[split]);
  }
  make_ids_unique(merged);
  return merged;
}

}  // namespace sanrun
