// POSIX shell commands that show a failure with no sanrun around it, by themselves or under a debugger.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "launch/launch.hpp"
#include "model/policy.hpp"
#include "rerun/cases.hpp"
#include "rerun/relocation.hpp"

namespace sanrun {

// The allocations of one size, counted from 1.
struct Allocation {
  std::uint64_t bytes = 0;
  std::uint64_t number = 0;
};

// One process.
struct BareRun {
  std::string title;
  const Target* target = nullptr;
  std::vector<std::string> names;  // none: all that it runs by itself
  const Finding* finding = nullptr;
  Status status = Status::failed;
  std::size_t repetitions = 1;  // at most; it stops at a failure
  std::optional<Allocation> leaking_allocation;
};

class ScriptWriter {
 public:
  // The files that the commands need go to `lasting_folder`. The variables in `restored` are always spelt
  // out.
  ScriptWriter(const std::vector<Target>& targets, const TimeLimits& limits, Environment restored,
               std::filesystem::path lasting_folder);

  // With the fixtures that they need. It fails if any of the runs does.
  std::string script(const std::vector<BareRun>& runs) const;
  std::string debugger_script(const BareRun& run, const std::filesystem::path& debugger,
                              const Relocation& relocation) const;
  // Runs what the debugger would. The addresses of all allocations of that size go to `list`, and the leaks
  // to files that begin with `reports`.
  std::string allocation_listing_script(const BareRun& run, std::uint64_t bytes,
                                        const std::filesystem::path& list,
                                        const std::filesystem::path& reports) const;
  double seconds_for(const BareRun& run) const;

 private:
  std::filesystem::path stored(const std::string& text, const std::string& extension) const;
  std::vector<std::string> env_words(const Target& target, const Environment& variables) const;
  std::vector<std::string> program_words(const BareRun& run, std::size_t repetitions) const;
  std::vector<std::string> debugged_words(const BareRun& run, std::size_t repetitions) const;
  std::string command(const BareRun& run) const;
  std::string fixture_commands(const std::vector<BareRun>& runs, bool is_set_up) const;

  const std::vector<Target>* targets_;
  TimeLimits limits_;
  Environment restored_;
  std::filesystem::path folder_;
};

}  // namespace sanrun
