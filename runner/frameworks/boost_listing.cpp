#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "frameworks/boost.hpp"
#include "frameworks/numbers.hpp"
#include "text/scanning.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t deepest_boost_suite = 100;

struct BoostUnit {
  TestCase test;
  std::optional<std::size_t> expected_failures;
  std::vector<std::string_view> dependencies;  // their ids
  std::string_view labels;                     // each after " @"
  std::optional<std::size_t> suite;            // none in the master suite
  bool is_suite = false;
  bool is_filtered_out = false;
  std::size_t end = 0;  // a suite's units are those that follow it, up to here
};

// Removes the label's last field if it begins with `start`, and returns the rest of that field.
std::string_view take_last_field(std::string_view& label, std::string_view start) {
  const std::size_t bar = label.rfind('|');
  std::string_view field = label.substr(bar + 1);
  if (bar == std::string_view::npos || !consume(field, start)) return {};
  label = label.substr(0, bar);
  return field;
}

// tu2[shape=Mrecord,...,color=green,label="NAME|FILE(LINE)|timeout=1|expected failures=2|labels: @a"];
std::optional<BoostUnit> boost_unit_in(std::string_view line) {
  if (!line.starts_with("tu") || !line.ends_with("\"];")) return std::nullopt;
  std::string_view label = line.substr(0, line.size() - 3);
  const std::string_view style = take_until(label, '"');
  if (!contains(style, "[shape=Mrecord,")) return std::nullopt;
  const std::string_view labels = label.substr(std::min(label.rfind("|labels:"), label.size()));
  label.remove_suffix(labels.size());
  const auto failures = localised_count<std::size_t>(take_last_field(label, "expected failures="));
  take_last_field(label, "timeout=");
  const std::string_view place = take_last_field(label, "");
  const std::size_t opening = std::min(place.rfind('('), place.size());
  std::string_view number = place.substr(std::min(opening + 1, place.size()));
  return BoostUnit{{std::string(label), std::string(place.substr(0, opening)),
                    localised_count(take_until(number, ')')).value_or(0), !contains(style, ",color=green,")},
                   failures,
                   {},
                   labels};
}

// A name may hold line ends.
std::string_view take_statement(std::string_view& graph) {
  const std::string_view all = graph;
  const std::string_view line = take_line(graph);
  if (!contains(line, "[shape=Mrecord,") || line.ends_with("];")) return line;
  graph = all.substr(std::min(all.find("\"];\n"), all.size()));
  const std::size_t size = all.size() - graph.size();
  return all.substr(0, size + take_line(graph).size());
}

// A star counts only at either end.
bool boost_matches(std::string_view pattern, std::string_view name) {
  const bool is_open_before = consume(pattern, "*");
  if (consume_back(pattern, "*")) return is_open_before ? contains(name, pattern) : name.starts_with(pattern);
  return is_open_before ? name.ends_with(pattern) : name == pattern;
}

// "@label", or a path with alternatives at each level: "suite/a*,b".
bool boost_filter_names(std::string_view filter, const BoostUnit& unit) {
  if (filter.starts_with('@'))
    return contains(fmt::format("{} @", unit.labels), fmt::format(" {} @", filter));
  std::string_view path = unit.test.name;
  return std::ranges::all_of(split(filter, '/'), [&](std::string_view level) {
    const std::string_view name = take_until(path, '/');
    const auto matches = [&](std::string_view pattern) { return boost_matches(pattern, name); };
    return !name.empty() && std::ranges::any_of(split(level, ','), matches);
  });
}

class BoostTree {
 public:
  // A line for each unit, then one for each of its edges, and braces around a suite's units.
  bool read(std::string_view graph) {
    std::vector<std::size_t> open_suites;
    while (!graph.empty() && open_suites.size() < deepest_boost_suite) {
      std::string_view line = take_statement(graph);
      if (line == "{" && !units_.empty()) {
        units_.back().is_suite = true;
        open_suites.push_back(units_.size() - 1);
      } else if (line == "}" && !open_suites.empty()) {
        units_[open_suites.back()].end = units_.size();
        open_suites.pop_back();
      } else if (auto unit = boost_unit_in(line)) {
        if (!open_suites.empty()) {
          unit->suite = open_suites.back();
          unit->test.name.insert(0, units_[open_suites.back()].test.name + "/");
        }
        positions_[take_until(line, '[')] = units_.size();
        unit->end = units_.size() + 1;
        units_.push_back(std::move(*unit));
      } else if (contains(line, "[color=red,") && !units_.empty()) {
        // tu3 -> tu2[color=red,style=dotted,constraint=false];
        line = take_until(line, '[');
        units_.back().dependencies.push_back(line.substr(line.rfind(' ') + 1));
      }
    }
    return graph.empty();
  }

  // Step by step as Boost.Test does it. "+" adds to the default, "!" takes away, and any other filter
  // replaces the default. A malformed one leaves no test.
  void apply_filters(const std::vector<std::string_view>& filters) {
    std::vector<std::size_t> to_enable;
    std::vector<std::size_t> to_disable;
    bool keeps_default = true;
    bool is_malformed = false;
    for (std::string_view filter : filters) {
      const bool disables = consume(filter, "!");
      if (!disables && !consume(filter, "+")) keeps_default = false;
      is_malformed = is_malformed || filter.empty();
      add_units_named_by(filter, disables ? to_disable : to_enable);
    }
    for (BoostUnit& unit : units_) unit.test.disabled = unit.test.disabled || !keeps_default;
    enable_with_dependencies(std::move(to_enable));
    for (const std::size_t position : to_disable) {
      for (BoostUnit& inner : with_contents(units_[position])) inner.test.disabled = true;
    }
    for (BoostUnit& unit : units_) unit.is_filtered_out = unit.test.disabled || is_malformed;
  }

  // A dependency may be listed after its dependent, so this goes round until nothing changes.
  void disable_dependents_of_disabled_units() {
    const auto is_unmet = [&](std::string_view id) { return cannot_be_met(id); };
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (BoostUnit& unit : units_) {
        if (unit.test.disabled || std::ranges::none_of(unit.dependencies, is_unmet)) continue;
        for (BoostUnit& inner : with_contents(unit)) inner.test.disabled = true;
        has_changed = true;
      }
    }
  }

  BoostListing listing() const {
    BoostListing listing;
    for (const BoostUnit& unit : units_) {
      if (unit.expected_failures) listing.expected_failures[unit.test.name] = *unit.expected_failures;
      if (!unit.is_suite && !unit.is_filtered_out) listing.tests.push_back(unit.test);
    }
    return listing;
  }

 private:
  std::span<BoostUnit> with_contents(BoostUnit& unit) { return {&unit, units_.data() + unit.end}; }

  void add_units_named_by(std::string_view filter, std::vector<std::size_t>& named) const {
    for (std::size_t position = 0; position < units_.size();) {
      const bool is_named = boost_filter_names(filter, units_[position]);
      if (is_named) named.push_back(position);
      position = is_named ? units_[position].end : position + 1;
    }
  }

  // The last comes first, and a suite that is enabled by then gets no further test.
  void enable_with_dependencies(std::vector<std::size_t> waiting) {
    const auto enable = [&](BoostUnit& unit) {
      unit.test.disabled = false;
      for (const std::string_view id : unit.dependencies) {
        if (const auto found = positions_.find(id); found != positions_.end())
          waiting.push_back(found->second);
      }
    };
    while (!waiting.empty()) {
      BoostUnit& unit = units_[waiting.back()];
      waiting.pop_back();
      if (!unit.test.disabled) continue;
      std::ranges::for_each(with_contents(unit), enable);
      for (auto suite = unit.suite; suite; suite = units_[*suite].suite) enable(units_[*suite]);
    }
  }

  // One disabled test in a suite is enough.
  bool cannot_be_met(std::string_view dependency) {
    const auto found = positions_.find(dependency);
    if (found == positions_.end()) return false;
    BoostUnit& needed = units_[found->second];
    return needed.test.disabled || std::ranges::any_of(with_contents(needed), [](const BoostUnit& unit) {
             return !unit.is_suite && unit.test.disabled;
           });
  }

  std::vector<BoostUnit> units_;  // without the master suite
  std::unordered_map<std::string_view, std::size_t> positions_;
};

}  // namespace

std::optional<BoostListing> read_boost_listing(std::string_view graph,
                                               const std::vector<std::string_view>& filters) {
  BoostTree tree;
  if (!graph.ends_with("}\n}\n") || !tree.read(graph)) return std::nullopt;
  if (!filters.empty()) tree.apply_filters(filters);
  tree.disable_dependents_of_disabled_units();
  return tree.listing();
}

}  // namespace sanrun
