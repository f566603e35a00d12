#include "frameworks/xml_tags.hpp"

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <utility>
#include <vector>

#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t deepest_element = 64;

// Markup that is no tag, by its start and its end.
constexpr auto other_markup = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<?", "?>"}});

std::optional<std::size_t> size_of_markup(std::string_view text) {
  for (const auto& [start, end] : other_markup) {
    if (!text.starts_with(start)) continue;
    const std::size_t at = text.find(end, start.size());
    return at == std::string_view::npos ? std::nullopt : std::optional(at + end.size());
  }
  return size_of_tag(text);
}

// Nothing at the end, or at a NUL byte, which is what a hole in a file reads as.
std::optional<std::string_view> next_markup(ByteCursor& cursor) {
  for (bool has_more = true; has_more; has_more = cursor.read_more()) {
    const std::string_view text = cursor.ahead().substr(0, cursor.ahead().find('<'));
    cursor.pass(text.size());
    const std::optional<std::size_t> size = size_of_markup(cursor.ahead());
    const std::string_view markup = cursor.ahead().substr(0, size.value_or(std::string_view::npos));
    if (text.find('\0') != std::string_view::npos || markup.find('\0') != std::string_view::npos) break;
    if (!size) continue;
    cursor.pass(*size);
    return markup;
  }
  return std::nullopt;
}

}  // namespace

// A value may hold a '>'.
std::optional<std::size_t> size_of_tag(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '>') return at + 1;
    if (text[at] == '"') at = std::min(text.find('"', at + 1), text.size());
  }
  return std::nullopt;
}

bool for_each_element(const ByteSource& xml, const ElementVisitor& visit) {
  ByteCursor cursor(xml);
  std::vector<std::string> path;
  std::string tag;
  pugi::xml_document document;
  while (const std::optional<std::string_view> markup = next_markup(cursor)) {
    if (markup->starts_with("<!") || markup->starts_with("<?")) continue;
    if (markup->starts_with("</")) {
      if (path.empty() || trim(markup->substr(2, markup->size() - 3)) != path.back()) return false;
    } else {
      const bool is_empty = markup->ends_with("/>");
      tag = *markup;
      if (!is_empty) tag.insert(tag.size() - 1, "/");
      if (path.size() == deepest_element ||
          !document.load_buffer_inplace(tag.data(), tag.size(), pugi::parse_default, pugi::encoding_utf8))
        return false;
      path.emplace_back(document.first_child().name());
      if (!visit(document.first_child(), path)) return false;
      if (!is_empty) continue;
    }
    path.pop_back();
    if (path.empty()) return true;
  }
  return false;
}

}  // namespace sanrun
