// A binary's GPU code and XNACK mode, as gpu/code_fit.hpp judges them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gpu/code_fit.hpp"
#include "host/test_environment.hpp"

namespace sanrun {

GpuCode gpu_code_of(const BinaryInfo& binary);
// Knows that kpack's variables can replace the archives that were read.
GpuCode gpu_code_of(const TestEnvironment& environment);

// What HSA_XNACK asks for. ROCm ignores any value but 0 and 1.
std::optional<bool> xnack_of(const TestEnvironment& environment);

// Joins the two, and heeds HSA_OVERRIDE_GFX_VERSION, with which a GPU passes for another.
std::vector<GpuAdvice> check_gpu_code(const TestEnvironment& environment, std::string_view device_arch);

}  // namespace sanrun
