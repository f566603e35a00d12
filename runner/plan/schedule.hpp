// What runs next, so that few processes start and workers end together. Tests go out as one batch a worker.
// Where a process cannot hand tests over to an idle worker, they go out in waves: each takes half of what is
// left while that is worth many start-ups.
#pragma once

#include <cstddef>
#include <deque>
#include <limits>
#include <optional>
#include <vector>

#include "model/batch.hpp"
#include "model/test_list.hpp"
#include "plan/budget.hpp"

namespace sanrun {

class Schedule {
 public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  struct Work {
    std::vector<TestIndex> tests;
    double startup_seconds = 0;
    std::size_t largest_batch = unlimited;
    bool is_checked_only_at_exit = false;  // a crash then loses the whole batch, so batches are short
    bool keeps_together = false;
    bool can_hand_over = false;
    double cost = 0;                          // a higher one starts sooner
    double earlier_seconds_a_test = 0;        // if that is known
    const TestList* dealt_by_name = nullptr;  // if a large batch should hold alphabetical neighbours
  };

  Schedule(std::size_t jobs, bool isolates_tests) : jobs_(jobs), isolates_tests_(isolates_tests) {}

  // For the waves from now on.
  void expect_jobs(std::size_t jobs) { jobs_ = jobs; }
  // Binaries are numbered in the order of these calls.
  void add_binary(Work work);
  // For a binary that was added without them.
  void add_tests(BinaryIndex binary, std::vector<TestIndex> tests) {
    binaries_[binary].tests = std::move(tests);
  }
  void limit_batches(BinaryIndex binary, std::size_t largest_batch);
  // Goes before the waves.
  void add(Batch batch);
  // The same, but after those that were added before.
  void append(Batch batch);
  // Goes after the waves, so that tests which repeat for ever keep no others waiting.
  void defer(Batch batch);
  // Takes back all of a binary's tests that have not gone out.
  std::vector<TestIndex> withdraw(BinaryIndex binary);

  std::optional<Batch> next(std::size_t idle_workers);
  void finished(BinaryIndex binary, std::size_t tests_run, double startup_seconds, double test_seconds);

  struct Handover {
    std::size_t tests = 0;  // from the end of the batch
    std::size_t workers = 0;
    double seconds_saved = 0;
  };
  // What a running batch should give to idle workers; no tests if that is not worth their start-ups.
  Handover handover_from(const Batch& batch, const Pace& pace, std::size_t idle_workers) const;
  // Then it should hand over all the rest and end, so that a crash or a kill leaves few passes to witness.
  bool has_run_long_enough(const Batch& batch, const Pace& pace) const;
  void add_handed_over(const Batch& from, const std::vector<TestIndex>& tests, std::size_t workers);

  Costs costs_of(BinaryIndex binary) const;
  // Nothing of the binary is running or waiting.
  bool is_quiet(BinaryIndex binary) const;

 private:
  struct Binary : Work {
    std::size_t open_batches = 0;
    std::size_t tests_measured = 0;
    double seconds_measured = 0;
    double shortest_startup_seconds = std::numeric_limits<double>::infinity();
    double all_seconds = 0;

    double seconds_for(std::size_t test_count) const;
    std::size_t batch_limit() const;
  };

  bool may_hand_over(const Batch& batch, const Pace& pace) const;
  void plan_wave();
  void cut_wave(BinaryIndex index, std::size_t pieces);
  void share_out(std::size_t idle_workers);
  void enqueue(const Batch& pattern, std::vector<TestIndex> tests);

  std::size_t jobs_;
  bool isolates_tests_;
  std::vector<Binary> binaries_;
  std::deque<Batch> ready_;
  std::deque<Batch> deferred_;
};

}  // namespace sanrun
