// What the console says while tests run: a first line, a line for each red verdict, and the progress,
// as a bar on a terminal and as a line now and then anywhere else. Each call gives the text to print.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "journal/results.hpp"
#include "report/console_text.hpp"

namespace sanrun {

class LiveConsole {
 public:
  LiveConsole(bool interactive, bool colour) : interactive_(interactive), colour_(colour) {}

  // `so_far` already holds the event.
  std::string after(const Event& event, const Results& so_far);
  std::string tick(const Progress& progress, const Results& so_far, std::size_t columns);
  std::string erase_bar();

 private:
  void greet(const Results& so_far, ConsoleText& text);
  void announce(TestIndex test, Status status, const Results& so_far, ConsoleText& text);
  std::string describe_progress(const Progress& progress) const;
  std::string bar(const Progress& progress, std::size_t columns) const;

  bool interactive_;
  bool colour_;
  bool greeted_ = false;
  bool bar_is_shown_ = false;
  double next_line_at_ = 10;
  // Start-up can take minutes, and says nothing about the pace of the tests.
  std::optional<Progress> first_done_;
  std::map<TestIndex, Status> announced_;
};

}  // namespace sanrun
