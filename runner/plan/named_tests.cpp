#include "plan/named_tests.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
#include "text/name_filter.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

template <typename Matches>
bool any_name_of(std::string_view binary, std::string_view test, Matches matches) {
  return matches(test) || matches(binary) || matches(test_id(binary, test));
}

template <typename Matches>
bool any_name_in(const std::vector<ListedEntry>& listed, Matches matches) {
  return std::ranges::any_of(listed, [&](const ListedEntry& one) {
    return std::ranges::any_of(
        *one.tests, [&](const TestCase& test) { return any_name_of(one.name, test.name, matches); });
  });
}

bool has_match_in(const std::vector<ListedEntry>& listed, std::string_view glob) {
  return any_name_in(listed, [&](std::string_view name) { return glob_matches(glob, name); });
}

bool looks_like_regex(std::string_view pattern) {
  return pattern.starts_with(".*") || pattern.find_first_of("^$|\\") != std::string_view::npos;
}

constexpr std::string_view regex_advice = "it takes only * and ?, and no regular expression";

std::string why_no_match(const std::string& glob, const std::vector<ListedEntry>& listed) {
  constexpr std::size_t most_names_compared = 20'000;
  if (looks_like_regex(glob)) return std::string(regex_advice);
  if (has_match_in(listed, "*" + glob + "*"))
    return fmt::format("it must match a whole name, so try '*{}*'", glob);
  std::vector<std::string> names;
  any_name_in(listed, [&](std::string_view name) {
    names.emplace_back(name);
    return names.size() >= most_names_compared;
  });
  const auto nearest = nearest_name(glob, names);
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : "'sanrun list' prints their names";
}

}  // namespace

NamedTests::NamedTests(const std::vector<std::string>& patterns, const std::vector<ListedEntry>& listed) {
  std::set<std::string, std::less<>> unseen(patterns.begin(), patterns.end());
  any_name_in(listed, [&](std::string_view name) {
    if (const auto found = unseen.find(name); found != unseen.end()) exact_.insert(unseen.extract(found));
    return unseen.empty();
  });
  globs_.assign(unseen.begin(), unseen.end());
}

bool NamedTests::selects(std::string_view binary, std::string_view test) const {
  return any_name_of(binary, test, [&](std::string_view name) {
    return exact_.contains(name) ||
           std::ranges::any_of(globs_, [&](const std::string& glob) { return glob_matches(glob, name); });
  });
}

void NamedTests::require_a_match_for_each(const std::vector<ListedEntry>& listed) const {
  for (const std::string& glob : globs_) {
    if (has_match_in(listed, glob)) continue;
    throw UsageError(
        printable_line(fmt::format("--test '{}' matches no test; {}", glob, why_no_match(glob, listed))));
  }
}

std::optional<std::vector<std::string>> binaries_named_by(const std::vector<std::string>& patterns,
                                                          const std::vector<std::string>& binaries) {
  std::vector<std::string> named;
  for (const std::string& pattern : patterns) {
    const std::size_t before = named.size();
    std::ranges::copy_if(binaries, std::back_inserter(named), [&](const std::string& binary) {
      return pattern == binary || pattern.starts_with(test_id(binary, ""));
    });
    if (named.size() == before) return std::nullopt;
  }
  return named;
}

std::optional<std::string> likely_slip_in_filter(std::string_view filter) {
  if (contains(filter, "::")) return "a filter ends a pattern at ':', so give an id to --test";
  if (looks_like_regex(filter)) return std::string(regex_advice);
  if (contains(filter, "-") && !filter.starts_with('-') && !contains(filter, "*"))
    return "a filter leaves out what follows '-', so give such a name to --test";
  if (filter.find_first_of("*:.-") == std::string_view::npos)
    return fmt::format("it must match a whole name, so try '*{}*'", filter);
  return std::nullopt;
}

}  // namespace sanrun
