#include "engine/source_adder.hpp"

#include <algorithm>

#include "host/source_lines.hpp"
#include "text/assertion_place.hpp"

namespace sanrun {

void SourceAdder::record(const Event& event) {
  const auto* const seen = std::get_if<AttemptSeen>(&event);
  if (const auto* const found = std::get_if<FindingFound>(&event)) {
    FindingFound with_source = *found;
    with_source.finding.source =
        lines_at({found->finding.file, found->finding.line}, (*targets_)[found->binary]);
    next_->record(std::move(with_source));
  } else if (seen != nullptr && seen->attempt.status == Status::failed) {
    const auto comes_before = [&](const Target& target) { return target.tests.end() <= seen->test; };
    AttemptSeen with_source = *seen;
    with_source.attempt.source = lines_at(assertion_place(seen->attempt.message),
                                          *std::ranges::partition_point(*targets_, comes_before));
    next_->record(std::move(with_source));
  } else {
    next_->record(event);
  }
}

const SourceLines& SourceAdder::lines_at(const SourcePlace& place, const Target& target) {
  const auto [known, is_new] = found_.try_emplace({&target, place});
  if (is_new) known->second = find_source_lines(place, target.path());
  return known->second;
}

}  // namespace sanrun
