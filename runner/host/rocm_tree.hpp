// A ROCm installation: TheRock's relocatable tree, a package under /opt, or Python's wheels.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "binary/binary_info.hpp"
#include "host/environment_request.hpp"
#include "model/advice.hpp"

namespace sanrun {

struct RocmTree {
  std::filesystem::path path;  // absolute
  std::string origin;          // words that follow "from": "--rocm", "ROCM_PATH", "the binary's place"
};

// The folders that may hold LLVM's bin and lib.
std::vector<std::filesystem::path> llvm_folders_in_rocm(const std::filesystem::path& tree);

// Those that exist, in the order for the loader.
std::vector<std::filesystem::path> library_folders_in_rocm(const std::filesystem::path& tree, bool with_asan);

// Whether the tree has a library or a sanitizer runtime of this file name.
bool rocm_tree_supplies(const std::filesystem::path& tree, const std::string& library);

// The folder itself, or the newest tree in it if it only holds "core" or "core-7.14".
std::filesystem::path rocm_tree_in(const std::filesystem::path& folder);

// The tree that holds a file. A system's own /usr is none, nor is a wheel that bundles some libraries.
std::optional<std::filesystem::path> rocm_tree_around(const std::filesystem::path& file);

// The default first, then the newest.
std::vector<std::filesystem::path> installed_rocm_trees(const std::filesystem::path& opt);

// A tree that the user names serves every binary; any other only those that need it.

// From --rocm, THEROCK_BIN_DIR or ROCM_PATH. Throws UsageError if --rocm names no folder.
std::optional<RocmTree> named_rocm_tree(const EnvironmentRequest& request);

// For a binary whose user named none. May run rocm-sdk, and warns if that fails.
std::optional<RocmTree> inferred_rocm_tree(const BinaryInfo& binary, const Environment& variables,
                                           std::vector<Advice>& warnings);

// With no binary to go by: the named tree, else that of the wheels, else the installed one.
std::optional<RocmTree> find_rocm_tree(const EnvironmentRequest& request);

}  // namespace sanrun
