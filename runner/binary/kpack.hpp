// TheRock's kpack: a file's GPU code is moved to archives, which its section .rocm_kpack_ref names.
#pragma once

#include <filesystem>
#include <string_view>

#include "binary/offload_targets.hpp"

namespace sanrun {

// The targets of the archives that are installed. `reference` is the section, and `owner` its file.
OffloadTargets targets_in_kpacks(std::string_view reference, const std::filesystem::path& owner);

}  // namespace sanrun
