// Puts the source lines into each finding and failed assertion on its way to the journal, so that a moved
// folder keeps them.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "launch/target.hpp"
#include "model/events.hpp"

namespace sanrun {

class SourceAdder : public EventSink {
 public:
  SourceAdder(const std::vector<Target>& targets, EventSink& next) : targets_(&targets), next_(&next) {}

  void record(const Event& event) override;
  void tick(const Progress& progress) override { next_->tick(progress); }

 private:
  const SourceLines& lines_at(const SourcePlace& place, const Target& target);

  const std::vector<Target>* targets_;
  EventSink* next_;
  // Thousands of tests can fail at one line.
  std::map<std::pair<const Target*, SourcePlace>, SourceLines> found_;
};

}  // namespace sanrun
