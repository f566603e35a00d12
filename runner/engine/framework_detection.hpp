// Tells a binary's test framework from its file, without starting it.
#pragma once

#include "binary/binary_info.hpp"
#include "model/entry.hpp"

namespace sanrun {

Framework detect_framework(const BinaryInfo& binary);

}  // namespace sanrun
