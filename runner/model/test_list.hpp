// One binary's tests in this shard, by their index in the run.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/test.hpp"

namespace sanrun {

class TestList {
 public:
  TestList() = default;
  TestList(std::vector<TestCase> tests, TestIndex first) : tests_(std::move(tests)), first_(first) {}
  TestList(const TestList& other)
      : TestList(other.tests_, other.first_) {}  // the index points into its tests
  TestList(TestList&&) = default;
  TestList& operator=(const TestList&) = delete;
  TestList& operator=(TestList&&) = default;
  ~TestList() = default;

  const std::vector<TestCase>& all() const { return tests_; }
  TestIndex first() const { return first_; }
  TestIndex end() const { return first_ + static_cast<TestIndex>(tests_.size()); }
  const TestCase& operator[](TestIndex test) const { return tests_.at(test - first_); }

  // The index is built at first need, which a binary that runs its tests as listed never has.
  std::optional<TestIndex> find(std::string_view name) const {
    if (by_name_.empty()) {
      for (TestIndex test = first_; test < end(); ++test) by_name_.emplace((*this)[test].name, test);
    }
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::vector<TestCase> tests_;
  TestIndex first_ = 0;
  mutable std::unordered_map<std::string_view, TestIndex> by_name_;
};

}  // namespace sanrun
