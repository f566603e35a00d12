// What is known about one test. Nearly all pass at the first try, and those take no memory but their name.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/finding.hpp"
#include "model/test.hpp"

namespace sanrun {

// It passed, and there is no more to say.
bool is_plain_pass(const Attempt& attempt);
bool is_plain_pass(const Verdict& verdict);
// It would be red without its findings too.
bool fails_by_itself(const Attempt& attempt);

class TestResult {
 public:
  TestResult(std::string name, BinaryIndex binary, bool is_disabled = false)
      : name_(std::move(name)), binary_(binary), is_disabled_(is_disabled) {}

  void add(const Attempt& attempt);
  void add_death_report(const Finding& finding);
  void decide(const Verdict& verdict);
  void withdraw_green_verdict();
  // Gives a test that has no verdict the one that its attempts allow.
  void settle();
  // The first release named no causes. It cleared a failure after a red test by any attempt that lacked it.
  void infer_clearings();
  // For a merge: takes over the attempts of `other`, whose processes and tests are numbered otherwise.
  void add_attempts_of(const TestResult& other, ProcessNumber process_offset,
                       const std::vector<TestIndex>& indexes);
  // In an attempt that nothing has cleared.
  bool fails_apart_from_findings() const;
  // It is green, and was red through no fault of its own.
  bool was_cleared() const;

  // It is red, and no run without the tests before it has shown that it is red alone.
  bool may_need_earlier_tests() const {
    return is_red(status()) && (verdict().passes_alone || verdict().untried_alone || !verdict().confirmed);
  }

  const std::string& name() const { return name_; }
  BinaryIndex binary() const { return binary_; }
  bool is_disabled() const { return is_disabled_; }
  const Verdict& verdict() const;
  Status status() const { return verdict().status; }
  std::vector<Attempt> attempts() const;
  std::vector<Finding> death_reports() const;
  double seconds() const { return seconds_; }         // of the latest attempt
  ProcessNumber process() const { return process_; }  // of the latest attempt; 0 for none
  // One plain attempt and a plain verdict.
  bool passed_at_once() const { return decided_ && !history_ && process_ != 0; }

 private:
  struct History {
    Verdict verdict;
    std::vector<Attempt> attempts;
    std::vector<Finding> death_reports;
  };
  History& history();

  std::string name_;
  std::unique_ptr<History> history_;  // none while every attempt and verdict fits the fields below
  double seconds_ = 0;
  ProcessNumber process_ = 0;
  BinaryIndex binary_ = 0;
  bool is_disabled_ = false;
  bool decided_ = false;
};

}  // namespace sanrun
