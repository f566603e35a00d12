#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/survey.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "report/github.hpp"
#include "report/wording.hpp"
#include "text/json_line.hpp"
#include "text/printable.hpp"

namespace sanrun {
namespace {

// A name cannot be escaped here, and a pipe may lead to the job's log.
void refuse_names_that_are_commands(const std::vector<Target>& targets) {
  if (!is_github_job(inherited_environment()) || is_file("/dev/stdout")) return;
  for (const Target& target : targets) {
    for (const TestCase& test : target.tests.all()) {
      if (!could_be_ci_command(test.name)) continue;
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
    for (const TestCase& test : target.tests.all()) std::cout << test.name << '\n';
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

class ListCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags_.declare(flags);
    flags.toggle("--json", as_json_, "Print each test's id, name, binary and source line as JSON");
  }

  int execute(const std::vector<std::string>& trailing) override {
    const Plan plan = flags_.plan(trailing);
    for (const std::string& warning : plan.warnings) spdlog::warn(printable_line(warning));
    if (!plan.skip_reason.empty()) {
      spdlog::warn(printable_line(describe_skip(plan.suite, plan.arch.name, plan.skip_reason)));
      return print({});
    }
    flags_.adopt(plan);
    Survey survey(flags_, plan, trailing);
    for (Target& target : survey.targets) target.needs_listing_file = as_json_;
    survey.list_only();
    return print(survey.targets);
  }

 private:
  int print(const std::vector<Target>& targets) const {
    if (as_json_) {
      print_tests_as_json(targets);
    } else {
      print_names(targets);
    }
    return exit_code::passed;
  }

  SurveyFlags flags_;
  bool as_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace sanrun
