// Without the probe, tells another rank's events from those of a test's child that was given the same flags.
// A rank was asked for the same tests, so it begins with the same one. A death test's child tells of none.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "frameworks/adapter.hpp"

namespace sanrun {

class RankWatch {
 public:
  // True if that shows another rank.
  bool note_test_of_first_stream(const std::string& name);
  void read_later_stream(std::size_t connection, std::string_view bytes, const Adapter& adapter);
  bool has_seen_another_rank() const { return first_test_ && first_tests_of_others_.contains(*first_test_); }

 private:
  std::optional<std::string> first_test_;
  std::map<std::size_t, std::unique_ptr<EventReader>> readers_;  // null once it has given a test
  std::set<std::string> first_tests_of_others_;
};

}  // namespace sanrun
