// Reads an XML document of any size, one tag at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "frameworks/byte_source.hpp"

namespace pugi {
class xml_node;  // NOLINT(readability-identifier-naming)
}

namespace sanrun {

// Of the tag that starts the text, if it ends there.
std::optional<std::size_t> size_of_tag(std::string_view text);

// Gets an element with its attributes but no children, and the names from the root down to its own.
// Returns false to give up.
using ElementVisitor = std::function<bool(const pugi::xml_node& element, std::span<const std::string> path)>;

// False unless the document is well-formed up to the end of its root.
bool for_each_element(const ByteSource& xml, const ElementVisitor& visit);

}  // namespace sanrun
