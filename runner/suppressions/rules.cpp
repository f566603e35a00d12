#include "suppressions/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "findings/identity.hpp"
#include "model/error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

struct SuppressionKinds {
  Tool tool;
  std::string_view kinds;
};

constexpr auto suppression_kinds = std::to_array<SuppressionKinds>({
    {Tool::lsan, "leak"},
    {Tool::gpu, "device-leak"},
    {Tool::asan, "interceptor_name interceptor_via_fun interceptor_via_lib odr_violation"},
    {Tool::tsan, "race race_top mutex thread signal deadlock called_from_lib"},
    {Tool::ubsan,
     "undefined null alignment pointer-overflow object-size signed-integer-overflow "
     "unsigned-integer-overflow "
     "integer-divide-by-zero float-divide-by-zero invalid-builtin-use invalid-objc-cast shift-base "
     "shift-exponent bounds local-bounds unreachable return vla-bound float-cast-overflow bool enum function "
     "returns-nonnull-attribute nonnull-attribute nullability-arg nullability-assign nullability-return "
     "implicit-unsigned-integer-truncation implicit-signed-integer-truncation implicit-integer-sign-change "
     "vptr vptr_check cfi"},
});

// A comment's "#" follows a blank. GCC's names for lambdas, "{lambda()#1}", hold one that does not.
std::string_view without_rule_comment(std::string_view line) {
  if (line.starts_with('#')) return {};
  return trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

SuppressionRule parse_rule(std::string_view line, const std::string& file, int number) {
  const auto bad_line = [&](std::string_view problem) {
    return UsageError(fmt::format("{}:{}: {}", file, number, problem));
  };
  if (std::ranges::any_of(line, [](unsigned char letter) { return letter < ' ' && letter != '\t'; })) {
    throw bad_line("this line holds control bytes; save the file as UTF-8 text with LF or CRLF line ends");
  }
  if (!contains(line, ":")) {
    throw bad_line(fmt::format("expected KIND:PATTERN, such as leak:make_cache, but found '{:.80}'", line));
  }
  const std::string kind = lower_case(trim(take_until(line, ':')));
  const std::string_view pattern = trim(line);
  const std::optional<Tool> tool = tool_of_suppression_kind(kind);
  if (!tool) {
    throw bad_line(
        fmt::format("no sanitizer has the kind '{:.80}'; use leak, device-leak, race, interceptor_via_fun, "
                    "one UBSan check such as "
                    "shift-base, or another kind in docs/reference/environment.md",
                    kind));
  }
  if (pattern.empty() || pattern.starts_with('#')) {
    throw bad_line(fmt::format(
        "'{}:' has no pattern, so it would hide everything; name a function, source file or library", kind));
  }
  return {.rule = fmt::format("{}:{}", kind, pattern),
          .file = file,
          .line = number,
          .counted =
              tool == Tool::lsan || tool == Tool::gpu || (tool == Tool::tsan && kind != "called_from_lib")};
}

}  // namespace

std::optional<Tool> tool_of_suppression_kind(std::string_view kind) {
  if (kind == two_implicit_checks) return Tool::ubsan;
  for (const SuppressionKinds& entry : suppression_kinds) {
    if (std::ranges::count(split(entry.kinds, ' '), kind) > 0) return entry.tool;
  }
  return std::nullopt;
}

std::vector<SuppressionRule> parse_suppressions(std::string_view text, const std::string& file,
                                                int first_line) {
  std::vector<SuppressionRule> rules;
  for (int number = first_line; !text.empty(); ++number) {
    // Files joined with cat have a byte order mark on a later line too.
    const std::string_view whole = trim(without_bom(take_line(text)));
    if (contains(whole, "\r")) {
      throw UsageError(
          fmt::format("{}:{}: lines end in CR alone; save the file with LF or CRLF", file, number));
    }
    const std::string_view line = without_rule_comment(whole);
    if (!line.empty()) rules.push_back(parse_rule(line, file, number));
  }
  return rules;
}

std::string_view kind_of_rule(const SuppressionRule& rule) {
  return std::string_view(rule.rule).substr(0, rule.rule.find(':'));
}

std::string_view pattern_of_rule(const SuppressionRule& rule) {
  return std::string_view(rule.rule).substr(rule.rule.find(':') + 1);
}

std::string suppression_file_for(Tool tool, const std::vector<SuppressionRule>& rules) {
  std::string text;
  for (const SuppressionRule& rule : rules) {
    if (tool_of_suppression_kind(kind_of_rule(rule)) == tool) text.append(rule.rule).append("\n");
  }
  return text;
}

bool suppression_matches(std::string_view pattern, std::string_view subject) {
  if (subject.empty()) return false;
  bool at_start = consume(pattern, "^");
  bool after_star = false;
  while (!pattern.empty()) {
    if (pattern.starts_with('$')) return subject.empty() || after_star;
    after_star = consume(pattern, "*");
    if (!after_star) {
      const std::string_view piece = pattern.substr(0, pattern.find_first_of("*$"));
      const std::size_t place = subject.find(piece);
      if (place == std::string_view::npos || (at_start && place != 0)) return false;
      subject.remove_prefix(place + piece.size());
      pattern.remove_prefix(piece.size());
    }
    at_start = false;
  }
  return true;
}

bool suppression_matches_frame(std::string_view pattern, const Frame& frame) {
  return suppression_matches(pattern, frame.function) || suppression_matches(pattern, frame.file) ||
         suppression_matches(pattern, frame.module);
}

const SuppressionRule* own_rule_for(const Finding& finding, const std::vector<SuppressionRule>& rules) {
  const bool is_builtin = finding.tool == Tool::ubsan && finding.kind == "builtin";
  if ((!is_builtin && finding.kind != device_leak_kind) || finding.stacks.empty()) return nullptr;
  std::span<const Frame> frames = finding.stacks.front().frames;
  if (is_builtin && !frames.empty()) frames = frames.first(1);
  for (const SuppressionRule& rule : rules) {
    const auto matches = [&](const Frame& frame) {
      return suppression_matches_frame(pattern_of_rule(rule), frame);
    };
    if (kind_of_rule(rule) == (is_builtin ? builtin_check : device_leak_kind) &&
        std::ranges::any_of(frames, matches))
      return &rule;
  }
  return nullptr;
}

}  // namespace sanrun
