#include "observe/line_watch.hpp"

#include <utility>

#include "text/strings.hpp"

namespace sanrun {
namespace {

// Of a longer line, only the part from the text on is kept.
constexpr std::size_t longest_watched_line = 4096;

}  // namespace

void LineWatch::look_at_line() {
  for (const std::string& text : texts_) {
    const std::size_t at = line_.find(text);
    if (found_ || at == std::string::npos) continue;
    found_ = trim(line_.substr(line_.size() > longest_watched_line ? at : 0, longest_watched_line));
  }
}

void LineWatch::feed(std::string_view bytes) {
  if (!rules_.skip_patterns.empty() && !patterns_) patterns_.emplace(rules_);
  if (patterns_) patterns_->read_output(bytes, 0);
  while (!texts_.empty() && !found_ && !bytes.empty()) {
    const bool ends_line = contains(bytes, "\n");
    line_ += take_until(bytes, '\n');
    if (!ends_line && line_.size() <= 2 * longest_watched_line) return;
    look_at_line();
    line_.erase(0, line_.size() - (ends_line ? 0 : longest_watched_line + 1));
  }
}

std::optional<std::string> LineWatch::take() {
  look_at_line();
  line_.clear();
  if (patterns_ && !found_) {
    if (auto [status, reason] = patterns_->judge(0); status == Status::skipped) found_ = std::move(reason);
  }
  patterns_.reset();
  return std::exchange(found_, std::nullopt);
}

}  // namespace sanrun
