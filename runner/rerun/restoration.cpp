#include "rerun/restoration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "model/error.hpp"
#include "options/options.hpp"
#include "os/paths.hpp"
#include "plan/fixtures.hpp"
#include "rerun/fingerprint.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::array<const char*, 6> further_variables{
    "GTEST_ALSO_RUN_DISABLED_TESTS", "BOOST_TEST_RUN_FILTERS", "AMD_SERIALIZE_KERNEL",
    "HIP_LAUNCH_BLOCKING",           "HSA_ENABLE_SDMA",        "CUDA_LAUNCH_BLOCKING"};

std::string fit_options(const std::string& name, const std::string& text) {
  Options options(text, name);
  options.erase("suppressions");
  if (!is_file(options.get("external_symbolizer_path").value_or("")))
    options.erase("external_symbolizer_path");
  return options.text();
}

std::string fit_preloads(const std::string& list, std::vector<std::string>& warnings) {
  std::vector<std::string> kept;
  for (const std::string_view library : split(list, ':')) {
    if (!library.starts_with('/') || is_file(library)) {
      kept.emplace_back(library);
    } else {
      warnings.push_back(fmt::format("the earlier run preloaded {}, which is not here", library));
    }
  }
  return join(kept, ":");
}

}  // namespace

RunSettings settings_with_variables(const EnvironmentRequest& request) {
  const Environment path{{"PATH", value_of(request.inherited, "PATH").value_or("")}};
  RunSettings settings{.inherited = portable_overrides({.inherited = request.inherited}),
                       .overrides = portable_overrides({.inherited = path, .overrides = request.overrides})};
  for (const char* name : further_variables) {
    if (const auto value = value_of(request.inherited, name)) settings.inherited[name] = *value;
  }
  return settings;
}

std::vector<Entry> entries_to_rerun(const Results& earlier, const std::vector<Case>& cases) {
  // A merged result has a binary once for each shard.
  const RunStarted& run = earlier.run_of(cases.at(0).binary);
  std::map<std::string, std::size_t> positions;
  std::vector<Entry> entries;
  std::vector<std::vector<const BinaryResult*>> parts;
  for (BinaryIndex index = 0; index < earlier.binaries.size(); ++index) {
    if (earlier.run_of(index).suite != run.suite || earlier.run_of(index).arch != run.arch) continue;
    const BinaryResult& binary = earlier.binaries[index];
    if (binary.entry.name.empty()) {
      throw UsageError(
          "the sanrun that wrote this folder kept too little for a rerun; use the commands in its reports");
    }
    const auto [position, is_new] = positions.emplace(binary.name, entries.size());
    if (is_new) entries.push_back(binary.entry);
    parts.resize(entries.size());
    parts[position->second].push_back(&binary);
  }

  std::vector<bool> is_needed(entries.size());
  std::vector<std::set<std::string>> names(entries.size());
  const auto position_of = [&](BinaryIndex binary) { return positions.at(earlier.binaries[binary].name); };
  const auto want = [&](const std::vector<TestIndex>& tests) {
    for (const TestIndex test : tests)
      names[position_of(earlier.tests[test].binary())].insert(earlier.tests[test].name());
  };
  for (const Case& one : cases) {
    is_needed[position_of(one.binary)] = true;
    want(one.alone);
  }
  std::ranges::for_each(batches_for(cases), want);

  EntryList list;
  for (const Entry& entry : entries) list.push_back(&entry);
  select_fixtures(list, is_needed);
  std::vector<Entry> needed;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (!is_needed[index]) continue;
    for (const BinaryResult* part :
         names[index].empty() ? parts[index] : std::vector<const BinaryResult*>()) {
      for (TestIndex test = part->first_test; test < part->end_test; ++test)
        names[index].insert(earlier.tests[test].name());
    }
    if (!names[index].empty()) entries[index].only_tests = std::move(names[index]);
    needed.push_back(std::move(entries[index]));
  }
  return needed;
}

void fit_entries(std::vector<Entry>& entries, const Results& earlier, const Relocation& relocation,
                 std::vector<std::string>& warnings) {
  std::map<std::filesystem::path, std::string> unchecked;
  for (const BinaryResult& binary : earlier.binaries) unchecked[binary.entry.program] = binary.fingerprint;
  for (Entry& entry : entries) {
    const auto recorded = unchecked.extract(entry.program);
    entry = relocation.moved(std::move(entry));
    if (!entry.program.empty() && !is_file(entry.program)) {
      throw UsageError(
          fmt::format("{} is not here; build it, or say with --root DIR where the build tree is now",
                      entry.program.string()));
    }
    if (recorded && recorded.mapped() != fingerprint_of(entry.program)) {
      warnings.push_back(
          fmt::format("{} is not the same build as in the earlier run", entry.program.string()));
    }
    if (!is_folder(entry.working_directory)) {
      warnings.push_back(fmt::format("the tests ran in {}, which is not here; they run in the current folder",
                                     entry.working_directory.string()));
      entry.working_directory = std::filesystem::current_path();
    }
  }
}

void restore_settings(Settings& settings, const RecordedSettings& recorded, const Relocation& relocation,
                      std::vector<std::string>& warnings) {
  for (const Setting& row : all_settings()) {
    const auto found = recorded.find(std::string(row.journal_key));
    if (row.journal_key.empty() || found == recorded.end()) continue;
    const bool is_path = row.type.kind == ValueType::Kind::path;
    for (std::string text : found->second) {
      if (is_path || row.type.kind == ValueType::Kind::shell_command) text = relocation.moved(text);
      if (is_path && !is_file(text) && !is_folder(text)) {
        warnings.push_back(fmt::format("the earlier run used {}, which is not here", text));
      } else {
        settings.add(row, std::move(text), SettingSource::earlier_run);
      }
    }
  }
}

Environment fit_variables(const Environment& recorded, const Relocation& relocation,
                          std::vector<std::string>& warnings) {
  Environment variables;
  for (const auto& [name, old_value] : recorded) {
    std::string value = relocation.moved(old_value);
    const bool names_a_tool = name.ends_with("SAN_SYMBOLIZER_PATH") || name == "ASAN_RUNTIME_PATH";
    if (name.ends_with("_VISIBLE_DEVICES") || (names_a_tool && !is_file(value) && !is_folder(value)))
      continue;
    if (is_options_variable(name)) value = fit_options(name, value);
    if (name == "LD_PRELOAD") value = fit_preloads(value, warnings);
    variables[name] = std::move(value);
  }
  return variables;
}

Environment laid_over(Environment own, const Environment& recorded) {
  std::erase_if(own, [](const auto& variable) {
    const std::string& name = variable.first;
    return is_options_variable(name) || name.starts_with("GTEST_") || name == "HSA_XNACK";
  });
  const auto own_libraries = value_of(own, "LD_LIBRARY_PATH");
  for (const auto& [name, value] : recorded) {
    own[name] =
        name == "LD_LIBRARY_PATH" && own_libraries ? fmt::format("{}:{}", value, *own_libraries) : value;
  }
  return own;
}

}  // namespace sanrun
