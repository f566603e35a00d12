// A suite as its file says it. No variable is read yet, since only the parts that apply may need theirs.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/entry.hpp"
#include "model/finding.hpp"
#include "settings/table.hpp"

namespace sanrun {

inline constexpr std::size_t largest_suite_file_mib = 1;
inline constexpr std::size_t most_expanded_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t deepest_nesting = 16;

struct Written {
  std::string text;
  std::string place;          // "gemm.toml:12: binary", or a flag
  bool is_from_flag = false;  // then it has no variables, and a path starts at the working directory
};
using WrittenList = std::vector<Written>;

struct WrittenVariables {
  WrittenList unset;
  std::map<std::string, Written> set;
  std::map<Tool, std::map<std::string, Written>> options;
};

// What a test and each of its categories can say.
struct TestSettings {
  std::optional<Written> ctest;
  std::optional<Written> filter;
  std::optional<Written> config;
  std::optional<WrittenList> labels;
  std::optional<WrittenList> excluded_labels;
  std::optional<WrittenList> names;
  std::optional<WrittenList> excluded_names;
  WrittenList arguments;
  std::vector<std::string> skip_output;
  WrittenVariables variables;
  std::optional<double> test_seconds;
  std::optional<double> run_seconds;  // only a category's
};

struct NamedFile {
  Written path;
  bool is_optional = false;
};

struct SuiteCases {
  std::string program;  // a glob for its file's name
  CaseRules rules;
  std::map<std::string, std::vector<std::string>> unlisted;  // the arguments that run such cases, by a name
};

struct SuiteTest {
  std::string name;
  std::optional<Written> binary;
  std::optional<Written> command;  // its program
  std::optional<Written> working_directory;
  std::optional<Framework> framework;
  std::optional<SuiteCases> cases;
  bool runs_side_by_side = true;
  TestSettings settings;
  std::map<std::string, TestSettings> categories;  // by their names in lower case
  std::optional<NamedFile> categories_file;
  std::optional<NamedFile> kfd_exclude;
};

struct ArchSection {
  std::vector<std::string> patterns;
  WrittenVariables variables;
  std::vector<std::string> excluded;
  std::optional<std::string> skip;
  std::optional<bool> gates;
};

struct KnownSection {
  std::vector<std::string> tests;
  std::string finding;
  std::vector<std::string> archs;
  std::string reason;
  std::string place;
};

struct Suite {
  std::filesystem::path path;  // absolute; empty where flags alone make the suite
  std::string name;
  std::vector<std::pair<const Setting*, WrittenList>> settings;
  std::optional<double> test_seconds;
  WrittenVariables variables;
  std::optional<Written> default_category;
  std::map<std::string, Written> category_aliases;  // by their names in lower case
  std::vector<SuiteTest> tests;
  std::vector<ArchSection> archs;
  std::vector<KnownSection> known;
};

// Takes a file, or the name of a shipped suite. Throws UsageError.
Suite read_suite(const std::string& file_or_name);

}  // namespace sanrun
