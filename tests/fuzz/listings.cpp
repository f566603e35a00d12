// The input is a listing, which each framework's adapter reads as its file and as its printed form.
#include <array>
#include <set>

#include "frameworks/adapter.hpp"
#include "targets.hpp"

namespace sanrun::fuzz {
namespace {

void ask_for_tests(const Adapter& adapter, const std::vector<TestCase>& tests) {
  const FrameworkArguments arguments;
  RunRequest request{.arguments = &arguments, .all_tests = &tests, .file = "log", .selection_file = "tests"};
  require(adapter.largest_batch(tests, false) > 0, "a batch can hold a test");
  for (const TestCase& test : tests) {
    if (test.disabled) continue;
    request.names.push_back(test.name);
    if (request.names.size() > 1) continue;
    adapter.invocation(request);
    adapter.reader(request);
  }
  if (!request.names.empty()) adapter.invocation(request);
}

void check_listing(Framework framework, ListingOutput output) {
  const std::unique_ptr<Adapter> adapter = adapter_for(framework);
  const std::optional<ListedTests> listed = adapter->read_listing(std::move(output), {});
  if (!listed) return;
  ask_for_tests(*adapter, listed->tests);
  if (framework == Framework::gtest || framework == Framework::boost) return;
  std::set<std::string_view> names;
  for (const TestCase& test : listed->tests) {
    require(!test.name.empty() && names.insert(test.name).second, "each test gets a name of its own");
  }
}

}  // namespace

void listings(std::string_view input) {
  const ByteSource text{std::string(input)};
  for (const Framework framework :
       {Framework::gtest, Framework::catch2_v2, Framework::catch2_v3, Framework::doctest, Framework::boost}) {
    check_listing(framework, {.file = text, .printed = text, .exit_code = 0});
  }
  check_listing(Framework::gtest, {.printed = text, .exit_code = 0});
  adapter_for(Framework::gtest)->read_skips(text);
}

}  // namespace sanrun::fuzz
