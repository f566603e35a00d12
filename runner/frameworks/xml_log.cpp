#include "frameworks/xml_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <utility>

#include "frameworks/events.hpp"
#include "frameworks/numbers.hpp"
#include "frameworks/xml_tags.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t half_element = std::size_t{256} << 10U;

constexpr auto remark_elements = std::to_array<std::string_view>(
    {"Exception", "Expression", "Failure", "FatalErrorCondition", "Info", "Message", "Skip", "Warning"});

bool is_remark(std::string_view name) { return std::ranges::count(remark_elements, name) > 0; }
bool is_captured_output(std::string_view name) { return name == "StdOut" || name == "StdErr"; }
bool is_section(std::string_view name) { return name == "Section" || name == "SubCase"; }
bool is_root(std::string_view name) {
  return name == "Catch" || name == "Catch2TestRun" || name == "doctest";
}

// It fails nothing, so it is output and no part of a failure's message.
bool is_warning(const pugi::xml_node& node) {
  return std::string_view(node.name()) == "Warning" ||
         std::string_view(node.attribute("type").value()).starts_with("WARN");
}

std::string_view name_in(std::string_view tag) {
  tag.remove_prefix(tag.starts_with("</") ? 2 : 1);
  return tag.substr(0, tag.find_first_of(" />\n"));
}

std::string text_of_remark(const pugi::xml_node& node) {
  std::string text(trim(node.child_value()));
  const auto add_line = [&](std::string_view label, std::string_view line) {
    if (!trim(line).empty()) text += fmt::format("{}{}{}", text.empty() ? "" : "\n", label, trim(line));
  };
  for (const pugi::xml_node& child : node.children()) {
    const std::string_view name = child.name();
    if (name == "Original") {
      add_line("", fmt::format("{}({})", node.attribute("type").value(), trim(child.child_value())));
    } else if (name == "Expanded") {
      add_line("  with the values: ", child.child_value());
    } else {
      add_line(name == "Exception" ? "  threw: " : "", child.child_value());
    }
  }
  return std::string_view(node.name()) == "Exception" ? "exception: " + text : text;
}

TestEnded result_in(const pugi::xml_node& node) {
  if (std::string_view(node.name()) == "OverallResultsAsserts") {
    return {.passed = node.attribute("test_case_success")
                          .as_bool(localised_count(node.attribute("failures").value()).value_or(0) == 0),
            .seconds = plausible_seconds(localised_fraction(node.attribute("duration").value())),
            .skipped = false};
  }
  const bool succeeded = node.attribute("success").as_bool();
  const bool skipped = succeeded && node.attribute("skips").as_int() > 0;
  return {succeeded && !skipped,
          plausible_seconds(localised_fraction(node.attribute("durationInSeconds").value())), skipped};
}

}  // namespace

// A tag, or all of an element whose text is wanted.
std::optional<std::string_view> XmlLog::take_piece(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find('<'), rest.size()));
  std::optional<std::size_t> size = size_of_tag(rest);
  if (!size) return std::nullopt;
  const std::string_view tag = rest.substr(0, *size);
  const std::string_view name = name_in(tag);
  if ((is_remark(name) || is_captured_output(name)) && !tag.starts_with("</") && !tag.ends_with("/>")) {
    const std::string closing = fmt::format("</{}>", name);
    const std::size_t end = rest.find(closing, std::exchange(searched_, 0));
    if (end == std::string_view::npos) {
      searched_ = rest.size() - std::min(rest.size(), closing.size());
      return std::nullopt;
    }
    size = end + closing.size();
  }
  const std::string_view piece = rest.substr(0, *size);
  rest.remove_prefix(*size);
  return piece;
}

std::string XmlLog::shortened(std::string_view piece) {
  const std::size_t cut_before = std::exchange(bytes_cut_, 0);
  if (cut_before == 0 || piece.size() < 2 * half_element) return head_and_tail(piece, 2 * half_element);
  return fmt::format("{}{}{}", piece.substr(0, half_element),
                     cut_mark(cut_before + piece.size() - (2 * half_element)),
                     piece.substr(piece.size() - half_element));
}

// Catch2 writes all that a test printed as one element.
void XmlLog::bound_unread() {
  if (unread_.size() <= 3 * half_element) return;
  const std::size_t size = unread_.size() - (2 * half_element);
  unread_.erase(half_element, size);
  bytes_cut_ += size;
  searched_ -= std::min(searched_, size);
}

void XmlLog::read(std::string_view bytes, std::vector<FrameworkEvent>& events) {
  if (is_dying_) return;
  unread_ += bytes;
  std::string_view rest = unread_;
  for (auto piece = take_piece(rest); piece && !is_dying_; piece = take_piece(rest)) {
    std::string text = shortened(*piece);
    if (piece->starts_with("</")) {
      read_closing(name_in(*piece), events);
      continue;
    }
    // An opening tag alone is an error, after which the node is there all the same.
    pugi::xml_document document;
    document.load_buffer_inplace(text.data(), text.size(), pugi::parse_escapes, pugi::encoding_utf8);
    read_opening(document.first_child(), events);
    if (piece->ends_with("/>") && is_section(name_in(*piece))) read_closing(name_in(*piece), events);
  }
  unread_.erase(0, unread_.size() - rest.size());
  bound_unread();
}

// Catch2 gives the number of failed assertions, and since version 3.7.1 always 42.
bool XmlLog::is_code_of_failed_tests(int code) const {
  return is_doctest_ ? code == 1 : code == 42 || code == std::min(failed_assertions_, 255);
}

void XmlLog::start_test(const pugi::xml_node& node, std::vector<FrameworkEvent>& events) {
  const std::string key = Catalog::key_of({node.attribute("name").value(), node.attribute("filename").value(),
                                           localised_count(node.attribute("line").value()).value_or(0)});
  const bool is_picked = !picked_.empty() && catalog_->key_for(picked_) == key;
  if (!std::exchange(is_in_suite_, true)) events.emplace_back(SuiteStarted{});
  events.emplace_back(TestStarted{is_picked ? picked_ : catalog_->name_of(key, starts_[key]++)});
  sections_.clear();
  result_.reset();
}

void XmlLog::read_remark(const pugi::xml_node& node, std::vector<FrameworkEvent>& events) {
  if (node.attribute("success").as_bool()) return;
  Remark remark{.text = text_of_remark(node)};
  if (const pugi::xml_attribute file = node.attribute("filename"))
    remark.location = fmt::format("{}:{}", file.value(), without_grouping(node.attribute("line").value()));
  if (!sections_.empty() && !remark.location.empty()) remark.location += ", in " + join(sections_, " / ");
  if (is_warning(node)) {
    events.emplace_back(Printed{
        fmt::format("{}{}warning: {}\n", remark.location, remark.location.empty() ? "" : ": ", remark.text)});
    return;
  }
  events.emplace_back(std::move(remark));
  is_dying_ = std::string_view(node.name()) == "FatalErrorCondition" ||
              !node.child("FatalErrorCondition").empty() || node.attribute("crash").as_bool();
}

void XmlLog::read_opening(const pugi::xml_node& node, std::vector<FrameworkEvent>& events) {
  const std::string_view name = node.name();
  if (is_root(name)) {
    is_doctest_ = name == "doctest";
    events.emplace_back(ProgramStarted{});
  } else if (name == "TestCase" && !node.attribute("skipped").as_bool()) {
    start_test(node, events);
  } else if (is_section(name)) {
    sections_.emplace_back(node.attribute("name").value());
  } else if (name == "OverallResult" || name == "OverallResultsAsserts") {
    result_ = result_in(node);
  } else if (name == "OverallResults") {
    failed_assertions_ = localised_count(node.attribute("failures").value()).value_or(0);
  } else if (is_captured_output(name)) {
    events.emplace_back(Printed{fmt::format("{}\n", trim(node.child_value()))});
  } else if (is_remark(name)) {
    read_remark(node, events);
  }
}

void XmlLog::read_closing(std::string_view name, std::vector<FrameworkEvent>& events) {
  if (is_section(name) && !sections_.empty()) {
    sections_.pop_back();
  } else if (name == "TestCase") {
    // With no result, exit() has destroyed the writer.
    is_dying_ = !result_;
    if (!result_) return;
    all_passed_ = all_passed_ && (result_->passed || result_->skipped == true);
    events.emplace_back(*result_);
  } else if (is_root(name)) {
    if (std::exchange(is_in_suite_, false)) events.emplace_back(SuiteEnded{all_passed_});
    events.emplace_back(ProgramEnded{all_passed_});
  }
}

}  // namespace sanrun
