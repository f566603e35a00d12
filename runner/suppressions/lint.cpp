#include "suppressions/lint.hpp"

#include <fmt/core.h>

#include <array>
#include <span>

#include "findings/allocation_wrappers.hpp"
#include "suppressions/rules.hpp"
#include "text/regex.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

// Functions, files and modules that are on the stack whatever the bug is.
constexpr auto frames_of_any_test = std::to_array<std::string_view>({
    "main",
    "_start",
    "__libc_start_main",
    "__libc_start_call_main",
    "start_thread",
    "libc.so.6",
    "/usr/lib/x86_64-linux-gnu/libc.so.6",
    "_Test::TestBody()",
    "RUN_ALL_TESTS()",
    "testing::Test::Run()",
    "testing::TestInfo::Run()",
    "testing::TestSuite::Run()",
    "testing::UnitTest::Run()",
    "testing::internal::UnitTestImpl::RunAllTests()",
    "void testing::internal::HandleExceptionsInMethodIfSupported<testing::Test, void>(",
    "googletest/src/gtest.cc",
    "libgtest.so",
});

constexpr auto frames_of_any_allocation = std::to_array<std::string_view>({
    "malloc",
    "calloc",
    "realloc",
    "__interceptor_malloc",
    "operator new(unsigned long)",
    "operator new[](unsigned long)",
    "asan_malloc_linux.cpp",
    "asan_new_delete.cpp",
    "libasan.so.8",
    "liblsan.so.0",
    "libclang_rt.asan.so",
    "libclang_rt.asan-x86_64.so",
    "libstdc++.so.6",
});

constexpr auto frames_of_any_device_allocation = std::to_array<std::string_view>({
    "hipMalloc",
    "cudaMalloc",
    "libsanrun-probe.so",
    "libsanrun-probe-hip.so",
    "libsanrun-probe-cuda.so",
    "runner/probe/",
});

std::optional<std::string_view> common_frame_matched(std::string_view kind, std::string_view pattern) {
  // The other kinds look at one frame only.
  if (!is_any(kind, {"leak", "device-leak", "race", "mutex", "thread", "signal", "deadlock",
                     "interceptor_via_fun", "interceptor_via_lib"}))
    return std::nullopt;
  std::span<const std::string_view> of_kind;
  if (kind == "leak") of_kind = frames_of_any_allocation;
  if (kind == "device-leak") of_kind = frames_of_any_device_allocation;
  for (const auto frames : {of_kind, std::span<const std::string_view>(frames_of_any_test)}) {
    for (const std::string_view frame : frames) {
      if (suppression_matches(pattern, frame)) return frame;
    }
  }
  return std::nullopt;
}

std::string_view why_rule_misses(std::string_view kind, std::string_view pattern) {
  static const Regex line_number(R"([^:]:\d+\$?$)");
  static const Regex mangled_name(R"(^\^?_Z[NL\d])");
  if (kind == "undefined") return "never matches: name one check, such as signed-integer-overflow";
  if (line_number.found_in(pattern)) return "never matches: a pattern cannot hold a line number";
  if (contains(pattern, "?")) return "never matches: the only wildcard is *";
  if (contains(pattern, "\\")) return "never matches: a pattern is no regular expression, and has no escapes";
  if (pattern.starts_with('"') || pattern.starts_with('\'')) return "never matches: leave out the quotes";
  if (mangled_name.found_in(pattern) && !is_any(kind, {"odr_violation", "vptr_check"})) {
    return "never matches: write the demangled name";
  }
  if (contains(pattern.substr(0, pattern.size() - 1), "$"))
    return "ends at its first $: write * in its place";
  return {};
}

}  // namespace

std::string warning_about_rule(const SuppressionRule& rule, std::string_view text) {
  return fmt::format("{}:{}: the rule '{}' {}", rule.file, rule.line, rule.rule, text);
}

std::optional<std::string> lint_rule(const SuppressionRule& rule) {
  const std::string_view kind = kind_of_rule(rule);
  const std::string_view pattern = pattern_of_rule(rule);
  if (pattern.find_first_not_of("*^$") == std::string_view::npos && suppression_matches(pattern, "any")) {
    return warning_about_rule(rule, "would hide everything of its kind");
  }
  if (const auto frame = common_frame_matched(kind, pattern)) {
    return warning_about_rule(
        rule,
        fmt::format("would hide everything that passes through {}, which unrelated code shares", *frame));
  }
  const std::string_view reason = why_rule_misses(kind, pattern);
  if (reason.empty()) return std::nullopt;
  return warning_about_rule(rule, reason);
}

std::optional<std::string> lint_rule_for_wrapper(const SuppressionRule& rule,
                                                 std::optional<std::string> wrapper) {
  static const Regex whole_name(R"(\A\^?([\w:]+)[($]?\z)");
  const auto name = is_any(kind_of_rule(rule), {"leak", "device-leak"})
                        ? whole_name.search(pattern_of_rule(rule))
                        : std::nullopt;
  if (name && is_allocation_wrapper(split_function_name(name->at(1)))) wrapper = name->at(1);
  if (!wrapper) return std::nullopt;
  return warning_about_rule(
      rule, fmt::format("would hide every leak that is allocated through {}; name its caller", *wrapper));
}

std::optional<std::string> lint_rule_for_binary(const SuppressionRule& rule, std::string_view binary_path) {
  if (is_any(kind_of_rule(rule),
             {"interceptor_name", "interceptor_via_fun", "odr_violation", "vptr_check"}) ||
      !suppression_matches(pattern_of_rule(rule), binary_path) || lint_rule(rule)) {
    return std::nullopt;
  }
  return warning_about_rule(
      rule, fmt::format("would hide everything of its kind that passes through {}, as it matches that path",
                        binary_path));
}

}  // namespace sanrun
