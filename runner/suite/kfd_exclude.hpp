// kfdtest.exclude: a shell script of assignments, read as data and never run.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

class KfdExclude {
 public:
  // Throws UsageError for anything but comments, declarations and assignments.
  KfdExclude(std::string_view text, std::filesystem::path file);

  // The first of `keys` that has an entry. Throws UsageError if none has.
  std::string first_known(const std::vector<std::string>& keys) const;
  std::string filter_for(const std::string& key, bool has_upstream_driver) const;

  struct Value {
    std::string text;
    std::string flaw;  // it matters only once the value is used
  };
  using Values = std::map<std::string, Value>;  // "NAME", or "NAME[key]" with the key in lower case

 private:
  std::filesystem::path file_;
  Values values_;
};

}  // namespace sanrun
