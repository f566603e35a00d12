#include "observe/message_splitter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "text/strings.hpp"

namespace sanrun {

// Returns the end that may be the start of a message.
std::string_view MessageSplitter::split(std::string_view bytes) {
  for (std::size_t output_size = 0; (output_size = bytes.find(token_)) != std::string_view::npos;) {
    on_output_(bytes.substr(0, output_size));
    bytes.remove_prefix(output_size);
    if (bytes.size() < probe::header_size) return bytes;
    const std::size_t size =
        parse_integer<std::size_t>(bytes.substr(probe::token_size + 1, 4), 16).value_or(0);
    if (bytes.size() < probe::header_size + size) return bytes;
    on_message_(static_cast<probe::Kind>(bytes[probe::token_size]), bytes.substr(probe::header_size, size));
    bytes.remove_prefix(probe::header_size + size);
  }
  std::size_t certain = bytes.size() - std::min(bytes.size(), token_.size() - 1);
  while (!token_.starts_with(bytes.substr(certain))) ++certain;
  on_output_(bytes.substr(0, certain));
  return bytes.substr(certain);
}

void MessageSplitter::feed(std::string_view bytes) {
  undecided_ += bytes;
  undecided_.erase(0, undecided_.size() - split(undecided_).size());
}

void MessageSplitter::finish() { on_output_(std::exchange(undecided_, {})); }

}  // namespace sanrun
