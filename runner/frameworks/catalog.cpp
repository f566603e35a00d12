#include "frameworks/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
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

Catalog::Cover Catalog::cover(const std::vector<std::string_view>& names) const {
  constexpr std::size_t most_plain_names = 100;
  if (names.size() <= most_plain_names) return {.names = names};
  struct Key {
    std::string text;
    std::string_view name;  // empty if it is not wanted
  };
  std::vector<Key> keys;
  keys.reserve(runnable_.size());
  for (const TestCase& test : runnable_) keys.push_back({lower_case(test.name)});
  for (const std::string_view name : names) keys[indices_.at(std::string(name))].name = name;
  std::ranges::sort(keys, {}, &Key::text);

  const auto is_unwanted = [](const Key& key) { return key.name.empty(); };
  const auto shared_size = [](const Key& left, const Key& right) {
    return static_cast<std::size_t>(std::ranges::mismatch(left.text, right.text).in1 - left.text.begin());
  };
  Cover cover;
  for (auto key = keys.begin(); (key = std::find_if_not(key, keys.end(), is_unwanted)) != keys.end();) {
    const auto first = key;
    const auto end = std::find_if(first, keys.end(), is_unwanted);
    while (key != end) {
      const std::size_t size = 1 + std::max(first == keys.begin() ? 0 : shared_size(*key, first[-1]),
                                            end == keys.end() ? 0 : shared_size(*key, *end));
      const std::string prefix = key->text.substr(0, size);
      const auto next =
          std::find_if(key, end, [&](const Key& other) { return !other.text.starts_with(prefix); });
      const bool is_literal =
          prefix.find_first_of("*?\\\n") == std::string::npos && prefix.starts_with(trim(prefix));
      if (size <= key->text.size() && is_literal && next - key > 1) {
        cover.prefixes.push_back(prefix);
        key = next;
      } else {
        cover.names.push_back((key++)->name);
      }
    }
  }
  return cover;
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
