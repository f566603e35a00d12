#include "frameworks/case_lines.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "text/log_lines.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using probe::Moment;
using Events = std::vector<FrameworkEvent>;

class CaseReader : public EventReader {
 public:
  CaseReader(const CaseRules& rules, const CaseOrder& listed, const std::vector<std::string_view>& selected)
      : patterns_{{{CasePattern(rules.failed), Status::failed},
                   {CasePattern(rules.skipped), Status::skipped},
                   {CasePattern(rules.passed), Status::passed}}},
        listed_(&listed) {
    const std::set<std::string_view> wanted(selected.begin(), selected.end());
    for (const std::string& name : listed) {
      if (!wanted.contains(name)) continue;
      unreported_[name].insert(expected_.size());
      expected_.emplace_back(name);
    }
  }

  void read(std::string_view bytes, Events& /*events*/) override {
    while (const auto line = lines_.next(bytes)) read_line(*line);
  }

  void reach(Moment moment, Events& events) override {
    if (has_ended_) return;
    if (moment == Moment::main_begins) {
      events.insert(events.end(), {ProgramStarted{}, SuiteStarted{}});
      return start_next(events);
    }
    has_ended_ = moment != Moment::line;
    if (has_ended_) read_line(lines_.rest());
    if (results_.size() > 1) events.emplace_back(StretchShared{});
    for (const Result& result : results_) end_case(result, events);
    if (!std::exchange(results_, {}).empty()) start_next(events);
    if (has_printed_more_ || has_ended_) tell_last_end(events);
    if (has_ended_) end_program(moment, events);
  }

  bool is_code_of_failed_tests(int /*code*/) const override { return true; }

 private:
  struct Result {
    std::string_view name;
    Status status = Status::failed;
    std::string line;
  };

  std::optional<std::string_view> listed_name(std::string_view name) const {
    if (const auto selected = unreported_.find(name); selected != unreported_.end()) return selected->first;
    const auto other = name.empty() ? listed_->end() : std::ranges::find(*listed_, name);
    return other == listed_->end() ? std::nullopt : std::optional<std::string_view>(*other);
  }

  void read_line(std::string_view line) {
    line = trim(line);
    if (line.empty()) return;
    has_printed_more_ = true;
    for (const auto& [pattern, status] : patterns_) {
      const auto name = listed_name(pattern.name_in(line).value_or(""));
      if (!name) continue;
      results_.push_back({*name, status, std::string(line)});
      has_printed_more_ = false;
      return;
    }
  }

  bool is_unreported(std::size_t place) const { return unreported_.at(expected_[place]).contains(place); }

  void start_next(Events& events) {
    while (next_ < expected_.size() && !is_unreported(next_)) ++next_;
    // With no case to follow, what the last one does after its line is surely its own.
    if (next_ == expected_.size()) return;
    tell_last_end(events);
    open_ = expected_[next_];
    events.emplace_back(TestStarted{.name = std::string(*open_), .has_unseen_start = true});
  }

  void tick_off(std::string_view name) {
    reported_.insert(name);
    const auto found = unreported_.find(name);
    if (found == unreported_.end() || found->second.empty()) return;
    std::set<std::size_t>& places = found->second;
    const auto ahead = places.lower_bound(next_);
    next_ = places.extract(ahead != places.end() ? ahead : places.begin()).value();
  }

  void end_case(const Result& result, Events& events) {
    tell_last_end(events);
    if (!open_) events.emplace_back(TestStarted{.name = std::string(result.name)});
    if (open_ && *open_ != result.name) events.emplace_back(StretchReassigned{std::string(result.name)});
    if (result.status != Status::passed) events.emplace_back(Remark{.text = result.line});
    tick_off(result.name);
    open_.reset();
    has_just_failed_ = result.status == Status::failed;
    has_failed_ = has_failed_ || has_just_failed_;
    last_end_ = {.passed = result.status == Status::passed,
                 .skipped = result.status == Status::skipped,
                 .is_timed = false};
  }

  void tell_last_end(Events& events) {
    if (last_end_) events.emplace_back(*last_end_);
    last_end_.reset();
  }

  void fail_unreported(std::string_view name, Events& events) {
    if (!std::exchange(open_, std::nullopt)) events.emplace_back(TestStarted{.name = std::string(name)});
    events.insert(events.end(), {Remark{.text = "it was asked for, and no line reported it"},
                                 TestEnded{.skipped = false, .is_timed = false}});
    unreported_.at(name).clear();
    has_failed_ = true;
  }

  void end_program(Moment moment, Events& events) {
    // Many programs stop at their first failure. The cases that were still to come then get another process.
    if (open_ && has_just_failed_) {
      events.emplace_back(StretchReassigned{});
      open_.reset();
    }
    if (open_ && moment == Moment::exit) return;  // that case has cut the process off
    if (open_) fail_unreported(*open_, events);
    for (std::size_t place = 0; place < expected_.size(); ++place) {
      const bool was_to_come = has_just_failed_ && place >= next_ && !reported_.contains(expected_[place]);
      if (is_unreported(place) && !was_to_come) fail_unreported(expected_[place], events);
    }
    events.insert(events.end(), {SuiteEnded{.passed = !has_failed_}, ProgramEnded{.passed = !has_failed_}});
  }

  std::array<std::pair<CasePattern, Status>, 3> patterns_;
  const CaseOrder* listed_;
  std::vector<std::string_view> expected_;
  std::map<std::string_view, std::set<std::size_t>, std::less<>> unreported_;  // places in `expected_`
  std::set<std::string_view> reported_;
  std::size_t next_ = 0;
  LineSplitter lines_;
  std::vector<Result> results_;  // since the last moment
  std::optional<std::string_view> open_;
  std::optional<TestEnded> last_end_;  // of a case that has been reported and is still open
  bool has_printed_more_ = false;      // since the last result
  bool has_just_failed_ = false;
  bool has_failed_ = false;
  bool has_ended_ = false;
};

}  // namespace

CasePattern::CasePattern(const std::string& pattern) {
  if (!pattern.empty()) regex_.emplace(pattern);
}

std::optional<std::string_view> CasePattern::name_in(std::string_view line) const {
  try {
    const auto groups = regex_ ? regex_->search(line) : std::nullopt;
    if (groups && groups->size() > 1 && !trim(groups->at(1)).empty()) return trim(groups->at(1));
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): too many steps are no match
  }
  return std::nullopt;
}

std::unique_ptr<EventReader> case_reader(const CaseRules& rules, const CaseOrder& listed,
                                         const std::vector<std::string_view>& selected) {
  return std::make_unique<CaseReader>(rules, listed, selected);
}

}  // namespace sanrun
