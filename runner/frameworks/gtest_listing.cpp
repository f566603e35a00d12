#include <pugixml.hpp>

#include "frameworks/gtest.hpp"
#include "frameworks/numbers.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

bool has_disabled_part(std::string_view name) {
  return name.starts_with("DISABLED_") || contains(name, "/DISABLED_");
}

TestCase test_case(std::string_view suite, std::string_view name) {
  return {.name = std::string(suite).append(".").append(name),
          .disabled = has_disabled_part(suite) || has_disabled_part(name)};
}

template <typename Visit>
bool for_each_test_case(std::string& xml, Visit visit) {
  pugi::xml_document document;
  if (!document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8))
    return false;
  for (const pugi::xml_node suite : document.child("testsuites").children("testsuite")) {
    for (const pugi::xml_node node : suite.children("testcase")) {
      visit(test_case(suite.attribute("name").value(), node.attribute("name").value()), node);
    }
  }
  return !document.child("testsuites").empty();
}

}  // namespace

std::optional<std::vector<TestCase>> read_gtest_xml_listing(std::string xml) {
  std::vector<TestCase> tests;
  const bool is_whole = for_each_test_case(xml, [&](TestCase test, const pugi::xml_node& node) {
    test.file = node.attribute("file").value();
    test.line = localised_count(node.attribute("line").value()).value_or(0);
    tests.push_back(std::move(test));
  });
  if (!is_whole) return std::nullopt;
  return tests;
}

std::vector<TestCase> read_gtest_text_listing(std::string_view text) {
  std::vector<TestCase> tests;
  std::string_view suite;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    line = line.substr(0, line.find("  # "));
    if (!suite.empty() && consume(line, "  ") && !line.empty() && !line.starts_with(' ')) {
      tests.push_back(test_case(suite, line));
    } else if (line.ends_with('.') && !contains(line, " ")) {
      suite = line.substr(0, line.size() - 1);
    } else {
      suite = {};
    }
  }
  return tests;
}

std::optional<std::set<std::string>> read_gtest_skips(std::string xml) {
  std::set<std::string> skipped;
  const bool is_whole = for_each_test_case(xml, [&](TestCase test, const pugi::xml_node& node) {
    if (std::string_view(node.attribute("result").value()) == "skipped") skipped.insert(std::move(test.name));
  });
  if (!is_whole) return std::nullopt;
  return skipped;
}

}  // namespace sanrun
