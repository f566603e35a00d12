// Where compilers and ROCm trees keep the shared sanitizer runtimes, which the loader does not know.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "binary/binary_info.hpp"
#include "model/environment.hpp"

namespace sanrun {

// A runtime for `binary` whose file name matches `pattern`: the one that the user preloads or names in
// ASAN_RUNTIME_PATH, else the ROCm tree's, else the system's. Of several, that of the binary's own compiler.
std::optional<std::filesystem::path> search_runtime(const std::string& pattern, const BinaryInfo& binary,
                                                    const Environment& variables,
                                                    const std::optional<std::filesystem::path>& rocm);

}  // namespace sanrun
