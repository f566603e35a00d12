#include "report/junit_file.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>

#include "text/printable.hpp"

namespace sanrun {
namespace {

struct XmlString : pugi::xml_writer {
  std::string text;
  void write(const void* data, std::size_t size) override {
    text.append(static_cast<const char*>(data), size);
  }
};

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name).set_value(visible_text(value).c_str());
}

void set_text(pugi::xml_node node, std::string_view text) {
  if (!text.empty()) node.text().set(visible_text(text).c_str());
}

// The bound keeps a start tag within the room that is left for it.
std::string junit_time(double seconds) {
  return fmt::format("{:.3f}", seconds > 0 ? std::min(seconds, 1e10) : 0.0);
}

// Blanks after a start tag, which its counts grow into: four of up to 10 digits, and the time.
constexpr std::size_t room_for_counts = (4 * 9) + 10;

}  // namespace

std::string junit_xml_of(const JunitCase& test) {
  pugi::xml_document document;
  pugi::xml_node node = document.append_child("testcase");
  set_attribute(node, "classname", test.classname);
  set_attribute(node, "name", test.name);
  set_attribute(node, "time", junit_time(test.seconds));
  for (const JunitOutcome& outcome : test.outcomes) {
    pugi::xml_node child = node.append_child(outcome.element.c_str());
    if (!outcome.type.empty()) set_attribute(child, "type", outcome.type);
    set_attribute(child, "message", outcome.message);
    set_text(outcome.element.ends_with("Failure") ? child.append_child("stackTrace") : child, outcome.text);
  }
  if (!test.out.empty()) set_text(node.append_child("system-out"), test.out);
  if (!test.err.empty()) set_text(node.append_child("system-err"), test.err);
  XmlString xml;
  node.print(xml, "  ", pugi::format_indent, pugi::encoding_utf8, 1);
  return std::move(xml.text);
}

std::size_t junit_size_of(std::string_view text) {
  if (text.empty()) return 0;
  pugi::xml_document document;
  set_text(document.append_child("text"), text);
  XmlString xml;
  document.first_child().first_child().print(xml, "", pugi::format_raw);
  return xml.text.size();
}

void JunitTotals::add(const JunitCase& test) {
  ++tests;
  seconds += test.seconds;
  for (const JunitOutcome& outcome : test.outcomes) {
    if (outcome.element == "failure") ++failures;
    if (outcome.element == "error") ++errors;
    if (outcome.element == "skipped") ++skipped;
  }
}

JunitFile::JunitFile(const std::optional<std::filesystem::path>& path) {
  if (path) file_.emplace(*path);
  write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  begin(root_);
}

void JunitFile::open_suite(const std::string& name, std::int64_t unix_time) {
  if (suite_) end(*suite_);
  suite_ = Group{"testsuite", name, fmt::format("{:%Y-%m-%dT%H:%M:%S}", fmt::gmtime(unix_time))};
  begin(*suite_);
}

void JunitFile::add(const JunitCase& test, std::string_view xml) {
  root_.totals.add(test);
  if (suite_) suite_->totals.add(test);
  write(xml);
}

void JunitFile::close(double seconds) {
  if (suite_) end(*suite_);
  root_.totals.seconds = seconds;
  end(root_);
}

void JunitFile::commit() {
  if (file_) file_->commit();
}

std::string JunitFile::start_tag(const Group& group) {
  pugi::xml_document document;
  pugi::xml_node node = document.append_child(group.element);
  set_attribute(node, "name", group.name);
  node.append_attribute("tests") = group.totals.tests;
  node.append_attribute("failures") = group.totals.failures;
  node.append_attribute("errors") = group.totals.errors;
  set_attribute(node, "time", junit_time(group.totals.seconds));
  if (!group.timestamp.empty()) {
    node.append_attribute("skipped") = group.totals.skipped;
    set_attribute(node, "timestamp", group.timestamp);
  }
  XmlString both_tags;
  node.print(both_tags, "", pugi::format_raw | pugi::format_no_empty_element_tags);
  return both_tags.text.substr(0, both_tags.text.rfind("</"));
}

void JunitFile::begin(Group& group) {
  group.offset = size_;
  write(start_tag(group) + std::string(room_for_counts, ' ') + "\n");
}

void JunitFile::end(const Group& group) {
  write(fmt::format("</{}>\n", group.element));
  if (file_) file_->overwrite(group.offset, start_tag(group));
}

void JunitFile::write(std::string_view bytes) {
  size_ += bytes.size();
  if (file_) file_->write(bytes);
}

}  // namespace sanrun
