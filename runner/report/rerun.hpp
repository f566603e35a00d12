// The shell command that shows a failure again.
//
// What fails only among other tests is replayed from a list of names. A process has one list, which goes
// as far as the last of its tests that needs it, so the lists are never longer than the run.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "journal/results.hpp"

namespace sanrun {

class Reruns {
 public:
  // `results` must outlive this.
  Reruns(const Results& results, const std::filesystem::path& folder);

  std::string of_test(TestIndex test) const;
  std::string of_finding(const FindingResult& finding) const;
  std::optional<std::string> of_problem(const ProblemSeen& problem) const;

  void write_replay_lists() const;

 private:
  void replay_at_least(const ProcessStarted& process, std::span<const TestIndex> tests);
  const ProcessStarted* replay_for(const TestResult& test) const;
  const ProcessStarted* replay_for(const FindingResult& finding) const;
  const ProcessStarted* replay_for(const ProblemSeen& problem) const;
  const ProcessStarted* with_tests(ProcessNumber number) const;
  bool is_rerun(BinaryIndex binary) const;
  std::string from_folder(BinaryIndex binary, const std::vector<std::string>& selection) const;
  std::string replay(BinaryIndex binary, ProcessNumber process) const;
  std::string outside_tests(BinaryIndex binary, const std::string& suite, ProcessNumber process) const;
  std::string alone(const TestResult& test) const;
  std::string command_with(BinaryIndex binary, const std::vector<std::string>& selection) const;
  std::string command(BinaryIndex binary, const std::string& flag, const std::string& value) const;

  const Results* results_;
  std::filesystem::path folder_;
  std::map<ProcessNumber, std::span<const TestIndex>> replayed_;
};

}  // namespace sanrun
