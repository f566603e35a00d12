// Tells a binary's test framework from its file, without starting it.
#pragma once

#include "binary/binary_info.hpp"
#include "model/entry.hpp"

namespace sanrun {

// A framework that is `named` stands, but for the version of Catch2.
Framework detect_framework(const BinaryInfo& binary, std::optional<Framework> named = std::nullopt);

}  // namespace sanrun
