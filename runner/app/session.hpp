// The one path from entries to a run's events, for run and rerun alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/run_output.hpp"
#include "app/test_selection.hpp"
#include "baseline/baseline.hpp"
#include "engine/execution.hpp"
#include "launch/system_launcher.hpp"

namespace sanrun {

// What is known of a run before its tests are listed.
RunStarted start_of(const LoadedSuite& suite, const WithOrigin<Shard>& shard);

// Throws UsageError.
ExecutionSettings execution_settings(const Settings& settings, std::size_t jobs);

class Session {
 public:
  // As TestSelection's.
  Session(const Settings& settings, const LoadedSuite& suite,
          const std::optional<std::filesystem::path>& lasting_folder = {});

  // Lists the tests, and opens the result folder. Throws instead of replacing an earlier result with one that
  // is known to give no verdict.
  void begin(RunOutput& output);
  // The same where no folder is written.
  void begin_without_folder();

  // So that what the run's [[known]] or the baseline excuses does not end the run early.
  void foresee_failures(const RunStarted& run, const std::optional<Baseline>& baseline);

  // These three come after either.
  RunStarted start() const;
  void record_selection(EventSink& sink) const;
  // Runs the tests as `execution` says, and ends the run. It may be called again.
  void execute(EventSink& sink);

  bool is_stopping() const { return launcher_.is_stopping(); }
  int stop_signal() const { return launcher_.stop_signal(); }

  TestSelection selection;
  ExecutionSettings execution;

 private:
  RunStarted start_;
  SystemLauncher launcher_;
  Workers workers_;
  bool may_suggest_sharing_;
  Listings listings_;
};

}  // namespace sanrun
