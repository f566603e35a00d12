// What a test_categories.yaml of ROCm's libraries holds, in either dialect, as far as it applies on Linux.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/environment.hpp"
#include "suite/suite.hpp"

namespace sanrun {

// Names and labels are in lower case.
struct CategoriesFile {
  struct Group {
    std::string name;  // for a GPU's: "gfx11x"
    std::set<std::string> labels;
    WrittenList patterns;
  };
  struct Category : Group {
    WrittenList excluded;
    WrittenList unlabelled;  // exclude_tests
    WrittenList ctest_labels;
    std::vector<std::string> arguments;
  };

  std::filesystem::path path;
  std::vector<Category> categories;
  std::vector<Group> gpu_exclusions;
  std::vector<Group> general_exclusions;
  std::map<std::string, double> seconds;  // by category
  double timeout_multiplier = 1;
  Environment variables;
};

// Throws UsageError.
CategoriesFile parse_categories_file(const std::string& text, const std::filesystem::path& path);

}  // namespace sanrun
