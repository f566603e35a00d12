#include "results/shared_warnings.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <set>

#include "text/strings.hpp"

namespace sanrun {
namespace {

using BinaryNames = std::set<std::string, std::less<>>;

// The longest name that `warning` begins with, as a name may hold blanks. Empty if there is none.
std::string_view subject_of(std::string_view warning, const BinaryNames& names) {
  for (std::size_t end = warning.size(); end-- > 0;) {
    const bool ends_word = warning[end] == ' ' || warning.substr(end).starts_with(": ");
    if (ends_word && names.contains(warning.substr(0, end))) return warning.substr(0, end);
  }
  return {};
}

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most_named = 5;
  if (names.size() <= most_named) return join(names, ", ");
  const std::size_t more = names.size() - most_named;
  names.resize(most_named);
  return fmt::format("{} and {} more", join(names, ", "), more);
}

}  // namespace

void join_shared_warnings(Results& results) {
  if (results.warnings.size() < 2) return;
  BinaryNames names;
  for (const BinaryResult& binary : results.binaries)
    names.insert({binary.name, std::filesystem::path(binary.path).filename().string()});

  struct Cause {
    std::size_t position = 0;
    std::vector<std::string> others;
  };
  std::map<std::string_view, Cause> causes;
  std::vector<std::string> joined;
  for (const std::string& warning : results.warnings) {
    const std::string_view subject = subject_of(warning, names);
    const auto [cause, is_new] =
        causes.try_emplace(std::string_view(warning).substr(subject.size()), Cause{joined.size()});
    if (is_new) {
      joined.push_back(warning);
    } else {
      cause->second.others.emplace_back(subject);
    }
  }
  for (const auto& [text, cause] : causes) {
    if (!cause.others.empty())
      joined[cause.position] += fmt::format(" (the same for {})", some_of(cause.others));
  }
  results.warnings = std::move(joined);
}

}  // namespace sanrun
