// The flags that say how the selected tests are run and judged.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/baseline_flag.hpp"
#include "cli/report_flags.hpp"
#include "cli/survey.hpp"
#include "engine/execution.hpp"

namespace sanrun {

struct RunFlags {
  SurveyFlags survey;
  ReportFlags reports;
  BaselineFlag baseline;
  std::optional<std::string> out;
  std::optional<std::string> timeout;
  std::optional<std::string> run_timeout;
  std::optional<std::string> retries;
  std::optional<std::string> isolate;
  std::optional<std::string> confirm;
  std::optional<std::string> death_reports;
  std::vector<std::string> require;
  bool allow_skipped = false;
  bool fail_fast = false;
  bool stream = false;

  void declare(Flags& flags);
  // With the suite's settings where no flag gives them.
  RunFlags with_settings_of(const Plan& plan) const;

  // These throw UsageError.
  ExecutionSettings settings(std::size_t jobs) const;
  bool is_required(std::string_view what) const;

  // The settings that `sanrun rerun` restores, by name.
  std::map<std::string, std::vector<std::string>> to_restore(const Survey& done) const;
  // Takes them where no flag gives them.
  void restore(const std::map<std::string, std::vector<std::string>>& recorded);

  // The start of a command that runs a test of this run again, and leaves this run's folder alone.
  std::vector<std::string> rerun_words(const Plan& plan, const Survey& done) const;
};

}  // namespace sanrun
