#include "observe/ending_watch.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace sanrun {

EndingWatch::EndingWatch(const EndingRules& rules) : rules_(&rules) {
  for (const auto* kind :
       {&rules.pass_patterns, &rules.fail_patterns, &rules.skip_patterns, &rules.timeout_patterns}) {
    for (const std::string& pattern : *kind) {
      try {
        searches_.push_back({kind, pattern, CmakeRegex(pattern)});
      } catch (const std::invalid_argument& error) {
        complaints_.push_back(fmt::format("the pattern '{}' matches nothing, as {}", pattern, error.what()));
      }
    }
  }
}

void EndingWatch::read_output(std::string_view bytes, double now) {
  if (searches_.empty()) return;
  // CTest ends a line at LF or NUL, and drops a CR before either.
  std::string text;
  for (const char byte : bytes) {
    const char letter = byte == '\0' ? '\n' : byte;
    if (last_byte_ == '\r' && letter != '\n') text += '\r';
    if (letter != '\r') text += letter;
    last_byte_ = letter;
  }
  for (Search& search : searches_) search.regex.feed(text);
  if (!timeout_matched_at_ && found_among(rules_->timeout_patterns)) timeout_matched_at_ = now;
}

std::optional<std::string_view> EndingWatch::found_among(const std::vector<std::string>& patterns) const {
  for (const Search& search : searches_) {
    if (search.kind == &patterns && search.regex.is_found()) return search.pattern;
  }
  return std::nullopt;
}

EndingWatch::Judgement EndingWatch::by_patterns_and_code(int code) const {
  if (const auto pattern = found_among(rules_->fail_patterns))
    return {Status::failed, fmt::format("its output matches the fail pattern '{}'", *pattern)};
  if (const auto pattern = found_among(rules_->pass_patterns))
    return {Status::passed, fmt::format("its output matches the pass pattern '{}'", *pattern)};
  if (!rules_->pass_patterns.empty()) {
    return {Status::failed,
            fmt::format("its output does not match the pass pattern '{}'{}", rules_->pass_patterns.front(),
                        rules_->pass_patterns.size() > 1 ? " or another" : "")};
  }
  return {code == 0 ? Status::passed : Status::failed, fmt::format("it exited with code {}", code)};
}

EndingWatch::Judgement EndingWatch::judge(int code) {
  // CTest ends an unfinished last line.
  if (last_byte_ != '\n') read_output("\n", 0);
  for (Search& search : searches_) search.regex.finish();
  if (code == rules_->skip_code) return {Status::skipped, fmt::format("it exited with code {}", code)};
  if (const auto pattern = found_among(rules_->skip_patterns))
    return {Status::skipped, fmt::format("its output matches the skip pattern '{}'", *pattern)};
  Judgement judgement = by_patterns_and_code(code);
  if (!rules_->will_fail) return judgement;
  if (judgement.status == Status::failed) return {Status::passed, {}};
  return {Status::failed, "it was expected to fail, but " + judgement.reason};
}

}  // namespace sanrun
