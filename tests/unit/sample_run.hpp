// Events of a made-up run, for the tests of the journal and the reports.
#pragma once

#include <string>
#include <vector>

#include "model/events.hpp"
#include "results/fold.hpp"

namespace sanrun {

// One binary, "gemm-test", whose tests all run in process 1.
struct SampleRun {
  explicit SampleRun(const std::vector<std::string>& names, std::vector<SuppressionRule> rules = {}) {
    add(RunStarted{.tests_in_all_shards = names.size(),
                   .suppressions = std::move(rules),
                   .rerun_words = {"sanrun", "run"}});
    BinarySelected binary{.name = "gemm-test", .path = "/my build/gemm-test"};
    ProcessStarted process{.process = 1, .log = "logs/process-1.log"};
    for (const std::string& name : names) {
      process.tests.push_back(static_cast<TestIndex>(binary.tests.size()));
      binary.tests.push_back({.name = name});
    }
    add(binary).add(process);
  }

  SampleRun& add(Event event) {
    events.push_back(std::move(event));
    return *this;
  }

  SampleRun& ends_as(TestIndex test, Status status) {
    add(AttemptSeen{test, {.process = 1, .status = status, .seconds = 0.25}});
    return add(VerdictReached{test, {.status = status, .confirmed = is_red(status)}});
  }

  SampleRun& finds_leak() {
    return add(FindingFound{0,
                            {.id = "9f2c41d07be3",
                             .tool = Tool::lsan,
                             .kind = "memory-leak",
                             .function = "make_workspace",
                             .text = "Direct leak of 64 byte(s)"}});
  }

  SampleRun& leaks_in(TestIndex test) {
    add(FindingSighted{.id = "9f2c41d07be3", .process = 1, .test = test, .bytes = 64, .objects = 1});
    add(AttemptSeen{
        test,
        {.process = 1, .status = Status::failed, .findings = {"9f2c41d07be3"}, .output = "own output"}});
    return add(
        VerdictReached{test, {.status = Status::failed, .confirmed = true, .findings = {"9f2c41d07be3"}}});
  }

  SampleRun& end(int signal = 0) { return add(RunEnded{.seconds = 2, .signal = signal}); }

  Results results() const {
    Fold fold;
    for (const Event& event : events) fold.add(event);
    return std::move(fold).finish();
  }

  std::vector<Event> events;
};

}  // namespace sanrun
