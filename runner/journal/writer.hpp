// Appends a run's events to its journal. Failures are std::system_error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "model/events.hpp"
#include "os/files.hpp"

namespace sanrun {

class JournalWriter {
 public:
  explicit JournalWriter(const std::filesystem::path& path);

  void append(const Event& event);
  // After this, what was appended survives the death of the process.
  void flush();

 private:
  bool hold_as_pass(const Event& event);
  void encode_passes();
  void encode_tests(const std::vector<TestCase>& tests);
  void add_line(const std::string& line);

  struct Passes {
    std::vector<TestIndex> tests;
    std::vector<ProcessNumber> processes;
    std::vector<std::int64_t> microseconds;
    std::vector<TestIndex> verdicts;
  };
  Descriptor file_;
  std::string lines_;
  Passes passes_;
};

}  // namespace sanrun
