// The listed tests of a framework that lets tests share a name, and selects them only by loose patterns.
// Each gets a name of its own here: "twin", "twin #2".
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/test.hpp"

namespace sanrun {

// Catch2 and doctest write a byte that XML cannot hold as "\xE9". A name may also hold those four letters.
std::string with_bytes_restored(std::string_view name);

class Catalog {
 public:
  // A test's place among those that its pattern selects, from 0.
  struct Rank {
    std::size_t index = 0;
    std::size_t count = 0;
  };

  Catalog() = default;
  // `tests` have the framework's names, and get their own.
  Catalog(std::vector<TestCase>& tests, bool runs_disabled_tests);

  const std::string& framework_name(std::string_view name) const { return listed(name).name; }
  // Nothing if the pattern selects only that test.
  std::optional<Rank> rank_of(std::string_view name,
                              const std::function<bool(std::string_view)>& is_selected) const;

  // These frameworks compare each pattern with each test, so many names are better given by their beginnings.
  struct Cover {
    std::vector<std::string> prefixes;    // in lower case; no other listed test begins with one
    std::vector<std::string_view> names;  // the rest
  };
  Cover cover(const std::vector<std::string_view>& names) const;

  // What a log says of a test: the framework's name, and where it is defined.
  static std::string key_of(const TestCase& test);
  std::string key_for(std::string_view name) const { return key_of(listed(name)); }
  // Tests with one key start in their order. Empty for a test that was not listed.
  std::string name_of(const std::string& key, std::size_t earlier_starts) const;

 private:
  const TestCase& listed(std::string_view name) const { return runnable_[indices_.at(std::string(name))]; }

  std::vector<TestCase> runnable_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::unordered_map<std::string, std::vector<std::string>> names_by_key_;
};

}  // namespace sanrun
