// A test that was red in a batch, and the rules by which further runs clear or confirm it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/outcome.hpp"
#include "verdict/policy.hpp"

namespace sanrun {

// The tests of one process, in order.
struct History {
  struct Entry {
    TestIndex test;
    bool is_red;
    bool ended_process;
  };
  std::vector<Entry> entries;
};

// Where in its process a test ran.
struct Position {
  std::size_t index = 0;
  bool is_last = false;
  bool follows_green = false;
  std::optional<TestIndex> followed;  // the first red test before it
  // Failed tests that have the same depth in different processes can be rechecked together.
  std::size_t depth = 0;
  bool follows_only_strangers = false;  // no red test before it has leaked, or was in its first process
  bool leak_was_taken = false;  // an earlier test there showed the same leak, as a cold path does once

  bool is_first() const { return index == 0; }
};

// Red for another reason than a leak.
bool fails_itself(const TestRun& run);

class Suspect {
 public:
  enum class Step : std::uint8_t {
    recheck,     // with others of its kind
    tell_apart,  // red again, but once more after a red test
    alone,
    own_report,  // alone, to see whether a report is its own; that decides a verdict, so it is free
    replay,
    retry,
    done,
  };

  Suspect(const TestRun& run, const Position& position, std::shared_ptr<const History> origin,
          const Policy& policy);

  // A second first-pass run of the test was red too.
  void add_findings(const TestRun& run);
  void rerun_gave(const TestRun& run, const Position& position);
  // Its turn came, but the process told nothing about it.
  void rerun_missed();
  // The process showed a report that any of its tests may have caused.
  void rerun_was_ambiguous();
  // No launch is left for the next step.
  void give_up();

  Step step() const { return step_; }
  const Verdict& verdict() const { return verdict_; }
  const History& origin() const { return *origin_; }
  const Position& position() const { return position_; }
  // Leaks of its memory for which it is no longer blamed.
  const std::vector<std::string>& orphaned_leaks() const { return orphaned_leaks_; }

  bool only_leaked() const { return !failed_itself_; }
  bool ends_its_process() const {
    return verdict_.status == Status::crashed || verdict_.status == Status::timeout;
  }
  // The next step can still turn it green.
  bool may_be_cleared() const;
  // It was red twice, after different red tests. Only if each of those poisons it is it a victim.
  bool has_no_common_cause() const { return has_no_common_cause_; }
  bool is_independent() const { return is_independent_; }
  // The file and line of its first failed assertion; empty if it has none.
  const std::string& failed_at() const { return failed_at_; }
  bool has_been_rerun() const { return red_reruns_ + missed_reruns_ > 0; }

 private:
  void take_findings(const TestRun& run);
  void red_again(const TestRun& run, const Position& position);
  void leaked_again(const TestRun& run, const Position& position);
  void leak_is_gone(const TestRun& run, const Position& position);
  void passed_again(const TestRun& run, const Position& position);
  void confirm_independent();
  void blame_order();
  void turn_green(std::string reason);
  void excuse();

  const Policy* policy_;
  std::shared_ptr<const History> origin_;
  Position position_;
  Verdict verdict_;
  std::string failed_at_;
  Step step_ = Step::recheck;
  Status green_status_ = Status::passed;
  std::vector<std::string> orphaned_leaks_;
  bool failed_itself_ = false;
  bool has_error_report_ = false;  // a finding other than a leak, which nothing clears
  bool may_be_skip_ = false;
  bool is_independent_ = false;  // seen red with no red test before it
  bool has_no_common_cause_ = false;
  std::size_t red_reruns_ = 0;
  std::size_t missed_reruns_ = 0;
};

}  // namespace sanrun
