// Gives a process's GPU faults and device leaks to their tests.
//
// A GPU runtime prints its faults among the test's output. Such text counts only where something else has
// made the test red: the process died, an assertion failed, or the probe's wait for the device did.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "model/device.hpp"
#include "observe/device_objects.hpp"
#include "observe/leak_pinner.hpp"
#include "observe/report_pinner.hpp"

namespace sanrun {

struct DevicePlan {
  GpuVendor vendor = GpuVendor::amd;
  DeviceLeaks leaks = DeviceLeaks::off;
  const std::vector<SuppressionRule>* suppressions = nullptr;
  NameFrame name_frame;
  std::filesystem::path wrapper_log;  // compute-sanitizer's
};

class DevicePinner {
 public:
  DevicePinner(const DevicePlan& plan, Timeline& timeline, ReportPinner& reports, LeakPinner& leaks)
      : plan_(&plan), timeline_(&timeline), reports_(&reports), leaks_(&leaks) {}

  void note_error(int code, std::string_view text);
  void note_out_of_memory(std::uint64_t bytes);
  // `file` is empty if nothing is allocated.
  void read_objects(probe::CheckKind kind, const std::filesystem::path& file);

  bool has_refusal_failed_a_test() const;

  // Once the process has ended, and the output of its red tests has been loaded.
  void pin_faults();
  // Once its tests have their messages.
  void name_lack_of_memory();

 private:
  struct Fault {
    Finding finding;
    Phase phase;
  };

  void pin_leak(DeviceObjects objects);
  void pin_fault(Finding finding, Phase phase);
  bool pin_wrapper_reports();
  std::optional<Fault> first_printed_fault() const;

  const DevicePlan* plan_;
  Timeline* timeline_;
  ReportPinner* reports_;
  LeakPinner* leaks_;
  std::optional<Fault> failed_wait_;
  std::map<std::size_t, std::uint64_t> refused_bytes_;  // by the phase's number
};

}  // namespace sanrun
