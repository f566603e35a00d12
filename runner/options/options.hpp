// The option strings of the sanitizers, such as ASAN_OPTIONS, read and written as their runtimes do.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/environment.hpp"
#include "model/finding.hpp"

namespace sanrun {

inline constexpr std::array<Tool, 5> sanitizer_tools = {Tool::asan, Tool::lsan, Tool::ubsan, Tool::tsan,
                                                        Tool::msan};

// "ASAN_OPTIONS" for ASan.
std::string options_variable(Tool tool);
bool is_options_variable(std::string_view name);

// The tools whose variables a runtime reads, in its order: for a shared option the last one wins.
std::vector<Tool> variables_read_by(Tool runtime, bool is_gcc);

struct Option {
  std::string key;
  std::string value;
  bool operator==(const Option&) const = default;
};

class Options {
 public:
  Options() = default;
  // Throws UsageError, which names `origin`, for text that would stop the runtime.
  Options(std::string_view text, std::string_view origin);

  const std::vector<Option>& items() const { return items_; }
  std::optional<std::string> get(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
  // Keeps an earlier item of the same key, as `include` needs.
  void append(Option option);
  void erase(std::string_view key);
  // Only for options with no repeated key and no include, whose order means nothing.
  void sort_by_key();
  // Paths are quoted. Throws UsageError for a value that the grammar cannot hold.
  std::string text() const;

 private:
  std::vector<Option> items_;
};

using OptionsByTool = std::map<Tool, Options>;

// Quotes the value, and replaces any earlier one.
void set_option(Environment& environment, std::string_view variable, std::string_view key,
                std::string_view value);
// The same in every tool's variable that is set in `environment`.
void set_common_option(Environment& environment, std::string_view key, std::string_view value);

}  // namespace sanrun
