#include "audit/process_orders.hpp"

#include <algorithm>

namespace sanrun {

const ProcessOrders::Order& ProcessOrders::order_of(ProcessNumber number) {
  const auto [known, is_new] = orders_.try_emplace(number);
  Order& order = known->second;
  if (!is_new) return order;
  for (const TestIndex test : run_->tests_started_in(number)) {
    order.places.emplace(test, Order::Place{order.places.size(), order.greens.size()});
    if (!is_red(run_->tests[test].status())) order.greens.push_back(test);
  }
  return order;
}

bool ProcessOrders::ran_before(ProcessNumber process, TestIndex earlier, TestIndex test) {
  const auto& places = order_of(process).places;
  return places.contains(earlier) && places.contains(test) &&
         places.at(earlier).position < places.at(test).position;
}

bool ProcessOrders::follows_same_green_tests(TestIndex test, ProcessNumber one, ProcessNumber other) {
  const Order& first = order_of(one);
  const Order& second = order_of(other);
  if (!first.places.contains(test) || !second.places.contains(test)) return false;
  const auto [common, is_new] = greens_in_common_.try_emplace({one, other});
  if (is_new)
    common->second = static_cast<std::size_t>(std::ranges::mismatch(first.greens, second.greens).in1 -
                                              first.greens.begin());
  const std::size_t greens = first.places.at(test).greens_before;
  return greens == second.places.at(test).greens_before && greens <= common->second;
}

}  // namespace sanrun
