// junit.xml, within the schema that Jenkins checks: a suite for each binary, and one for what belongs to
// no test.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>
#include <unordered_map>

#include "os/atomic_file.hpp"
#include "report/junit_case.hpp"
#include "report/reports.hpp"
#include "text/hash.hpp"
#include "text/printable.hpp"

namespace sanrun {
namespace {

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name).set_value(visible_text(value).c_str());
}

void set_text(pugi::xml_node node, std::string_view text) {
  if (!text.empty()) node.text().set(visible_text(text).c_str());
}

std::string junit_time(double seconds) { return fmt::format("{:.3f}", seconds > 0 ? seconds : 0.0); }

struct SuiteTotals {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  double seconds = 0;
  std::size_t skipped = 0;
};

class JunitFile : public pugi::xml_writer {
 public:
  explicit JunitFile(const std::filesystem::path& path) : file_(path) {
    file_.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  }

  void write(const void* data, std::size_t size) override {
    file_.write({static_cast<const char*>(data), size});
  }

  // The element is not written until open() is called with it.
  pugi::xml_node new_suite(const char* element, std::string_view name, const SuiteTotals& totals) {
    scratch_.reset();
    pugi::xml_node node = scratch_.append_child(element);
    set_attribute(node, "name", name);
    node.append_attribute("tests") = totals.tests;
    node.append_attribute("failures") = totals.failures;
    node.append_attribute("errors") = totals.errors;
    set_attribute(node, "time", junit_time(totals.seconds));
    return node;
  }

  void open(pugi::xml_node element) {
    std::ostringstream stream;
    element.print(stream, "", pugi::format_raw | pugi::format_no_empty_element_tags);
    const std::string both_tags = stream.str();
    file_.write(both_tags.substr(0, both_tags.rfind("</")) + "\n");
  }

  void close(std::string_view element) { file_.write(fmt::format("</{}>\n", element)); }

  void add(const JunitCase& test) {
    scratch_.reset();
    pugi::xml_node node = scratch_.append_child("testcase");
    name_uniquely(node, visible_text(test.classname), visible_text(test.name));
    set_attribute(node, "time", junit_time(test.seconds));
    for (const JunitOutcome& outcome : test.outcomes) {
      pugi::xml_node child = node.append_child(outcome.element.c_str());
      if (!outcome.type.empty()) set_attribute(child, "type", outcome.type);
      set_attribute(child, "message", outcome.message);
      set_text(outcome.element.ends_with("Failure") ? child.append_child("stackTrace") : child, outcome.text);
    }
    if (!test.out.empty()) set_text(node.append_child("system-out"), test.out);
    if (!test.err.empty()) set_text(node.append_child("system-err"), test.err);
    node.print(*this, "  ", pugi::format_indent, pugi::encoding_utf8, 1);
  }

  void commit() { file_.commit(); }

 private:
  // Of two cases with one name, GitLab keeps only the first, which may be the green one.
  void name_uniquely(pugi::xml_node node, const std::string& classname, const std::string& name) {
    const auto uses_of = [&](const std::string& candidate) {
      return ++name_uses_[stable_hash(fmt::format("{}\r{}", classname, candidate))];
    };
    std::string unique = name;
    for (std::uint32_t use = uses_of(name); use > 1; use = uses_of(unique))
      unique += fmt::format(" ({})", use);
    node.append_attribute("classname") = classname.c_str();
    node.append_attribute("name") = unique.c_str();
  }

  AtomicFile file_;
  pugi::xml_document scratch_;
  std::unordered_map<std::uint64_t, std::uint32_t> name_uses_;
};

SuiteTotals totals_of(const Results& results, TestIndex first, TestIndex end) {
  SuiteTotals totals{.tests = end - first};
  for (TestIndex test = first; test < end; ++test) {
    const Status status = results.tests[test].status();
    if (is_red(status)) ++(is_known(results.excuse_of(test)) ? totals.skipped : totals.failures);
    if (status == Status::skipped) ++totals.skipped;
    if (status == Status::not_run) ++totals.errors;
    totals.seconds += results.tests[test].seconds();
  }
  return totals;
}

void write_binary_suite(const Results& results, const Reruns& reruns, const BinaryResult& binary,
                        JunitFile& file) {
  const SuiteTotals totals = totals_of(results, binary.first_test, binary.end_test);
  pugi::xml_node suite = file.new_suite("testsuite", binary.name, totals);
  suite.append_attribute("skipped") = totals.skipped;
  set_attribute(suite, "timestamp", fmt::format("{:%Y-%m-%dT%H:%M:%S}", fmt::gmtime(results.run.unix_time)));
  file.open(suite);
  for (TestIndex test = binary.first_test; test < binary.end_test; ++test) {
    file.add(junit_case_of(results, reruns, test));
  }
  file.close("testsuite");
}

}  // namespace

void write_junit(const Results& results, const Reruns& reruns, const std::filesystem::path& path) {
  const std::vector<JunitCase> others = junit_cases_outside_tests(results, reruns);
  SuiteTotals outside{.tests = others.size()};
  for (const JunitCase& other : others)
    ++(other.outcomes.front().element == "skipped" ? outside.skipped : outside.errors);
  const SuiteTotals inside = totals_of(results, 0, static_cast<TestIndex>(results.tests.size()));
  JunitFile file(path);
  file.open(file.new_suite(
      "testsuites", "sanrun",
      {inside.tests + outside.tests, inside.failures, inside.errors + outside.errors, results.seconds}));
  for (const BinaryResult& binary : results.binaries) write_binary_suite(results, reruns, binary, file);
  if (!others.empty()) {
    pugi::xml_node suite = file.new_suite("testsuite", "sanrun", outside);
    suite.append_attribute("skipped") = outside.skipped;
    file.open(suite);
    for (const JunitCase& other : others) file.add(other);
    file.close("testsuite");
  }
  file.close("testsuites");
  file.commit();
}

}  // namespace sanrun
