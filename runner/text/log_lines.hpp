// Cuts a stream of bytes into the lines that a tool printed, without what terminals and CI systems add.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sanrun {

// Lines end in LF, CRLF or CR and lose their colour escapes. One past 64 KiB loses its middle: a frame
// begins at its head, and a report that follows output with no newline is at its tail.
class LineSplitter {
 public:
  // Takes the next whole line from `bytes`, or keeps all of them for later. Valid until the next call.
  std::optional<std::string_view> next(std::string_view& bytes);
  // The last line, which no newline ended.
  std::string_view rest();

 private:
  void keep(std::string_view piece);

  std::string pending_;
  std::string line_;
  bool after_cr_ = false;
};

struct LabelledLine {
  int label = 0;  // tells apart the processes behind "12: " and "13: "; 0 for none
  std::string_view text;
};

// Drops timestamps, the labels of ctest and srun, and GoogleTest's "[  DEATH   ] ".
LabelledLine without_log_prefixes(std::string_view line);

}  // namespace sanrun
