// What sanrun list prints.
#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "cli/commands.hpp"
#include "os/own_process.hpp"
#include "os/self.hpp"
#include "report/github.hpp"
#include "text/json_line.hpp"
#include "text/printable.hpp"

namespace sanrun {
namespace {

// Among several binaries, only an id says which test is meant. A plain program's name does too.
std::string listed_name(const std::vector<Target>& targets, const Target& target, const TestCase& test) {
  return targets.size() == 1 || target.is_plain() ? test.name : test_id(target.name, test.name);
}

// A name cannot be escaped here, and a pipe may lead to the job's log.
void refuse_names_that_are_commands(const std::vector<Target>& targets) {
  if (!is_github_job(inherited_environment()) || is_stdout_a_file()) return;
  for (const Target& target : targets) {
    for (const TestCase& test : target.tests.all()) {
      if (!could_be_ci_command(listed_name(targets, target, test))) continue;
      throw UsageError(
          fmt::format("GitHub could take the name '{}' of {} for a workflow command; send the list to a "
                      "file, or use --json",
                      test.name, target.name));
    }
  }
}

void print_names(const std::vector<Target>& targets) {
  refuse_names_that_are_commands(targets);
  for (const Target& target : targets) {
    for (const TestCase& test : target.tests.all()) std::cout << listed_name(targets, target, test) << '\n';
  }
}

void print_tests_as_json(const std::vector<Target>& targets) {
  std::string_view separator = "\n";
  std::cout << R"({"format":1,"tests":[)";
  for (const Target& target : targets) {
    for (const TestCase& test : target.tests.all()) {
      const nlohmann::ordered_json record{{"id", test_id(target.name, test.name)},
                                          {"name", test.name},
                                          {"binary", target.name},
                                          {"file", test.file},
                                          {"line", test.line},
                                          {"disabled", test.disabled}};
      std::cout << separator << printable_json(json_line(record));
      separator = ",\n";
    }
  }
  std::cout << "\n]}\n";
}

}  // namespace

int print_list(const Settings& settings) {
  (settings.is_on(setting::list_json) ? print_tests_as_json : print_names)(list_selected_tests(settings));
  return exit_code::passed;
}

}  // namespace sanrun
