#include "report/html_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "text/printable.hpp"

namespace sanrun {
namespace {

// Without "<", nothing can end the element or open a comment.
void append_script_string(std::string& json, std::string_view bytes) {
  json += '"';
  const auto needs_escape = [](char letter) {
    return letter == '<' || letter == '"' || letter == '\\' || letter == '\n' || letter == '\t';
  };
  const std::string text = visible_text(bytes);
  for (auto next = text.begin(); next != text.end();) {
    const auto special = std::find_if(next, text.end(), needs_escape);
    json.append(next, special);
    next = special;
    if (next != text.end()) json += fmt::format("\\u{:04x}", static_cast<int>(*next++));
  }
  json += '"';
}

void append_script_value(std::string& json, const nlohmann::ordered_json& value) {
  if (value.is_string()) return append_script_string(json, value.get_ref<const std::string&>());
  if (value.is_primitive()) {
    json += value.dump();
    return;
  }
  json += value.is_object() ? '{' : '[';
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (member != value.begin()) json += ',';
    if (value.is_object()) {
      append_script_string(json, member.key());
      json += ':';
    }
    append_script_value(json, *member);
  }
  json += value.is_object() ? '}' : ']';
}

}  // namespace

std::string script_safe_json(const nlohmann::ordered_json& value) {
  std::string json;
  append_script_value(json, value);
  return json;
}

void HtmlData::put_json(std::string_view json) {
  if (std::exchange(needs_comma_, true)) file_->write(",");
  file_->write(json);
}

void HtmlData::open(char bracket) {
  put_json({&bracket, 1});
  needs_comma_ = false;
}

void HtmlData::close(char bracket) {
  file_->write({&bracket, 1});
  needs_comma_ = true;
}

void HtmlData::key(std::string_view name) {
  put_text(name);
  file_->write(":");
  needs_comma_ = false;
}

void HtmlData::put_number(std::uint64_t number) {
  const fmt::format_int digits(number);
  put_json({digits.data(), digits.size()});
}

void HtmlData::put_text(std::string_view bytes) {
  std::string json;
  append_script_string(json, bytes);
  put_json(json);
}

void HtmlData::put_difference(std::string_view last, std::string_view next) {
  // Only plain ASCII has the same length here and in the page.
  const auto is_shared = [](char old, char now) { return old == now && now >= ' ' && now <= '~'; };
  const auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(last, next, is_shared).in2 - next.begin());
  put_number(shared);
  put_text(next.substr(shared));
}

}  // namespace sanrun
