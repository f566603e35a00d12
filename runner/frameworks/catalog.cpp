#include "frameworks/catalog.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "text/strings.hpp"

namespace sanrun {

std::string with_bytes_restored(std::string_view name) {
  std::string restored;
  while (!name.empty()) {
    const auto byte = name.starts_with("\\x") && name.size() >= 4
                          ? parse_integer<unsigned char>(name.substr(2, 2), 16).value_or(0)
                          : 0;
    const bool is_escape = byte > 0 && (byte < ' ' || byte > '~') && byte != '\n';
    restored += is_escape ? static_cast<char>(byte) : name.front();
    name.remove_prefix(is_escape ? 4 : 1);
  }
  return restored;
}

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
  return fmt::format("{}\n{}:{}", with_bytes_restored(trim(test.name)), with_bytes_restored(test.file),
                     test.line);
}

std::string Catalog::name_of(const std::string& key, std::size_t earlier_starts) const {
  const auto names = names_by_key_.find(key);
  return names == names_by_key_.end() ? "" : names->second[earlier_starts % names->second.size()];
}

}  // namespace sanrun
