// What one tier of a test_categories.yaml selects on one GPU, by TheRock's rules.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "suite/categories_file.hpp"

namespace sanrun {

// One run of a binary, or one question to CTest.
struct TierPart {
  std::optional<std::string> filter;
  std::vector<std::string> arguments;
  std::vector<std::string> labels;  // these four are regular expressions
  std::vector<std::string> excluded_labels;
  std::vector<std::string> names;
  std::vector<std::string> excluded_names;
};

struct Tier {
  std::vector<TierPart> parts;
  std::optional<double> seconds;
};

class Tiers {
 public:
  // Throws UsageError for patterns that do not suit a binary, or CTest.
  Tiers(CategoriesFile file, bool is_for_ctest);

  const CategoriesFile& file() const { return file_; }
  std::set<std::string> names() const;
  // `name` is in lower case; `arch` is a target or a family, or empty.
  Tier select(const std::string& name, const std::string& arch) const;

 private:
  std::set<std::string> labels_of(const CategoriesFile::Category& category) const;
  Tier select_by_globs(const std::string& name, const std::string& arch) const;
  Tier select_by_regexes(const std::string& name) const;

  CategoriesFile file_;
  bool is_ctest_dialect_;
};

}  // namespace sanrun
