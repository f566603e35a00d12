#include "report/html_plain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>
#include <tuple>

#include "gate/gate.hpp"
#include "report/finding_text.hpp"
#include "report/html_records.hpp"
#include "report/wording.hpp"
#include "text/assertion_place.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

pugi::xml_node add_tag(pugi::xml_node parent, const char* tag, std::string_view text = {}) {
  pugi::xml_node element = parent.append_child(tag);
  element.text().set(visible_text(text).c_str());
  return element;
}

void add_line(pugi::xml_node parent, std::string_view text) {
  if (!text.empty()) add_tag(parent, "p", text);
}

void add_block(pugi::xml_node parent, std::string_view text) {
  constexpr std::size_t most_bytes = 4000;
  if (!trim(text).empty()) add_tag(parent, "pre", head_and_tail(text, most_bytes));
}

void add_command(pugi::xml_node parent, std::string_view command) {
  if (!command.empty()) add_tag(add_tag(parent, "p", "Rerun: "), "code", command);
}

void add_log_link(pugi::xml_node parent, const ProcessStarted* process) {
  if (process == nullptr || process->log.empty()) return;
  std::string address = "./";
  for (const char letter : process->log) {
    const bool is_plain = letter >= '-' && letter <= 'z' && letter != '?' && letter != '\\';
    address += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  add_tag(add_tag(parent, "p"), "a", process->log).append_attribute("href") = address.c_str();
}

// A browser scrolls to such an id by itself, so "#test=ID" needs no script.
void add_place(pugi::xml_node parent, std::string_view place, std::string_view title) {
  add_tag(parent, "h3", title).append_attribute("id") = visible_text(place).c_str();
}

std::string standing_note(std::string_view baseline, const std::optional<Excuse>& excuse) {
  return excuse || baseline.empty() ? excuse_note(excuse) : fmt::format(" ({})", baseline);
}

class PlainPage {
 public:
  PlainPage(const Results& results, const Reruns& reruns) : results_(&results), reruns_(&reruns) {}

  std::string markup() && {
    add_verdict();
    add_section("Problems", results_->problems, [&](const ProblemResult& problem) { add(problem); });
    add_section("Findings", results_->findings, [&](const FindingResult& found) { add(found); });
    add_section("Red tests", red_tests(), [&](TestIndex test) { add(test); });
    add_section("Warnings", results_->warnings, [&](const std::string& text) { add_line(page_, text); });
    std::ostringstream text;
    page_.print(text, "", pugi::format_raw | pugi::format_no_empty_element_tags);
    return std::move(text).str();
  }

 private:
  void add_verdict() {
    const Results& results = *results_;
    add_tag(page_, "h1", "sanrun: " + join(page_verdicts(results), " and "));
    add_line(page_, fmt::format("{} in {}; {}; exit code {}.", describe_counts(results),
                                format_duration(results.seconds), describe_shard(results),
                                gate_of(results).exit_code));
    for (const std::string& note : page_notes(results)) add_line(page_, "Note: " + note);
    for (const std::string& line : describe_baseline(results)) add_line(page_, line);
  }

  template <typename Items, typename Add>
  void add_section(std::string_view title, const Items& items, Add add_item) {
    constexpr std::size_t most_listed = 200;
    if (items.empty()) return;
    add_tag(page_, "h2", fmt::format("{} ({})", title, items.size()));
    const std::size_t listed = std::min(items.size(), most_listed);
    for (std::size_t index = 0; index < listed; ++index) add_item(items[index]);
    if (listed < items.size()) add_line(page_, fmt::format("{} more in results.json", items.size() - listed));
  }

  // Those that gate come first, and of them those that no finding above explains.
  std::vector<TestIndex> red_tests() const {
    std::vector<TestIndex> red;
    for (TestIndex test = 0; test < results_->tests.size(); ++test) {
      if (is_red(results_->tests[test].status())) red.push_back(test);
    }
    std::ranges::sort(red, {}, [&](TestIndex test) {
      return std::tuple(results_->excused_tests.contains(test), results_->baseline_state(test) == "known",
                        !results_->tests[test].verdict().findings.empty(), test);
    });
    return red;
  }

  void add(const ProblemResult& result) {
    const ProblemSeen& problem = result.problem;
    add_tag(page_, "h3", describe_problem(*results_, result) + excuse_note(result.excuse));
    add_block(page_, problem.detail);
    add_line(page_, problem.remedy);
    add_command(page_, reruns_->of_problem(problem).value_or(""));
    add_log_link(page_, results_->process(problem.process.value_or(0)));
  }

  void add(const FindingResult& found) {
    constexpr std::size_t most_named = 8;
    const Finding& finding = found.finding;
    add_place(page_, "finding=" + finding.id,
              describe(finding) + standing_note(results_->baseline_state(found), found.excuse));
    add_line(page_, fmt::format("{}{}, {}", finding.id, finding.is_advisory ? ", which only warns" : "",
                                join(describe_places(*results_, found, most_named), "; ")));
    add_block(page_, format_stacks(finding, ""));
    add_command(page_, reruns_->of_finding(found));
  }

  void add(TestIndex index) {
    const TestResult& test = results_->tests[index];
    add_place(page_, "test=" + results_->id_of(test),
              fmt::format("{} {}{}", test_label(*results_, index), name_of(test.status()),
                          standing_note(results_->baseline_state(index), results_->excuse_of(index))));
    const std::vector<Attempt> attempts = test.attempts();
    const Attempt* const attempt = telling_attempt(attempts, test.status());
    if (attempt != nullptr && !attempt->message.empty() && test.verdict().findings.empty()) {
      add_block(page_, with_stacks_folded(attempt->message));
      add_block(page_, format_source(attempt->source, assertion_place(attempt->message).line, ""));
      add_block(page_, last_output(*results_, test));
      add_line(page_, reason_of(*results_, test.verdict()));
    } else {
      add_line(page_, headline(*results_, test));
    }
    add_command(page_, reruns_->of_test(index));
    add_log_link(page_, results_->process(attempt != nullptr ? attempt->process : test.process()));
  }

  const Results* results_;
  const Reruns* reruns_;
  pugi::xml_document document_;
  pugi::xml_node page_ = document_.root();
};

}  // namespace

std::string plain_page(const Results& results, const Reruns& reruns) {
  return PlainPage(results, reruns).markup();
}

}  // namespace sanrun
