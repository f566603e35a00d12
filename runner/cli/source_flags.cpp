#include "cli/source_flags.hpp"

#include <algorithm>

#include "model/error.hpp"
#include "os/paths.hpp"
#include "plan/fixtures.hpp"
#include "text/suggestion.hpp"

namespace sanrun {

void SourceFlags::declare(Flags& flags) {
  flags.operands("BINARY", request.binaries, "Test executables; their own arguments go after --");
  flags.value("--suite", "FILE|NAME", request.suite, "A suite file, or a shipped suite such as hipblaslt");
  flags.value("--category", "NAME", request.category, "Take this category of tests (default: TEST_TYPE)");
  flags.value("--categories", "FILE", request.categories_file,
              "Read the categories from a test_categories.yaml");
  flags.value("--kfd-exclude", "FILE", request.kfd_exclude, "Take this GPU's filter from a kfdtest.exclude");
  flags.value("--kfd-platform", "KEY", request.kfd_platform,
              "That file's entry, or all (default: the GPU's name or target)");
  flags.value("--arch", "GFX", request.arch,
              "The GPU whose rules apply (default: the detected one, else AMDGPU_FAMILIES)");
  flags.value("--framework", "NAME", request.framework,
              "gtest, catch2-v2, catch2-v3, doctest, boost or plain (default: recognised from the file)");
  flags.repeated("--entry", "NAME", entries,
                 "Only the binaries of this name, and the fixtures that they need");
  ctest.declare(flags);
}

Plan SourceFlags::plan(const std::vector<std::string>& arguments, const Environment& variables,
                       const std::optional<std::string>& gpus) const {
  PlanRequest whole = request;
  whole.arguments = arguments;
  whole.variables = variables;
  whole.gpus = gpus;
  whole.ctest = ctest.request(variables);
  return make_plan(whole);
}

void SourceFlags::keep_named_entries(std::vector<Target>& targets) const {
  if (entries.empty()) return;
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const Target& target : targets) names.push_back(target.name);
  for (const std::string& name : entries) {
    if (std::ranges::count(names, name) == 0)
      throw UsageError("--entry: " + unknown_name("entry", name, names));
  }
  EntryList list;
  std::vector<bool> is_needed;
  for (const Target& target : targets) {
    list.push_back(&target.entry);
    is_needed.push_back(std::ranges::count(entries, target.name) > 0);
  }
  select_fixtures(list, is_needed);
  std::vector<Target> needed;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (is_needed[index]) needed.push_back(std::move(targets[index]));
  }
  targets = std::move(needed);
}

std::vector<std::string> SourceFlags::as_words(const Plan& made) const {
  std::vector<std::string> words = ctest.as_words();
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("--suite", made.suite_path);
  if (request.categories_file) add("--categories", absolute_path(*request.categories_file));
  if (request.kfd_exclude) add("--kfd-exclude", absolute_path(*request.kfd_exclude));
  add("--kfd-platform", made.kfd_platform);
  add("--category", made.category.value);
  add("--arch", made.arch.name);
  for (const std::string& binary : request.binaries) words.push_back(absolute_path(binary));
  return words;
}

}  // namespace sanrun
