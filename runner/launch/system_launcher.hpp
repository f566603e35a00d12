// The one owner of the run's real processes, on one thread.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "launch/launcher.hpp"
#include "launch/live_view.hpp"
#include "launch/program_watch.hpp"
#include "launch/servers.hpp"
#include "os/descendants.hpp"
#include "os/event_loop.hpp"
#include "os/files.hpp"

namespace sanrun {

class SystemLauncher : public Launcher {
 public:
  SystemLauncher(TimeLimits limits, std::filesystem::path scratch, LiveView view = {false, false});

  void start(LaunchRequest request) override;
  std::vector<EndedProcess> wait() override;
  std::vector<RunningProcess> running() const override;
  std::vector<TestIndex> hand_over(ProcessNumber process, std::size_t count) override {
    return processes_.at(process).launch->hand_over(count, buffer_);
  }
  Usage usage_of(ProcessNumber process) const override;
  void interrupt(ProcessNumber process) override { processes_.at(process).launch->interrupt(false); }
  std::vector<Orphan> end_all() override;
  // Before end_all().
  std::vector<Event> findings_of_servers() const { return servers_.findings(); }

  Progress progress() override;
  std::optional<ProblemSeen> change_of(const Target& target) const override {
    return programs_.change_of(target);
  }
  // Since sanrun started.
  double seconds() const override;
  int stop_signal() const override { return loop_.first_signal(); }
  bool is_out_of_time() const override { return is_out_of_time_; }

 private:
  struct Process {
    std::unique_ptr<Launch> launch;
    ProcessOutcome outcome;
    std::unique_ptr<DeviceCheckup> checkup;  // of its GPUs, once it has ended
  };

  // True once it and its checkup are over.
  bool attend(Process& process, bool& is_flooded);
  EndedProcess conclude(Process process);

  TimeLimits limits_;
  std::filesystem::path scratch_;
  std::optional<ScratchFolder> tmpdir_of_run_;
  LiveView view_;
  EventLoop loop_;
  OrphanReaper reaper_;
  ProgramWatch programs_;
  Servers servers_;
  std::map<ProcessNumber, Process> processes_;
  std::vector<char> buffer_;
  bool is_out_of_time_ = false;
};

}  // namespace sanrun
