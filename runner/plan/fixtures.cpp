#include "plan/fixtures.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>

namespace sanrun {

void select_fixtures(const EntryList& entries, std::vector<bool>& selected) {
  std::map<std::string_view, std::vector<std::size_t>> servants;
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    for (const std::string& fixture : entries[index]->constraints.fixtures_set_up)
      servants[fixture].push_back(index);
    for (const std::string& fixture : entries[index]->constraints.fixtures_cleaned_up)
      servants[fixture].push_back(index);
    if (selected[index]) open.push_back(index);
  }
  while (!open.empty()) {
    const Entry& entry = *entries[open.back()];
    open.pop_back();
    for (const std::string& fixture : entry.constraints.fixtures_required) {
      for (const std::size_t servant : servants[fixture]) {
        if (!selected[servant]) open.push_back(servant);
        selected[servant] = true;
      }
      servants[fixture].clear();
    }
  }
}

std::vector<std::vector<std::size_t>> predecessors_of(const EntryList& entries) {
  std::map<std::string_view, std::size_t> by_name;
  for (std::size_t index = 0; index < entries.size(); ++index) by_name.emplace(entries[index]->name, index);
  std::vector<std::vector<std::size_t>> predecessors(entries.size());
  for (std::size_t index = 0; index < entries.size(); ++index) {
    for (const std::string& name : entries[index]->constraints.after) {
      const auto found = by_name.find(name);
      if (found != by_name.end() && found->second != index) predecessors[index].push_back(found->second);
    }
  }
  return predecessors;
}

std::vector<std::size_t> find_cycle(const EntryList& entries) {
  auto unvisited = predecessors_of(entries);
  std::vector<bool> is_on_path(entries.size());
  for (std::size_t start = 0; start < entries.size(); ++start) {
    for (std::vector<std::size_t> path{start}; !path.empty();) {
      std::vector<std::size_t>& awaited = unvisited[path.back()];
      is_on_path[path.back()] = !awaited.empty();
      if (awaited.empty()) {
        path.pop_back();
        continue;
      }
      const std::size_t next = awaited.back();
      awaited.pop_back();
      if (is_on_path[next]) return {std::ranges::find(path, next), path.end()};
      path.push_back(next);
    }
  }
  return {};
}

std::vector<std::size_t> families_of(const EntryList& entries) {
  std::vector<std::size_t> families(entries.size());
  std::iota(families.begin(), families.end(), 0);
  const auto head_of = [&](std::size_t index) {
    while (families[index] != index) index = families[index] = families[families[index]];
    return index;
  };
  const auto predecessors = predecessors_of(entries);
  for (std::size_t index = 0; index < entries.size(); ++index) {
    for (const std::size_t other : predecessors[index]) {
      const auto [first, second] = std::minmax({head_of(index), head_of(other)});
      families[second] = first;
    }
  }
  for (std::size_t index = 0; index < entries.size(); ++index) families[index] = head_of(index);
  return families;
}

}  // namespace sanrun
