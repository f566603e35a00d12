// AMD's GPU targets, and the generics and TheRock families that group them.
// Names are taken in any letter case, and features such as ":xnack+" are ignored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

enum class XnackSupport : std::uint8_t {
  unknown,      // not in the table, or not yet settled
  never,        // also where the compiler has the feature, but the driver refuses it
  with_option,  // only with the driver's option noretry=0
  per_process,  // HSA_XNACK decides
};

// KFD's gfx_target_version: 90010 is "gfx90a". Empty for 0, which a CPU has.
std::string arch_of_kfd_version(unsigned version);

// With it a GPU passes for another. "_NODE" after the name limits that to one.
inline constexpr std::string_view gfx_override_variable = "HSA_OVERRIDE_GFX_VERSION";
// "9.0.10" is gfx90a.
std::optional<std::string> arch_of_override(std::string_view text);

// "gfx90a" for "GFX90A:xnack+".
std::string processor_of(std::string_view target);
bool is_known_target(std::string_view arch);

// `pattern` is a target, a generic, a family such as "gfx94X-dcgpu", or a wildcard such as "gfx103X".
bool arch_matches(std::string_view pattern, std::string_view arch);

// Every target, generic, family and wildcard of the table, as it is usually spelled.
std::vector<std::string> known_arch_names();

// The known targets that match a family, or any other pattern. Empty if there is none.
std::vector<std::string> targets_of_family(std::string_view family);

XnackSupport xnack_support(std::string_view arch);
// Whether the GPU can run with XNACK on, if need be with a driver option.
bool supports_xnack(std::string_view arch);

}  // namespace sanrun
