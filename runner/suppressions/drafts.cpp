#include "suppressions/drafts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "findings/allocation_wrappers.hpp"
#include "findings/frames.hpp"
#include "findings/identity.hpp"
#include "suppressions/rules.hpp"
#include "text/printable.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

// A finding's id rests on this many functions, so all its stacks share them.
constexpr std::size_t most_functions_tried = 3;

bool came_through_interceptor(const Finding& finding) {
  if (finding.stacks.empty() || finding.stacks.front().frames.empty()) return false;
  const Frame& top = finding.stacks.front().frames.front();
  const bool is_bad_range = contains(finding.kind, "overflow") || contains(finding.kind, "use-after") ||
                            contains(finding.kind, "overlap");
  return is_bad_range && !top.function.starts_with("__asan_") &&
         origin_of(top, split_function_name(top.function)) == FrameOrigin::sanitizer;
}

std::string rule_kind_for_thread_error(std::string_view kind) {
  if (contains(kind, "lock-order")) return "deadlock";
  for (const char* word : {"mutex", "thread", "signal"}) {
    if (contains(kind, word)) return word;
  }
  return "race";
}

// A finding's kind is only what GCC's and Clang's messages tell alike. The runtimes go by finer checks.
std::string rule_kind_for_check(const Finding& finding) {
  const auto is_a_check = [](std::string_view kind) {
    return kind != "undefined" && tool_of_suppression_kind(kind) == Tool::ubsan;
  };
  const std::string_view summary = text_before(text_after(finding.text, "Sanitizer: ").value_or(""), " ");
  const bool is_annotated = contains(finding.text, "_Nonnull ");
  if (finding.kind == "nonnull-attribute" && is_annotated) return "nullability-arg";
  if (finding.kind == "returns-nonnull-attribute" && is_annotated) return "nullability-return";
  if (finding.kind == "builtin") return std::string(builtin_check);
  if (summary == "implicit-signed-integer-truncation-or-sign-change") return std::string(two_implicit_checks);
  if (is_a_check(summary)) return std::string(summary);
  return is_a_check(finding.kind) ? finding.kind : "";
}

// Empty if there is none.
std::string rule_kind_for(const Finding& finding) {
  switch (finding.tool) {
    case Tool::lsan:
      return "leak";
    case Tool::gpu:
      // Rules do not reach the leaks that compute-sanitizer reports, which have no summary.
      return finding.kind == device_leak_kind && !finding.summary.empty() ? finding.kind : "";
    case Tool::ubsan:
      return rule_kind_for_check(finding);
    case Tool::tsan:
      return rule_kind_for_thread_error(finding.kind);
    case Tool::asan:
      return came_through_interceptor(finding) ? "interceptor_via_fun" : "";
    case Tool::msan:
      break;
  }
  return "";
}

// The frames at which the finding's tool looks.
std::vector<Frame> frames_seen_by_rules(const Finding& finding) {
  std::vector<Frame> frames;
  for (const Stack& stack : finding.stacks) {
    frames.insert(frames.end(), stack.frames.begin(), stack.frames.end());
    if (finding.tool != Tool::tsan) break;
  }
  std::erase_if(frames, [](const Frame& frame) { return frame.is_unseen_by_rules; });
  if (finding.tool == Tool::ubsan) {
    frames.resize(1);
    if (frames.front().file.empty()) frames.front().file = finding.file;
  }
  return frames;
}

// "^ns::Pool<*>::grow(": with any template arguments and parameters, and no return type.
std::string pattern_for_function(std::string_view function, std::string_view name) {
  std::string pattern = "^";
  int depth = 0;
  for (std::size_t at = 0; at < function.size(); ++at) {
    const char letter = function[at];
    const bool follows_name = depth == 0 && pattern.ends_with(name);
    if (follows_name && contains("(<[", function.substr(at, 1))) return pattern + letter;
    if (letter == '<' && depth++ == 0) pattern += "<*";
    if (letter == '>') --depth;
    if (depth > 0) continue;
    const bool ends_return_type =
        letter == ' ' && !pattern.ends_with("(anonymous") && !pattern.ends_with("operator");
    if (ends_return_type) pattern = "*";
    pattern += letter == '$' ? '*' : letter;
  }
  return pattern + "$";
}

std::string pattern_for_path(const std::filesystem::path& path, bool with_folder) {
  const std::string folder = with_folder ? path.parent_path().filename() : "";
  const std::string name = path.filename();
  if (!folder.empty() && folder != ".." && folder != ".") return fmt::format("{}/{}$", folder, name);
  return (path.has_parent_path() ? "/" : "^") + name + "$";
}

struct PatternChoice {
  std::string pattern;
  std::string breadth;
};

std::vector<PatternChoice> wide_choices(const Frame& frame) {
  std::vector<PatternChoice> choices;
  if (!frame.file.empty())
    choices.push_back({pattern_for_path(frame.file, true),
                       "It covers the whole source file: no function's name tells this code apart."});
  if (!frame.module.empty() && frame.module != unknown_module) {
    choices.push_back(
        {pattern_for_path(frame.module, false), "It covers the whole module, which has no symbols here."});
  }
  return choices;
}

bool is_wrapper_in(const Finding& finding, const Frame& frame) {
  return is_leak(finding) && frame.is_user_code && is_allocation_wrapper(split_function_name(frame.function));
}

// Functions, then those that make objects for many callers, then the test's body, its file and its module.
std::vector<PatternChoice> choices_for(const Finding& finding) {
  std::vector<Frame> frames = frames_seen_by_rules(finding);
  const bool has_wrapper =
      std::erase_if(frames, [&](const Frame& frame) { return is_wrapper_in(finding, frame); }) > 0;
  std::vector<PatternChoice> choices;
  std::vector<PatternChoice> later;
  for (const Frame& frame : frames) {
    const FunctionName function = split_function_name(frame.function);
    const bool is_wanted = frame.is_user_code || finding.tool == Tool::ubsan;
    if (!is_wanted || function.name.empty() || function.is_lambda) continue;
    const std::string pattern = pattern_for_function(frame.function, function.name);
    if (is_test_body(function)) {
      // GCC prints the bodies of all tests in unnamed namespaces alike.
      if (frame.function != "TestBody")
        later.push_back(
            {pattern,
             "It covers the whole test body: any other bug of this kind in that test is hidden too."});
      break;
    }
    if (function.name == "main") break;
    const bool serves_many = is_leak(finding) && is_named_like_a_constructor(function);
    if (!serves_many || !has_wrapper) (serves_many ? later : choices).push_back({pattern, ""});
    if (choices.size() + later.size() == most_functions_tried) break;
  }
  const bool has_function = !choices.empty() || !later.empty();
  choices.insert(choices.end(), later.begin(), later.end());
  if (has_function || has_wrapper) return choices;
  auto place = std::ranges::find_if(frames, &Frame::is_user_code);
  if (place == frames.end()) {
    place = std::ranges::find_if(frames, [&](const Frame& frame) {
      return finding.tool == Tool::ubsan ||
             origin_of(frame, split_function_name(frame.function)) == FrameOrigin::gpu_runtime;
    });
  }
  if (place != frames.end()) choices = wide_choices(*place);
  if (place != frames.end() && is_test_body(split_function_name(place->function))) {
    for (PatternChoice& choice : choices) choice.breadth += " That takes in each whole test body there.";
  }
  return choices;
}

bool survives_a_file(const std::string& rule) {
  return printable_line(rule) == rule && !contains(rule, " #");
}

}  // namespace

bool rule_hides(const SuppressionRule& rule, const Finding& finding) {
  const std::string_view pattern = pattern_of_rule(rule);
  const bool by_function_only = kind_of_rule(rule) == "interceptor_via_fun";
  if (kind_of_rule(rule) != rule_kind_for(finding)) return false;
  return std::ranges::any_of(frames_seen_by_rules(finding), [&](const Frame& frame) {
    return by_function_only ? suppression_matches(pattern, frame.function)
                            : suppression_matches_frame(pattern, frame);
  });
}

std::optional<std::string> wrapper_matched(const SuppressionRule& rule, const Finding& finding) {
  if (kind_of_rule(rule) != rule_kind_for(finding)) return std::nullopt;
  for (const Frame& frame : frames_seen_by_rules(finding)) {
    if (is_wrapper_in(finding, frame) && suppression_matches(pattern_of_rule(rule), frame.function))
      return split_function_name(frame.function).qualified;
  }
  return std::nullopt;
}

std::vector<RuleDraft> rules_to_try(const Finding& finding) {
  const std::string kind = rule_kind_for(finding);
  // In a cycle, which object holds the others is a guess.
  if (kind.empty() || finding.text.starts_with("Indirect leak")) return {};
  std::vector<RuleDraft> drafts;
  for (const PatternChoice& choice : choices_for(finding)) {
    RuleDraft draft{{.rule = kind + ":" + choice.pattern}, choice.breadth};
    if (survives_a_file(draft.rule.rule) && rule_hides(draft.rule, finding))
      drafts.push_back(std::move(draft));
  }
  return drafts;
}

}  // namespace sanrun
