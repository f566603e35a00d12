// The environment in which one test binary is listed and run: its ROCm tree and runtime, a symbolizer, the
// sanitizer options, the suppressions and HSA_XNACK. It holds no relative path, so a test may change folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "binary/binary_info.hpp"
#include "host/environment_request.hpp"
#include "host/rocm_tree.hpp"
#include "host/suppression_setup.hpp"
#include "model/environment.hpp"

namespace sanrun {

struct TestEnvironment {
  BinaryInfo binary;
  std::optional<RocmTree> rocm;
  Environment variables;          // complete
  Environment changed;            // only what sanrun set, --env included
  std::string preloaded_runtime;  // the LD_PRELOAD entry without which the binary cannot start, or empty
  std::string user_preload;       // the user's LD_PRELOAD, less any sanitizer runtime
  bool checks_leaks = false;      // LSan is there, and the user has not switched it off
  bool has_sanitizer = false;
  bool has_compiled_in_checks = false;
  std::vector<Advice> warnings;  // without those of the Suppressions

  void set(const std::string& name, const std::string& value) { variables[name] = changed[name] = value; }
  std::optional<std::filesystem::path> rocm_path() const {
    return rocm ? std::optional(rocm->path) : std::nullopt;
  }
};

// Throws UsageError if `binary` is no executable file or an option is malformed, and MachineError, with the
// remedy, if the binary could not start here.
TestEnvironment prepare_environment(const std::filesystem::path& binary, const EnvironmentRequest& request,
                                    const Suppressions& suppressions);

// Sets LD_PRELOAD to the shared sanitizer runtime if there is one, then `libraries`, then the user's own.
void add_preloads(TestEnvironment& environment, const std::vector<std::filesystem::path>& libraries);
// `variables`, with one more of sanrun's own libraries.
Environment with_preload(const TestEnvironment& environment, const Environment& variables,
                         std::string_view library);

// Throws UsageError, which says why, unless `path` is an executable file.
void require_executable(const std::filesystem::path& path);

// Makes the loader give a binary its libraries and exactly one sanitizer runtime, early enough.
// Reads the binary into `environment.binary`, infers `environment.rocm` if that is unset, and sets
// LD_LIBRARY_PATH and LD_PRELOAD. Throws MachineError if the binary could not start.
void arrange_loading(TestEnvironment& environment, const std::filesystem::path& binary);

}  // namespace sanrun
