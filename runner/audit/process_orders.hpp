// Which tests ran before which in a run's processes, as the journal tells it.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

class ProcessOrders {
 public:
  // `run` must outlive this.
  explicit ProcessOrders(const Results& run) : run_(&run) {}

  bool ran_before(ProcessNumber process, TestIndex earlier, TestIndex test);
  // False unless both processes ran the test, and have ended. Green is any test that is not red in the end.
  bool follows_same_green_tests(TestIndex test, ProcessNumber one, ProcessNumber other);

 private:
  struct Order {
    struct Place {
      std::size_t position = 0;
      std::size_t greens_before = 0;
    };
    std::unordered_map<TestIndex, Place> places;
    std::vector<TestIndex> greens;
  };

  const Order& order_of(ProcessNumber number);

  const Results* run_;
  std::map<ProcessNumber, Order> orders_;
  std::map<std::pair<ProcessNumber, ProcessNumber>, std::size_t> greens_in_common_;  // from the start
};

}  // namespace sanrun
