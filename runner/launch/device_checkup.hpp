// The health check of a process's GPUs after that process has cast doubt on them. A device is sick once it
// has failed twice in a row, since one that is being reset fails once.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "launch/launch.hpp"

namespace sanrun {

struct SickDevice {
  Device device;
  std::string symptom;
  bool is_full = false;

  std::string describe() const;
};

ProblemSeen no_device_left();

bool casts_doubt_on_devices(const ProcessOutcome& outcome);

class DeviceCheckup {
 public:
  DeviceCheckup(EventLoop& loop, OrphanReaper& reaper, const Launch& launch, double limit_seconds);

  // Never waits. True once every device has been checked.
  bool attend(std::span<char> buffer);
  const std::vector<SickDevice>& sick() const { return sick_; }

 private:
  void start();

  EventLoop* loop_;
  OrphanReaper* reaper_;
  const TestEnvironment* environment_;
  double limit_seconds_;
  std::vector<Device> waiting_;  // the last is being checked
  OutputPipe pipe_;
  std::unique_ptr<Child> child_;
  Stopwatch clock_;
  int failures_ = 0;
  std::vector<SickDevice> sick_;
};

}  // namespace sanrun
