// Writes what the verdict module sees and decides as events, and announces each finding once.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/events.hpp"
#include "model/outcome.hpp"
#include "model/test_list.hpp"

namespace sanrun {

// Each id once, in order.
void add_ids(std::vector<std::string>& ids, const std::vector<std::string>& more);
std::vector<std::string> ids_of(const std::vector<Finding>& findings);
// A finding makes a test red, whatever its framework said.
Status status_of(const TestRun& run);

class Ledger {
 public:
  Ledger(EventSink& sink, BinaryIndex binary, std::string binary_name, const TestList& tests,
         std::map<std::string, std::size_t>& sightings);

  BinaryIndex binary() const { return binary_; }
  const std::string& binary_name() const { return binary_name_; }
  std::string id_of(TestIndex test) const;

  // An attempt can be written early, and again once its process has ended; its findings only once.
  void attempt(ProcessNumber process, const TestRun& run, std::optional<TestIndex> followed);
  void sightings(ProcessNumber process, const TestRun& run);
  void found(const Finding& finding);
  void sighting(ProcessNumber process, const OutsideFinding& outside);
  void death_report(TestIndex test, const DeathReport& report);
  void verdict(TestIndex test, Verdict verdict);
  void not_run(const std::vector<TestIndex>& tests, const std::string& reason);
  void problem(ProblemSeen problem);
  void warn(std::string text);

  // A test is red or did not run, or something went wrong outside the tests.
  bool has_failure() const { return has_failure_; }
  // The red verdict that a test has been given, if any.
  const Verdict* red_verdict(TestIndex test) const;

 private:
  EventSink* sink_;
  BinaryIndex binary_;
  std::string binary_name_;
  const TestList* tests_;
  std::map<std::string, std::size_t>* sightings_;  // by finding id, through the whole run
  std::map<TestIndex, Verdict> red_verdicts_;
  bool has_failure_ = false;
};

}  // namespace sanrun
