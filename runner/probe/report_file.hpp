// The file to which one copy of a runtime's reporting code writes.
//
// Left to itself, the runtime opens it for the first report. That fails in a full descriptor table, and
// otherwise shows the test a new descriptor. So the probe opens it in advance, out of the tests' way.
#pragma once

#include <sys/stat.h>

#include <atomic>
#include <string_view>

#include "probe/plain.hpp"

namespace sanrun::probe {

class ReportFile {
 public:
  using SetPath = void(const char*);
  using SetDescriptor = void(void*);

  // Without `set_path`, everything else here does nothing.
  void start(std::string_view name, SetPath* set_path, SetDescriptor* set_descriptor);

  // Makes the runtime write here, unless it already has.
  void reclaim();
  // Gives what was written a name of its own, which is empty if nothing was.
  Text set_aside();

  bool uses_descriptor_in(unsigned first, unsigned last) const;
  // Leaves the opening to the runtime until the next reclaim(). Set the reports aside first.
  void let_go();
  void redirect(const char* path);

 private:
  bool is_written();
  void open_in_advance();
  void close_own();

  SetPath* set_path_ = nullptr;
  SetDescriptor* set_descriptor_ = nullptr;
  Text prefix_;
  Text path_;
  std::atomic<int> lent_{-1};  // the runtime closes this one whenever it is given a path
  std::atomic<int> own_{-1};
  ino_t inode_ = 0;
};

}  // namespace sanrun::probe
