// Reads which tests a GoogleTest binary has, and which of them skipped themselves.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/test.hpp"

namespace sanrun {

// The file that --gtest_list_tests writes with --gtest_output=xml, free of the binary's banners.
// Nothing if it is not whole.
std::optional<std::vector<TestCase>> read_gtest_xml_listing(std::string xml);

// The printed listing, for a binary that writes no file.
std::vector<TestCase> read_gtest_text_listing(std::string_view text);

// From a run's XML file. Nothing if it is not whole.
std::optional<std::set<std::string>> read_gtest_skips(std::string xml);

}  // namespace sanrun
