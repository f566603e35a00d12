#include "text/name_filter.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string_view positive_part(std::string_view filter) {
  const std::string_view part = take_until(filter, '-');
  return part.empty() ? "*" : part;
}

std::string_view negative_part(std::string_view filter) {
  take_until(filter, '-');
  return filter;
}

}  // namespace

// Not fnmatch: in this grammar brackets and backslashes are ordinary characters.
bool glob_matches(std::string_view pattern, std::string_view text) {
  std::size_t in_pattern = 0;
  std::size_t in_text = 0;
  std::size_t last_star = std::string_view::npos;
  std::size_t star_end = 0;
  while (in_text < text.size()) {
    const bool more = in_pattern < pattern.size();
    if (more && pattern[in_pattern] == '*') {
      last_star = in_pattern++;
      star_end = in_text;
    } else if (more && (pattern[in_pattern] == '?' || pattern[in_pattern] == text[in_text])) {
      ++in_pattern;
      ++in_text;
    } else if (last_star != std::string_view::npos) {
      in_pattern = last_star + 1;
      in_text = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

std::string pattern_for_name(std::string_view name) {
  std::string pattern(name);
  std::ranges::replace_if(
      pattern, [](char letter) { return letter == '-' || letter == ':' || letter == '*'; }, '?');
  return pattern;
}

NameFilter::Patterns::Patterns(std::string_view list) {
  for (const std::string_view piece : split(list, ':')) {
    if (piece.find_first_of("*?") == std::string_view::npos) {
      exact.emplace(piece);
    } else {
      globs.emplace_back(piece);
    }
  }
}

bool NameFilter::Patterns::match(std::string_view name) const {
  return exact.contains(name) ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return glob_matches(glob, name); });
}

NameFilter::NameFilter(std::string_view filter)
    : positive_(positive_part(filter)), negative_(negative_part(filter)) {}

bool NameFilter::selects(std::string_view name) const {
  return positive_.match(name) && !negative_.match(name);
}

}  // namespace sanrun
