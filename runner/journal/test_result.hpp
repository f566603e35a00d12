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

class TestResult {
 public:
  TestResult(std::string name, BinaryIndex binary) : name_(std::move(name)), binary_(binary) {}

  void add(const Attempt& attempt);
  void add_death_report(const Finding& finding);
  void decide(const Verdict& verdict);
  // Gives a test that has no verdict the one that its attempts allow.
  void settle();
  // For a merge: takes over the attempts of `other`, whose processes and tests are numbered otherwise.
  void add_attempts_of(const TestResult& other, ProcessNumber process_offset,
                       const std::vector<TestIndex>& indexes);
  // A hang or a failed assertion. One that only followed other red tests counts unless an attempt lacked it.
  bool fails_apart_from_findings() const;

  // It is red, and no run without the tests before it has shown that it is red alone.
  bool may_need_earlier_tests() const {
    return is_red(status()) && (verdict().passes_alone || !verdict().confirmed);
  }

  const std::string& name() const { return name_; }
  BinaryIndex binary() const { return binary_; }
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
  bool decided_ = false;
};

}  // namespace sanrun
