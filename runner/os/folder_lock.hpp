// Exclusive use of a folder. The lock leaves no file, and ends with its process however that ends.
#pragma once

#include <filesystem>
#include <optional>

#include "os/files.hpp"

namespace sanrun {

// Held while the descriptor lives; empty when another holds it. Throws std::system_error.
std::optional<Descriptor> try_lock_folder(const std::filesystem::path& folder);

// Throws std::system_error unless files can be made in the folder.
void require_writable_folder(const std::filesystem::path& folder);

}  // namespace sanrun
