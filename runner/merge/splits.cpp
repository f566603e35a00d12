#include "merge/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "text/strings.hpp"

namespace sanrun {
namespace {

using SplitKey =
    std::tuple<std::string, std::string, std::string, std::string, std::uint32_t, std::string, std::string>;

// A rerun without its origin stands alone.
SplitKey split_key(const RunStarted& run) {
  return {run.arch,
          run.suite,
          run.category,
          run.list_digest,
          run.shard_count,
          run.split_digest,
          run.rerun_of.empty() ? "" : run.run_id};
}

// The run that a chain of reruns began with, or the last link that is there.
const RunStarted& origin_of(const RunStarted& run, const std::map<std::string, const RunStarted*>& by_id) {
  const RunStarted* origin = &run;
  for (std::size_t links = 0; !origin->rerun_of.empty() && links < by_id.size(); ++links) {
    const auto found = by_id.find(origin->rerun_of);
    if (found == by_id.end() || found->second->arch != run.arch) break;
    origin = found->second;
  }
  return *origin;
}

// "shard 2/4", "shards 1-3, 7 of 8".
std::string name_shards(const std::vector<std::uint32_t>& ascending, std::uint32_t count) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0; first < ascending.size();) {
    std::size_t last = first;
    while (last + 1 < ascending.size() && ascending[last + 1] == ascending[last] + 1) ++last;
    ranges.push_back(last == first ? std::to_string(ascending[first])
                                   : fmt::format("{}-{}", ascending[first], ascending[last]));
    first = last + 1;
  }
  if (ascending.size() == 1) return fmt::format("shard {}/{}", ranges.front(), count);
  return fmt::format("shards {} of {}", join(ranges, ", "), count);
}

std::string of_scope(const RunStarted& run) {
  return (run.suite.empty() ? "" : " of suite " + run.suite) + (run.arch.empty() ? "" : " on " + run.arch);
}

std::vector<std::uint32_t> shards_in(const Split& split, const std::vector<Results>& runs) {
  std::vector<std::uint32_t> shards;
  shards.reserve(split.shards.size());
  for (const std::size_t run : split.shards) shards.push_back(runs[run].run.shard);
  return shards;
}

ProblemSeen merge_fault(std::string title, std::string remedy) {
  return {.kind = ProblemSeen::Kind::no_verdict, .title = std::move(title), .remedy = std::move(remedy)};
}

bool claim_the_same_tests(const Results& left, const Results& right) {
  const RunStarted& run = left.run;
  if (std::tie(run.arch, run.suite, run.category) !=
          std::tie(right.run.arch, right.run.suite, right.run.category) ||
      !run.rerun_of.empty()) {
    return false;
  }
  std::set<std::string_view> names;
  for (const BinaryResult& binary : left.binaries) names.insert(binary.name);
  return std::ranges::any_of(right.binaries,
                             [&](const BinaryResult& binary) { return names.contains(binary.name); });
}

ProblemSeen mismatch_of(const Split& split, const Split& other, const std::vector<Results>& runs) {
  const RunStarted& run = runs[split.shards.front()].run;
  const RunStarted& first = runs[other.shards.front()].run;
  const std::string both = fmt::format("{} and {}{}", name_shards(shards_in(other, runs), first.shard_count),
                                       name_shards(shards_in(split, runs), run.shard_count), of_scope(run));
  const std::string or_leave_out = ", or leave out the folders that do not belong.";
  if (run.list_digest != first.list_digest) {
    return merge_fault(fmt::format("{} were cut from different lists of tests, of {} and {}", both,
                                   first.tests_in_all_shards, run.tests_in_all_shards),
                       "Give all shards the same build and selection" + or_leave_out);
  }
  if (run.shard_count != first.shard_count) {
    return merge_fault(both + " have different shard counts",
                       "Give all shards the same count" + or_leave_out);
  }
  return merge_fault(both + " were cut with different timings",
                     "Give all shards the same --timings" + or_leave_out);
}

}  // namespace

std::vector<Split> splits_of(const std::vector<Results>& runs) {
  std::map<std::string, const RunStarted*> by_id;
  for (const Results& results : runs) by_id.emplace(results.run.run_id, &results.run);
  std::vector<std::size_t> by_time(runs.size());
  std::iota(by_time.begin(), by_time.end(), 0);
  std::ranges::sort(by_time, {}, [&](std::size_t run) {
    return std::tuple(runs[run].run.unix_time, std::string_view(runs[run].run.run_id), run);
  });

  std::map<SplitKey, Split> by_key;
  std::set<std::pair<const Split*, std::uint32_t>> seen;
  for (const std::size_t position : by_time) {
    const RunStarted& run = runs[position].run;
    const RunStarted& origin = origin_of(run, by_id);
    Split& split = by_key[split_key(origin)];
    const bool is_first = &origin == &run && seen.emplace(&split, run.shard).second;
    (is_first ? split.shards : split.repeats).push_back(position);
  }
  std::vector<Split> splits;
  for (auto& [key, split] : by_key) {
    if (split.shards.empty()) std::swap(split.shards, split.repeats);  // reruns of each other
    std::ranges::sort(split.shards, {}, [&](std::size_t run) { return runs[run].run.shard; });
    splits.push_back(std::move(split));
  }
  return splits;
}

std::string name_shard(const RunStarted& run) {
  return name_shards({run.shard}, run.shard_count) + of_scope(run);
}

std::optional<ProblemSeen> fault_of(const Split& split, const std::vector<Split>& all,
                                    const std::vector<Results>& runs) {
  const Results& first = runs[split.shards.front()];
  const RunStarted& run = first.run;
  if (!run.rerun_of.empty()) {
    return merge_fault(fmt::format("a rerun{} came from run {}, which is missing or ran on another GPU",
                                   of_scope(run), run.rerun_of),
                       "Merge it with the folder that it came from.");
  }
  for (const Split& other : all) {
    if (&other == &split) break;
    if (claim_the_same_tests(runs[other.shards.front()], first)) return mismatch_of(split, other, runs);
  }
  const std::vector<std::uint32_t> present = shards_in(split, runs);
  std::vector<std::uint32_t> missing;
  // A damaged count must not take all memory.
  constexpr std::uint32_t most_named = 1'000'000;
  for (std::uint32_t shard = 1; shard <= std::min(run.shard_count, most_named); ++shard) {
    if (!std::ranges::binary_search(present, shard)) missing.push_back(shard);
  }
  if (missing.empty()) return std::nullopt;
  return merge_fault(fmt::format("{}{} {} missing", name_shards(missing, run.shard_count), of_scope(run),
                                 missing.size() == 1 ? "is" : "are"),
                     "Run what is missing, and merge again with its folder.");
}

}  // namespace sanrun
