// The traces that HIP and CUDA leave in a program and its libraries.
#pragma once

#include <filesystem>

#include "binary/binary_info.hpp"

namespace sanrun {

// By its name alone, so that a missing library counts too.
void note_gpu_library(BinaryInfo& info, const std::filesystem::path& library);

// Notes the GPU code and any linked-in runtime of the program or one of its libraries.
void note_gpu_code(BinaryInfo& info, const std::filesystem::path& path, bool has_checks);

}  // namespace sanrun
