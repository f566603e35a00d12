// What someone who watches a run is told about its running processes: slow tests, and with --stream their
// output.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "launch/launch.hpp"

namespace sanrun {

class LiveView {
 public:
  LiveView(bool streams_output, bool names_processes)
      : streams_output_(streams_output), names_processes_(names_processes) {}

  // Once its log has been flushed.
  void watch(const Launch& launch);
  void has_ended(const Launch& launch);
  // Moves what is new into `progress`.
  void tell(Progress& progress);

 private:
  struct Watched {
    std::size_t bytes_shown = 0;
    std::string slow_activity;
    double next_notice_seconds = 0;
  };

  void read_output(const Launch& launch, bool to_the_end);

  bool streams_output_;
  bool names_processes_;
  std::map<ProcessNumber, Watched> watched_;
  std::string output_;
  std::vector<Progress::Running> slow_;
};

}  // namespace sanrun
