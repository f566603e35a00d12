// Puts the source lines into each finding on its way to the journal, so that a moved folder keeps them.
#pragma once

#include <vector>

#include "host/source_lines.hpp"
#include "launch/target.hpp"
#include "model/events.hpp"

namespace sanrun {

class SourceAdder : public EventSink {
 public:
  SourceAdder(const std::vector<Target>& targets, EventSink& next) : targets_(&targets), next_(&next) {}

  void record(const Event& event) override {
    const auto* const found = std::get_if<FindingFound>(&event);
    if (found == nullptr) return next_->record(event);
    FindingFound with_source = *found;
    with_source.finding.source = find_source_lines(found->finding, (*targets_)[found->binary].path());
    next_->record(with_source);
  }
  void tick(const Progress& progress) override { next_->tick(progress); }

 private:
  const std::vector<Target>* targets_;
  EventSink* next_;
};

}  // namespace sanrun
