// --baseline, which run, merge and report share.
#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "results/baseline_folder.hpp"

namespace sanrun {

struct BaselineFlag {
  std::optional<std::string> folder;

  void declare(Flags& flags) {
    flags.value("--baseline", "DIR", folder,
                "An earlier result folder; only failures that it did not have gate");
  }
  // Throws UsageError.
  std::optional<Baseline> read() const { return read_baseline(folder); }
};

}  // namespace sanrun
