// Which ROCm tree to use. One that the user names serves every binary; any other only those that need it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/binary_info.hpp"
#include "host/environment_request.hpp"
#include "host/rocm_tree.hpp"

namespace sanrun {

// From --rocm, THEROCK_BIN_DIR or ROCM_PATH. Throws UsageError if --rocm names no folder.
std::optional<RocmTree> named_rocm_tree(const EnvironmentRequest& request);

// For a binary whose user named none. May run rocm-sdk as an errand, and warns if that fails.
std::optional<RocmTree> inferred_rocm_tree(const BinaryInfo& binary, const Environment& variables,
                                           std::vector<std::string>& warnings);

// With no binary to go by: the named tree, else that of the wheels, else the installed one.
std::optional<RocmTree> find_rocm_tree(const EnvironmentRequest& request);

}  // namespace sanrun
