#include "options/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::string_view option_separators = " ,:\t\r\n";

std::string_view take_option_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(option_separators));
  text.remove_prefix(word.size());
  return word;
}

Option take_option(std::string_view& text, std::string_view origin) {
  std::string_view ahead = text;
  if (const std::string_view word = take_option_word(ahead); !contains(word, "=")) {
    throw UsageError(fmt::format(
        "{}: expected NAME=VALUE at '{}'; put quotes around a value that holds a space, comma or colon",
        origin, word));
  }
  const std::string key(take_until(text, '='));
  if (!text.starts_with('"') && !text.starts_with('\'')) return {key, std::string(take_option_word(text))};
  const char quote = text.front();
  text.remove_prefix(1);
  if (!contains(text, {&quote, 1})) {
    throw UsageError(fmt::format("{}: the value of {} lacks its closing {}", origin, key, quote));
  }
  return {key, std::string(take_until(text, quote))};
}

std::string quoted_option_value(const Option& option) {
  const std::string& value = option.value;
  const bool needs_quotes = value.empty() || value.find_first_of(option_separators) != std::string::npos ||
                            value.starts_with('"') || value.starts_with('\'');
  if (!needs_quotes && !contains(value, "/")) return value;
  if (!contains(value, "\"")) return '"' + value + '"';
  if (!contains(value, "'")) return '\'' + value + '\'';
  if (!needs_quotes) return value;
  throw UsageError(
      fmt::format("the sanitizer option {} cannot hold {}, which has both kinds of quote; use another path",
                  option.key, value));
}

}  // namespace

std::string options_variable(Tool tool) { return upper_case(name_of(tool)) + "_OPTIONS"; }

bool is_options_variable(std::string_view name) {
  return std::ranges::any_of(sanitizer_tools, [&](Tool tool) { return options_variable(tool) == name; });
}

std::vector<Tool> variables_read_by(Tool runtime, bool is_gcc) {
  std::vector<Tool> tools = {runtime};
  if (runtime == Tool::asan) tools.push_back(Tool::lsan);
  // LLVM builds UBSan into these runtimes. GCC's is a library with settings of its own.
  if (!is_gcc && runtime != Tool::lsan && runtime != Tool::ubsan) tools.push_back(Tool::ubsan);
  return tools;
}

Options::Options(std::string_view text, std::string_view origin) {
  while (true) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(option_separators)));
    if (text.empty()) return;
    items_.push_back(take_option(text, origin));
  }
}

std::optional<std::string> Options::get(std::string_view key) const {
  const auto last = std::ranges::find(items_.rbegin(), items_.rend(), key, &Option::key);
  if (last == items_.rend()) return std::nullopt;
  return last->value;
}

void Options::set(std::string_view key, std::string_view value) {
  Option option{std::string(key), std::string(value)};
  erase(option.key);
  append(std::move(option));
}

void Options::append(Option option) { items_.push_back(std::move(option)); }

void Options::erase(std::string_view key) {
  std::erase_if(items_, [&](const Option& option) { return option.key == key; });
}

void Options::sort_by_key() { std::ranges::sort(items_, {}, &Option::key); }

std::string Options::text() const {
  std::vector<std::string> assignments(items_.size());
  std::ranges::transform(items_, assignments.begin(),
                         [](const Option& option) { return option.key + '=' + quoted_option_value(option); });
  return join(assignments, ":");
}

void set_option(Environment& environment, std::string_view variable, std::string_view key,
                std::string_view value) {
  std::string& text = environment[std::string(variable)];
  Options options(text, variable);
  options.set(key, value);
  text = options.text();
}

void set_common_option(Environment& environment, std::string_view key, std::string_view value) {
  for (const Tool tool : sanitizer_tools) {
    const std::string variable = options_variable(tool);
    if (environment.contains(variable)) set_option(environment, variable, key, value);
  }
}

}  // namespace sanrun
