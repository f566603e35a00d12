// The command, the environment and the probe's settings for one process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "launch/target.hpp"
#include "model/batch.hpp"

namespace sanrun {

struct LaunchPlace {
  std::filesystem::path folder;  // the process's own, for reports
  std::filesystem::path channel;
  std::string token;
  std::string mark;                          // tells its descendants from others'
  std::optional<std::uint16_t> stream_port;  // without the probe
  std::vector<Device> devices;
};

struct LaunchPlan {
  std::vector<std::string> words;
  Environment environment;
  std::map<std::filesystem::path, std::string> files;  // to be written before it starts
  std::filesystem::path framework_results;             // if it is to write any
  std::filesystem::path framework_log;                 // if its events are to be read from there
  std::filesystem::path standard_output;               // if it is not to go with the errors
  std::shared_ptr<EventReader> reader;
  std::filesystem::path wrapper_log;
  int tsan_exit_code = 0;
  bool has_stand_in_filter = false;
  bool selects_by_stride = false;
};

std::filesystem::path framework_file_in(const std::filesystem::path& folder);

// The text of probe::narrower_filter_name that leaves a running process only these tests.
std::string narrower_filter_for(const Target& target, std::span<const TestIndex> tests);

LaunchPlan plan_launch(const Target& target, const Batch& batch, const LaunchPlace& place);

}  // namespace sanrun
