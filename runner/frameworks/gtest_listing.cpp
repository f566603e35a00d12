// Both forms of a listing are read as streams, so memory follows the names and not their parameters.
#include <algorithm>
#include <pugixml.hpp>

#include "frameworks/gtest.hpp"
#include "frameworks/numbers.hpp"
#include "frameworks/xml_tags.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

bool has_disabled_part(std::string_view name) {
  return name.starts_with("DISABLED_") || contains(name, "/DISABLED_");
}

TestCase test_case(std::string_view suite, std::string_view name) {
  // Of the exact size, which appending would double.
  TestCase test{.name = std::string(suite.size() + 1 + name.size(), '.'),
                .disabled = has_disabled_part(suite) || has_disabled_part(name)};
  suite.copy(test.name.data(), suite.size());
  name.copy(&test.name[suite.size() + 1], name.size());
  return test;
}

// False if `visit` gives up, or a suite holds fewer tests than it says.
template <typename Visit>
bool for_each_test_case(const ByteSource& xml, Visit visit) {
  std::string suite;
  int missing = 0;
  const auto read_element = [&](const pugi::xml_node& node, std::span<const std::string> path) {
    if (path.size() == 1) return path[0] == "testsuites";
    if (path[1] != "testsuite") return true;
    if (path.size() == 2) {
      suite = node.attribute("name").value();
      return std::exchange(missing, localised_count(node.attribute("tests").value()).value_or(0)) <= 0;
    }
    if (path.size() > 3 || path[2] != "testcase") return true;
    --missing;
    return visit(test_case(suite, node.attribute("name").value()), node);
  };
  return for_each_element(xml, read_element) && missing <= 0;
}

// The tests of a printed listing, one after another.
class PrintedTests {
 public:
  // `in_file` tells which names take several lines.
  explicit PrintedTests(const ByteSource& text, std::span<const TestCase> in_file = {})
      : cursor_(text), in_file_(in_file) {}

  // Moves to the next one. False at the end.
  bool next() {
    while (std::optional<std::string_view> line = next_line()) {
      line = line->substr(0, line->find("  # "));
      if (!suite_.empty() && consume(*line, "  ") && !line->empty() && !line->starts_with(' ')) {
        name_ = *line;
        ++count_;
        return true;
      }
      const bool is_suite = line->ends_with('.') && !contains(*line, " ");
      suite_ = line->substr(0, is_suite ? line->size() - 1 : 0);
    }
    return false;
  }

  TestCase test() const { return test_case(suite_, name_); }
  std::size_t count() const { return count_; }
  bool ended_within_a_line() const { return ended_within_a_line_; }
  bool met_endless_line() const { return met_endless_line_; }

 private:
  std::optional<std::string_view> next_line() {
    if (pass_name_of_several_lines()) return joined_;
    while (cursor_.ahead().find('\n') == std::string_view::npos) {
      if (cursor_.read_more()) continue;
      met_endless_line_ = cursor_.ahead().size() >= ByteCursor::most_held_mib << 20U;
      if (cursor_.ahead().empty() || met_endless_line_) return std::nullopt;
      ended_within_a_line_ = true;
      break;
    }
    std::string_view rest = cursor_.ahead();
    const std::string_view line = take_line(rest);
    cursor_.pass(cursor_.ahead().size() - rest.size());
    return line;
  }

  bool pass_name_of_several_lines() {
    if (in_file_.empty()) return false;
    const std::string& name = in_file_[count_ % in_file_.size()].name;
    if (name.find('\n') == std::string::npos) return false;
    joined_ = "  " + name.substr(name.find('.') + 1);
    while (cursor_.ahead().find('\n', joined_.size()) == std::string_view::npos && cursor_.read_more()) {
    }
    if (!cursor_.ahead().starts_with(joined_)) return false;
    cursor_.pass(std::min(cursor_.ahead().find('\n', joined_.size()), cursor_.ahead().size() - 1) + 1);
    std::ranges::replace(joined_, '\n', '?');
    return true;
  }

  ByteCursor cursor_;
  std::span<const TestCase> in_file_;
  std::string suite_;
  std::string joined_;
  std::string_view name_;
  std::size_t count_ = 0;
  bool ended_within_a_line_ = false;
  bool met_endless_line_ = false;
};

std::string only_printable_ascii(std::string name) {
  std::erase_if(name, [](unsigned char byte) { return byte < ' ' || byte > '~'; });
  return name;
}

}  // namespace

std::optional<ListedTests> read_gtest_xml_listing(const ByteSource& xml) {
  ListedTests listed;
  const bool is_whole = for_each_test_case(xml, [&](TestCase test, const pugi::xml_node& node) {
    test.file = node.attribute("file").value();
    test.line = localised_count(node.attribute("line").value()).value_or(0);
    listed.tests.push_back(std::move(test));
    return listed.tests.size() <= most_listed_tests;
  });
  if (listed.tests.size() > most_listed_tests) return ListedTests{.has_too_many = true};
  if (!is_whole) return std::nullopt;
  return listed;
}

std::optional<ListedTests> read_gtest_text_listing(const ByteSource& text, std::optional<std::size_t> count) {
  PrintedTests counted(text);
  while (counted.next()) {
    if (counted.count() > most_listed_tests) return ListedTests{.has_too_many = true};
  }
  if (counted.met_endless_line()) return std::nullopt;
  ListedTests listed;
  listed.tests.reserve(counted.count());
  // Where a count is given, a full disk may have cut the text, even within its last name.
  for (PrintedTests printed(text); printed.next() && !(count && printed.ended_within_a_line());)
    listed.tests.push_back(printed.test());
  if (count && listed.tests.size() != *count) return std::nullopt;
  return listed;
}

void compare_with_printed_listing(ListedTests& in_file, const ByteSource& text) {
  std::vector<TestCase>& tests = in_file.tests;
  if (tests.empty()) return;
  std::vector<std::pair<std::size_t, std::string>> fuller_names;
  std::size_t times_of_first = 0;
  PrintedTests printed(text, tests);
  while (printed.next()) {
    std::string name = printed.test().name;
    const std::size_t index = printed.count() - 1;
    if (name == tests.front().name) ++times_of_first;
    if (index < tests.size() && tests[index].name.size() < name.size() &&
        only_printable_ascii(tests[index].name) == only_printable_ascii(name))
      fuller_names.emplace_back(index, std::move(name));
  }
  in_file.was_made_twice = times_of_first > 1;
  if (printed.count() != tests.size()) return;
  for (auto& [index, name] : fuller_names) tests[index].name = std::move(name);
}

std::optional<std::set<std::string>> read_gtest_skips(const ByteSource& xml) {
  std::set<std::string> skipped;
  const bool is_whole = for_each_test_case(xml, [&](TestCase test, const pugi::xml_node& node) {
    if (std::string_view(node.attribute("result").value()) == "skipped") skipped.insert(std::move(test.name));
    return true;
  });
  if (!is_whole) return std::nullopt;
  return skipped;
}

}  // namespace sanrun
