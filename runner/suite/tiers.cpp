#include "suite/tiers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "model/error.hpp"
#include "text/printable.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using Category = CategoriesFile::Category;
using Group = CategoriesFile::Group;

template <typename Visit>
void for_each_pattern(const CategoriesFile& file, Visit visit) {
  for (const Category& category : file.categories) {
    for (const WrittenList* list : {&category.patterns, &category.excluded, &category.unlabelled})
      std::ranges::for_each(*list, visit);
  }
  for (const Group& group : file.general_exclusions) std::ranges::for_each(group.patterns, visit);
}

[[noreturn]] void refuse_pattern(const Written& pattern, std::string_view why) {
  throw UsageError(printable_line(fmt::format("{}: '{}' {}", pattern.place, pattern.text, why)));
}

bool has_ctest_dialect(const CategoriesFile& file, bool is_for_ctest) {
  static const Regex only_a_regex(R"(\A\.\*|[\^$()\[\]|+\\ ])");
  bool has_glob = !file.gpu_exclusions.empty();
  std::optional<Written> regex;
  for_each_pattern(file, [&](const Written& pattern) {
    has_glob |= pattern.text.starts_with('*');
    if (!regex && only_a_regex.found_in(pattern.text)) regex = pattern;
  });
  if (is_for_ctest && !has_glob) return true;
  if (regex) refuse_pattern(*regex, "is no GoogleTest glob; regular expressions select only CTest's tests");
  return false;
}

bool drops_from(const Group& group, const std::string& tier) {
  return group.labels.contains(tier + "_exclude") || group.labels.contains(tier + "_therock_ci_exclude");
}

// "gfx1151" tries itself, "gfx115x" and "gfx11x"; the family "gfx110X-dgpu" starts at "gfx110x".
std::string closest_gpu_label(const CategoriesFile& file, const std::string& arch) {
  constexpr std::size_t shortest_stem = 5;
  const std::string processor = lower_case(arch.substr(0, arch.find('-')));
  for (std::size_t size = processor.size(); size >= shortest_stem; --size) {
    std::string name = size == processor.size() ? processor : processor.substr(0, size) + "x";
    const auto has_label = [&](const Group& group) { return group.labels.contains("ex_gpu_" + name); };
    if (std::ranges::any_of(file.gpu_exclusions, has_label)) return name;
  }
  return {};
}

// The entries' patterns and their categories are pooled apart from each other.
Group pooled_gpu_exclusions(const CategoriesFile& file, const std::string& arch) {
  Group pool{.name = closest_gpu_label(file, arch)};
  for (const Group& group : file.gpu_exclusions) {
    const std::size_t wildcard = group.name.find('x', std::string_view("gfx").size());
    const bool is_wider =
        wildcard != std::string::npos && pool.name.starts_with(group.name.substr(0, wildcard));
    if (group.name != pool.name && !is_wider) continue;
    pool.labels.insert(group.labels.begin(), group.labels.end());
    pool.patterns.insert(pool.patterns.end(), group.patterns.begin(), group.patterns.end());
  }
  return pool;
}

std::string joined_patterns(const WrittenList& patterns, std::string_view separator) {
  std::vector<std::string> texts;
  for (const Written& pattern : patterns) texts.push_back(pattern.text);
  return join(texts, separator);
}

std::string whole_name(const WrittenList& patterns) {
  return fmt::format("^(?:{})$", joined_patterns(patterns, "|"));
}

}  // namespace

Tiers::Tiers(CategoriesFile file, bool is_for_ctest)
    : file_(std::move(file)), is_ctest_dialect_(has_ctest_dialect(file_, is_for_ctest)) {
  if (!is_ctest_dialect_) return;
  for_each_pattern(file_, [](const Written& pattern) {
    try {
      const Regex compiled(pattern.text);
    } catch (const std::runtime_error&) {
      refuse_pattern(pattern, "is not a regular expression");
    }
  });
}

std::set<std::string> Tiers::labels_of(const Category& category) const {
  static constexpr std::array<std::string_view, 4> order{"quick", "standard", "comprehensive", "full"};
  std::set<std::string> labels = category.labels;
  if (is_ctest_dialect_ || labels.empty()) labels.insert(category.name);
  if (is_ctest_dialect_) {
    for (const auto* tier = std::ranges::find(order, category.name); tier != order.end(); ++tier)
      labels.emplace(*tier);
  }
  return labels;
}

std::set<std::string> Tiers::names() const {
  std::set<std::string> all;
  for (const Category& category : file_.categories) all.merge(labels_of(category));
  return all;
}

Tier Tiers::select(const std::string& name, const std::string& arch) const {
  Tier tier = is_ctest_dialect_ ? select_by_regexes(name) : select_by_globs(name, arch);
  if (tier.seconds) tier.seconds = std::max(1.0, std::trunc(*tier.seconds * file_.timeout_multiplier));
  return tier;
}

Tier Tiers::select_by_globs(const std::string& name, const std::string& arch) const {
  constexpr double default_seconds = 300;
  const Group on_gpu = pooled_gpu_exclusions(file_, arch);
  Tier tier;
  for (const Category& category : file_.categories) {
    if (category.patterns.empty() || !labels_of(category).contains(name) || drops_from(category, name))
      continue;
    WrittenList excluded = category.excluded;
    if (on_gpu.labels.contains(category.name))
      excluded.insert(excluded.end(), on_gpu.patterns.begin(), on_gpu.patterns.end());
    tier.parts.push_back({.filter = joined_patterns(category.patterns, ":") + (excluded.empty() ? "" : "-") +
                                    joined_patterns(excluded, ":"),
                          .arguments = category.arguments});
    const auto limit = file_.seconds.find(category.name);
    tier.seconds =
        tier.seconds.value_or(0) + (limit == file_.seconds.end() ? default_seconds : limit->second);
  }
  return tier;
}

Tier Tiers::select_by_regexes(const std::string& name) const {
  WrittenList dropped;
  const auto drop = [&](const WrittenList& list) { dropped.insert(dropped.end(), list.begin(), list.end()); };
  for (const Group& group : file_.general_exclusions) {
    if (drops_from(group, name)) drop(group.patterns);
  }
  WrittenList named;
  std::vector<const Category*> by_labels;
  for (const Category& category : file_.categories) {
    if (category.name == name) drop(category.excluded);
    if (drops_from(category, name)) drop(category.patterns);
    if (!labels_of(category).contains(name)) continue;
    const std::string unless =
        category.unlabelled.empty() ? "" : "(?!" + whole_name(category.unlabelled) + ")";
    if (!category.patterns.empty()) named.push_back({unless + whole_name(category.patterns)});
    if (!category.ctest_labels.empty()) by_labels.push_back(&category);
  }

  Tier tier;
  if (const auto limit = file_.seconds.find(name); limit != file_.seconds.end()) tier.seconds = limit->second;
  // CTest cannot join names and labels with "or", so each further part leaves out the earlier ones' tests.
  TierPart rest;
  if (!dropped.empty()) rest.excluded_names.push_back(whole_name(dropped));
  if (!named.empty()) {
    tier.parts.emplace_back(rest).names = {whole_name(named)};
    rest.excluded_names.push_back(whole_name(named));
  }
  for (const Category* category : by_labels) {
    TierPart& part = tier.parts.emplace_back(rest);
    part.labels = {whole_name(category->ctest_labels)};
    if (!category->unlabelled.empty()) part.excluded_names.push_back(whole_name(category->unlabelled));
    rest.excluded_labels = {join(
        {rest.excluded_labels.empty() ? "(?!)" : rest.excluded_labels.front(), part.labels.front()}, "|")};
  }
  return tier;
}

}  // namespace sanrun
