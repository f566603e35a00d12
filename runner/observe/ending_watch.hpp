// Watches a plain program's output for its patterns, and judges its exit code as CTest does.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"
#include "model/test.hpp"
#include "observe/cmake_regex.hpp"

namespace sanrun {

class EndingWatch {
 public:
  struct Judgement {
    Status status;
    std::string reason;
  };

  explicit EndingWatch(const EndingRules& rules);

  void read_output(std::string_view bytes, double now);
  // When one of the timeout patterns first showed.
  std::optional<double> timeout_matched_at() const { return timeout_matched_at_; }
  // For a program that has exited.
  Judgement judge(int code);
  // As in CTest, a malformed pattern matches nothing.
  const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  struct Search {
    const std::vector<std::string>* kind;  // the list in the rules that it is from
    std::string_view pattern;
    CmakeRegex regex;
  };

  std::optional<std::string_view> found_among(const std::vector<std::string>& patterns) const;
  Judgement by_patterns_and_code(int code) const;

  const EndingRules* rules_;
  std::vector<Search> searches_;
  std::vector<std::string> complaints_;
  std::optional<double> timeout_matched_at_;
  char last_byte_ = '\n';
};

}  // namespace sanrun
