// Gives a suite's values their variables and their folder, and remembers which variables that took.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/environment.hpp"
#include "suite/suite.hpp"

namespace sanrun {

class Expander {
 public:
  Expander(Environment variables, std::filesystem::path folder)
      : variables_(std::move(variables)), folder_(std::move(folder)) {}

  // These throw UsageError.
  std::string text(const Written& written);
  std::vector<std::string> texts(const WrittenList& list);
  // Absolute. One that is written as relative starts at `base`, by default the suite's folder.
  std::filesystem::path path(const Written& written, const std::filesystem::path& base = {});
  void append_changes(const WrittenVariables& written, std::vector<VariableChange>& changes);

  // Every test gets its own copy of the suite's settings, so a small file can stand for much.
  void charge(std::size_t bytes, std::string_view place);

  const Environment& variables() const { return variables_; }
  const std::set<std::string>& names_read() const { return names_read_; }

 private:
  std::string expand(std::string_view& rest, const Written& whole, std::size_t depth, bool is_used);
  std::string reference(std::string_view& rest, const Written& whole, std::size_t depth, bool is_used);

  Environment variables_;
  std::filesystem::path folder_;
  std::set<std::string> names_read_;
  std::size_t bytes_charged_ = 0;
};

}  // namespace sanrun
