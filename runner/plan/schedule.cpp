#include "plan/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr double assumed_test_seconds = 0.01;
// A further wave costs each worker a start-up, which may be a twentieth of its work at most.
constexpr double startups_worth_a_wave = 20;
constexpr double seconds_worth_a_wave = 10;
constexpr double least_seconds_saved = 0.5;
constexpr double longest_process_startups = 300;
constexpr double shortest_limit_for_a_process = 60;
constexpr double longest_unchecked_seconds = 60;
constexpr double longest_unchecked_startups = 10;
constexpr std::size_t largest_unmeasured_unchecked_batch = 1000;

// Dealt like cards, because neighbours in a list tend to take as long as each other.
std::vector<std::vector<TestIndex>> deal(const std::vector<TestIndex>& tests, std::size_t hands) {
  std::vector<std::vector<TestIndex>> dealt(hands);
  for (std::size_t index = 0; index < tests.size(); ++index) dealt[index % hands].push_back(tests[index]);
  return dealt;
}

// The same with a few blocks of names for each hand, in the place of single tests.
std::vector<std::vector<TestIndex>> deal(const std::vector<TestIndex>& tests, std::size_t hands,
                                         const TestList* by_name) {
  constexpr std::size_t most_single_cards = 100;
  constexpr std::size_t blocks_a_hand = 4;
  if (by_name == nullptr || tests.size() <= most_single_cards * hands) return deal(tests, hands);
  std::vector<std::pair<std::string, TestIndex>> sorted;
  sorted.reserve(tests.size());
  for (const TestIndex test : tests) sorted.emplace_back(lower_case((*by_name)[test].name), test);
  std::ranges::sort(sorted);
  std::vector<std::vector<TestIndex>> dealt(hands);
  for (std::size_t index = 0; index < sorted.size(); ++index)
    dealt[index * hands * blocks_a_hand / sorted.size() % hands].push_back(sorted[index].second);
  for (std::vector<TestIndex>& hand : dealt) std::ranges::sort(hand);
  return dealt;
}

}  // namespace

double Schedule::Binary::seconds_for(std::size_t test_count) const {
  const double assumed = earlier_seconds_a_test > 0 ? earlier_seconds_a_test : assumed_test_seconds;
  const double mean = tests_measured == 0 ? assumed : seconds_measured / static_cast<double>(tests_measured);
  return std::max(mean, 1e-6) * static_cast<double>(test_count);
}

std::size_t Schedule::Binary::batch_limit() const {
  if (!is_checked_only_at_exit || keeps_together) return largest_batch;
  if (tests_measured == 0) return std::min(largest_batch, largest_unmeasured_unchecked_batch);
  const double seconds = std::max(longest_unchecked_seconds, longest_unchecked_startups * startup_seconds);
  return std::clamp<std::size_t>(static_cast<std::size_t>(seconds / seconds_for(1)), 1, largest_batch);
}

void Schedule::add_binary(Work work) {
  if (isolates_tests_) work.largest_batch = 1;
  binaries_.push_back({std::move(work)});
}

void Schedule::limit_batches(BinaryIndex binary, std::size_t largest_batch) {
  binaries_[binary].largest_batch = std::min(binaries_[binary].largest_batch, largest_batch);
  for (Batch& batch : std::exchange(ready_, {})) {
    --binaries_[batch.binary].open_batches;
    std::vector<TestIndex> tests = std::exchange(batch.tests, {});
    enqueue(batch, std::move(tests));
  }
}

void Schedule::add(Batch batch) {
  const std::size_t waiting = ready_.size();
  std::vector<TestIndex> tests = std::exchange(batch.tests, {});
  enqueue(batch, std::move(tests));
  for (std::size_t added = ready_.size() - waiting; added > 0; --added) {
    ready_.push_front(std::move(ready_.back()));
    ready_.pop_back();
  }
}

void Schedule::append(Batch batch) {
  std::vector<TestIndex> tests = std::exchange(batch.tests, {});
  enqueue(batch, std::move(tests));
}

void Schedule::defer(Batch batch) {
  ++binaries_[batch.binary].open_batches;
  deferred_.push_back(std::move(batch));
}

void Schedule::enqueue(const Batch& pattern, std::vector<TestIndex> tests) {
  Binary& binary = binaries_[pattern.binary];
  const bool is_free = pattern.purpose == Purpose::batch && !pattern.is_given;
  const std::size_t limit = is_free ? binary.batch_limit() : binary.largest_batch;
  for (auto first = tests.begin(); first != tests.end();) {
    const auto last = first + static_cast<std::ptrdiff_t>(std::min<std::size_t>(limit, tests.end() - first));
    ready_.push_back(pattern);
    ready_.back().tests.assign(first, last);
    ++binary.open_batches;
    first = last;
  }
}

std::vector<TestIndex> Schedule::withdraw(BinaryIndex binary) {
  std::vector<TestIndex> tests = std::exchange(binaries_[binary].tests, {});
  const auto is_withdrawn = [&](const Batch& batch) { return batch.binary == binary; };
  for (const Batch& batch : ready_) {
    if (is_withdrawn(batch) && batch.purpose == Purpose::batch) {
      tests.insert(tests.end(), batch.tests.begin(), batch.tests.end());
    }
  }
  binaries_[binary].open_batches -=
      std::erase_if(ready_, is_withdrawn) + std::erase_if(deferred_, is_withdrawn);
  return tests;
}

void Schedule::plan_wave() {
  std::vector<std::pair<double, BinaryIndex>> work;
  double total = 0;
  for (BinaryIndex index = 0; index < binaries_.size(); ++index) {
    if (binaries_[index].tests.empty()) continue;
    work.emplace_back(binaries_[index].seconds_for(binaries_[index].tests.size()), index);
    total += work.back().first;
  }
  // One worker gains nothing from starting with the longest, and tests may count on the given order.
  std::ranges::sort(work, {}, [&](const auto& entry) {
    return std::tuple(-binaries_[entry.second].cost, jobs_ > 1 ? -entry.first : 0, entry.second);
  });
  for (const auto& [seconds, index] : work) {
    const auto share =
        static_cast<std::size_t>(std::ceil((seconds / total * static_cast<double>(jobs_)) - 1e-9));
    cut_wave(index, binaries_[index].keeps_together ? 1 : std::max<std::size_t>(share, 1));
  }
}

void Schedule::cut_wave(BinaryIndex index, std::size_t pieces) {
  Binary& binary = binaries_[index];
  const double piece_seconds = binary.seconds_for(binary.tests.size()) / static_cast<double>(pieces);
  const double worth_a_wave = std::max(startups_worth_a_wave * binary.startup_seconds,
                                       binary.tests_measured == 0 ? 1 : seconds_worth_a_wave);
  const bool can_balance = jobs_ > 1 && !binary.keeps_together && !isolates_tests_;
  const bool takes_half =
      can_balance && !binary.can_hand_over && piece_seconds > worth_a_wave && binary.tests.size() > pieces;

  auto hands = deal(binary.tests, takes_half ? 2 * pieces : pieces, binary.dealt_by_name);
  binary.tests.clear();
  for (std::size_t hand = 0; hand < hands.size(); ++hand) {
    if (hand < pieces) {
      enqueue({.binary = index}, std::move(hands[hand]));
    } else {
      binary.tests.insert(binary.tests.end(), hands[hand].begin(), hands[hand].end());
    }
  }
  std::ranges::sort(binary.tests);
}

// The last batch that waits, say what a crash left over, is spread over the workers that have nothing to do.
void Schedule::share_out(std::size_t idle_workers) {
  const Batch& last = ready_.front();
  Binary& binary = binaries_[last.binary];
  const bool others_wait =
      std::ranges::any_of(binaries_, [](const Binary& other) { return !other.tests.empty(); });
  if (others_wait || last.purpose != Purpose::batch || last.is_given || binary.keeps_together ||
      binary.seconds_for(last.tests.size()) < std::max(2 * binary.startup_seconds, 1.0)) {
    return;
  }
  Batch pattern = std::move(ready_.front());
  ready_.clear();
  --binary.open_batches;
  for (auto& hand : deal(std::exchange(pattern.tests, {}), idle_workers, binary.dealt_by_name))
    enqueue(pattern, std::move(hand));
}

bool Schedule::may_hand_over(const Batch& batch, const Pace& pace) const {
  const Binary& binary = binaries_[batch.binary];
  return binary.can_hand_over && !binary.keeps_together && batch.purpose == Purpose::batch &&
         !batch.is_given && pace.tests_started > 0 && pace.tests_started < batch.tests.size() &&
         pace.test_seconds > 0;
}

bool Schedule::has_run_long_enough(const Batch& batch, const Pace& pace) const {
  return jobs_ > 1 && may_hand_over(batch, pace) &&
         pace.test_seconds >
             std::max(longest_process_startups * pace.startup_seconds, shortest_limit_for_a_process);
}

Schedule::Handover Schedule::handover_from(const Batch& batch, const Pace& pace,
                                           std::size_t idle_workers) const {
  if (!may_hand_over(batch, pace)) return {};
  const Binary& binary = binaries_[batch.binary];
  const std::size_t unstarted = batch.tests.size() - pace.tests_started;
  // One slow test says little of the next ones, so it is averaged with all that are known.
  const double seconds_a_test =
      std::max((pace.test_seconds - pace.seconds_in_test) / static_cast<double>(pace.tests_started),
               (binary.seconds_measured + pace.test_seconds) /
                   static_cast<double>(binary.tests_measured + pace.tests_started));
  // The running test may take as long again, and the process gets on while the others start.
  const double shared =
      static_cast<double>(unstarted) +
      ((std::max(pace.seconds_in_test, seconds_a_test) - pace.startup_seconds) / seconds_a_test);
  const double least_saved = std::max(least_seconds_saved, pace.startup_seconds / 2);
  const double parts_worth_a_start_up =
      std::min(shared, 2 * static_cast<double>(unstarted)) * seconds_a_test / least_saved;
  const double most_parts = std::floor(std::min(shared, parts_worth_a_start_up) + 0.5);
  if (most_parts < 2) return {};
  const std::size_t workers = std::min({idle_workers, unstarted, static_cast<std::size_t>(most_parts) - 1});
  const double given = shared * static_cast<double>(workers) / static_cast<double>(workers + 1);
  const std::size_t tests = std::clamp(static_cast<std::size_t>(std::lround(given)), workers, unstarted);
  return {tests, workers, static_cast<double>(tests) * seconds_a_test};
}

void Schedule::add_handed_over(const Batch& from, const std::vector<TestIndex>& tests, std::size_t workers) {
  for (auto& hand : deal(tests, workers)) enqueue({.binary = from.binary}, std::move(hand));
}

std::optional<Batch> Schedule::next(std::size_t idle_workers) {
  if (ready_.empty()) plan_wave();
  if (ready_.empty()) ready_.swap(deferred_);
  if (ready_.empty()) return std::nullopt;
  if (ready_.size() == 1 && idle_workers > 1) share_out(idle_workers);
  Batch batch = std::move(ready_.front());
  ready_.pop_front();
  return batch;
}

void Schedule::finished(BinaryIndex binary, std::size_t tests_run, double startup_seconds,
                        double test_seconds) {
  Binary& measured = binaries_[binary];
  --measured.open_batches;
  if (tests_run == 0) return;
  measured.startup_seconds = startup_seconds;
  measured.shortest_startup_seconds = std::min(measured.shortest_startup_seconds, startup_seconds);
  measured.all_seconds += startup_seconds + test_seconds;
  measured.tests_measured += tests_run;
  measured.seconds_measured += test_seconds;
}

Costs Schedule::costs_of(BinaryIndex binary) const {
  const Binary& measured = binaries_[binary];
  return {measured.shortest_startup_seconds, measured.seconds_for(1), measured.all_seconds};
}

bool Schedule::is_quiet(BinaryIndex binary) const {
  return binaries_[binary].open_batches == 0 && binaries_[binary].tests.empty();
}

}  // namespace sanrun
