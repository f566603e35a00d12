// Whether a binary's AMD GPU code can run on a device, and whether ASan can check it there.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

struct GpuCode {
  std::string name;               // of the binary; every advice starts with it
  std::set<std::string> targets;  // of the binary and its libraries, such as "gfx90a:xnack+"
  std::map<std::string, std::set<std::string>> targets_by_file;  // of the files that were read in full
  std::vector<std::string> unreadable;                           // why targets may be missing, one a file
  bool has_asan = false;
  bool has_device_checks = false;
};

struct GpuAdvice {
  bool is_fatal = false;  // only where it is certain that no code at all fits
  std::string text;
  std::string remedy;
};

// `xnack` is what HSA_XNACK asks for. Nothing is said of a binary without AMD GPU code, nor where
// `device_arch` is not AMD's.
std::vector<GpuAdvice> check_gpu_code(const GpuCode& code, std::string_view device_arch,
                                      std::optional<bool> xnack);

// The HSA_XNACK that suits the code, if it matters.
std::optional<bool> preferred_xnack(const GpuCode& code);

// Whether code for these targets is taken to hold ASan's checks, given that its file was compiled with ASan.
bool implies_device_checks(const std::set<std::string>& targets);

}  // namespace sanrun
