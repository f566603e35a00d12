#include "frameworks/catalog.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "text/strings.hpp"

namespace sanrun {

Catalog::Catalog(std::vector<TestCase>& tests, bool runs_disabled_tests) {
  std::unordered_set<std::string> taken;
  for (const TestCase& test : tests) taken.emplace(trim(test.name));
  std::unordered_map<std::string, std::size_t> uses;
  for (TestCase& test : tests) {
    const TestCase as_listed = test;
    const std::string plain(trim(test.name).empty() ? "(unnamed)" : trim(test.name));
    test.name = plain;
    if (++uses[plain] > 1) {
      --uses[plain];
      while (!taken.insert(test.name = fmt::format("{} #{}", plain, ++uses[plain])).second) {
      }
    }
    if (test.disabled && !runs_disabled_tests) continue;
    indices_[test.name] = runnable_.size();
    names_by_key_[key_of(as_listed)].push_back(test.name);
    runnable_.push_back(as_listed);
  }
}

std::optional<Catalog::Rank> Catalog::rank_of(
    std::string_view name, const std::function<bool(std::string_view)>& is_selected) const {
  const TestCase* const own = &listed(name);
  Rank rank;
  for (const TestCase& test : runnable_) {
    if (&test == own) rank.index = rank.count;
    if (is_selected(test.name)) ++rank.count;
  }
  return rank.count > 1 ? std::optional(rank) : std::nullopt;
}

std::string Catalog::key_of(const TestCase& test) {
  return fmt::format("{}\n{}:{}", trim(test.name), test.file, test.line);
}

std::string Catalog::name_of(const std::string& key, std::size_t earlier_starts) const {
  const auto names = names_by_key_.find(key);
  return names == names_by_key_.end() ? "" : names->second[earlier_starts % names->second.size()];
}

}  // namespace sanrun
