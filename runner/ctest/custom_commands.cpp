#include "ctest/custom_commands.hpp"

#include "os/paths.hpp"
#include "text/shell.hpp"
#include "text/unique_names.hpp"

namespace sanrun {
namespace {

// Each waits for the one before it.
std::vector<Entry> chain_of(const std::vector<std::string>& commands, const std::string& name,
                            const CtestRequest& request) {
  const std::filesystem::path folder = absolute_path(request.folder);
  std::vector<Entry> chain;
  UniqueNames names;
  for (const std::string& command : commands) {
    const std::vector<std::string> words = split_shell_words(command);
    if (words.empty()) continue;
    // env finds the program as ctest would, and says so if there is none.
    Entry entry{.name = names.take(name),
                .program = "/usr/bin/env",
                .arguments = words,
                .working_directory = folder,
                .framework = Framework::plain,
                .is_one_ctest_test = true};
    if (!chain.empty()) entry.constraints.after = {chain.back().name};
    chain.push_back(std::move(entry));
  }
  return chain;
}

}  // namespace

void add_custom_commands(std::vector<Entry>& entries, const CtestCustom& custom,
                         const CtestRequest& request) {
  std::vector<Entry> before = chain_of(custom.commands_before, "CTEST_CUSTOM_PRE_TEST", request);
  std::vector<Entry> after = chain_of(custom.commands_after, "CTEST_CUSTOM_POST_TEST", request);
  if (before.empty() && after.empty()) return;
  const std::string fixture = "CTestCustom";
  for (Entry& entry : before) entry.constraints.fixtures_set_up = {fixture};
  for (Entry& entry : after) entry.constraints.fixtures_cleaned_up = {fixture};
  for (Entry& entry : entries) {
    entry.constraints.fixtures_required.insert(fixture);
    if (!before.empty()) entry.constraints.after.insert(before.back().name);
    if (!after.empty()) after.front().constraints.after.insert(entry.name);
  }
  entries.insert(entries.begin(), before.begin(), before.end());
  entries.insert(entries.end(), after.begin(), after.end());
}

}  // namespace sanrun
