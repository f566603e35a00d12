// The values that one command has for the table's rows, each with where it came from.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/environment_request.hpp"
#include "settings/table.hpp"

namespace sanrun {

// A later one beats an earlier one, and all beat the default.
enum class SettingSource : std::uint8_t { suite, variable, earlier_run, flag };

using RecordedSettings = std::map<std::string, std::vector<std::string>>;  // by journal_key

class Settings {
 public:
  Environment inherited;               // with --env on top, it holds the rows' variables
  std::vector<std::string> arguments;  // the words after "--"

  void add(const Setting& row, std::string text, SettingSource source = SettingSource::flag);
  // In place of what any source gives. An empty text leaves the default.
  void replace(const Setting& row, const std::string& text);

  // Nothing for the default.
  std::optional<SettingSource> source(const Setting& row) const;
  bool has(const Setting& row) const { return source(row).has_value(); }
  // "--category", "TEST_TYPE", "the suite's retries" or "default".
  std::string origin(const Setting& row) const;

  // The last value that the source gives, or else the strongest source.
  std::optional<std::string> given(const Setting& row, std::optional<SettingSource> by = {}) const;
  std::string text(const Setting& row) const { return given(row).value_or(std::string(row.default_value)); }
  // For a row that repeats: the suite's values, then the others. A variable only stands in for a flag.
  std::vector<std::string> list(const Setting& row) const;

  // These throw UsageError, which names the origin.
  bool is_on(const Setting& row) const;
  std::size_t count(const Setting& row) const;
  double seconds(const Setting& row) const;
  std::string_view choice(const Setting& row) const;
  EnvironmentRequest environment() const;

  // What the journal keeps for `rerun`, with absolute paths.
  RecordedSettings recorded() const;
  // The flags that a printed command carries, with absolute paths.
  std::vector<std::string> printed_words(bool names_an_entry, bool names_a_suite = false) const;
  // The flags that were typed and that `one` takes too, and then the arguments.
  std::vector<std::string> typed_words(Commands one) const;

 private:
  struct Given {
    std::vector<std::string> texts;
    std::string origin;
  };
  std::map<SettingSource, Given> sources_of(const Setting& row) const;
  std::optional<std::string> variable(std::string_view name) const;
  std::vector<std::string> portable_values(const Setting& row) const;

  std::map<const Setting*, std::map<SettingSource, Given>> given_;
  std::set<const Setting*> replaced_;
};

}  // namespace sanrun
