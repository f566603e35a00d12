#include "observe/exit_reports.hpp"

#include "findings/identity.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

std::vector<std::size_t> runs_with_body(const Frame& frame, const FunctionName& body,
                                        const std::vector<TestRun>& runs, const TestList& tests) {
  const auto starts_above = [&](const TestCase& test) {
    return test.line > 0 && test.line <= frame.line &&
           last_path_part(test.file) == last_path_part(frame.file);
  };
  // Where the function does not name its test, that is the last one to start above the frame's line.
  int start = 0;
  for (const TestCase& test : tests.all()) start = starts_above(test) ? std::max(start, test.line) : start;
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < runs.size(); ++position) {
    const TestCase& test = tests[runs[position].test];
    const bool is_named = body.name == "TestBody" && !body.owner.empty();
    if (is_named ? test_class(test.name) == body.owner : starts_above(test) && test.line == start)
      positions.push_back(position);
  }
  return positions;
}

}  // namespace

std::vector<std::size_t> runs_shown_by(const Finding& finding, const std::vector<TestRun>& runs,
                                       const TestList& tests) {
  for (const Stack& stack : finding.stacks) {
    for (const Frame& frame : stack.frames) {
      const FunctionName function = split_function_name(frame.function);
      if (is_test_body(function)) return runs_with_body(frame, function, runs, tests);
    }
  }
  return {};
}

}  // namespace sanrun
