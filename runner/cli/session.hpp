// The one path from entries to a run's events, for run and rerun alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/run_flags.hpp"
#include "cli/run_output.hpp"
#include "engine/system_launcher.hpp"

namespace sanrun {

// What a plan alone says of its run.
RunStarted start_of(const Plan& plan);

class Session {
 public:
  // Checks every flag and file, and starts nothing. Throws UsageError or MachineError.
  Session(const RunFlags& flags, const Plan& plan, const std::vector<std::string>& binary_arguments);

  // Lists the tests, and opens the result folder. Throws instead of replacing an earlier result with one that
  // is known to give no verdict.
  void begin(RunOutput& output);
  // The same where no folder is written.
  void begin_without_folder();

  // These three come after either.
  RunStarted start() const;
  void record_selection(EventSink& sink) const;
  // Runs the tests as `settings` say, and ends the run. It may be called again.
  void execute(EventSink& sink);

  bool is_stopping() const { return launcher_.is_stopping(); }
  int stop_signal() const { return launcher_.stop_signal(); }

  Survey survey;
  ExecutionSettings settings;

 private:
  RunStarted start_;
  SystemLauncher launcher_;
  Workers workers_;
  Listings listings_;
};

}  // namespace sanrun
