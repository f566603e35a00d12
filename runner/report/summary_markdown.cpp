// summary.md: the first few of everything that needs a look.
#include <fmt/format.h>

#include <algorithm>

#include "journal/gate.hpp"
#include "os/atomic_file.hpp"
#include "report/finding_text.hpp"
#include "report/reports.hpp"
#include "report/wording.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// Only inside a code span is text never markup, a link or a mention.
std::string code_span(std::string_view raw) {
  constexpr std::size_t longest = 2000;
  const std::string text = printable_line(head_and_tail(raw, longest));
  std::string fence = "`";
  while (contains(text, fence)) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 || text.empty() ? " " : "", text);
}

template <typename Items, typename Describe>
std::string markdown_section(std::string_view title, const Items& items, Describe describe_item) {
  constexpr std::size_t most_listed = 20;
  if (items.empty()) return "";
  std::string text = fmt::format("\n### {}\n\n", title);
  for (std::size_t index = 0; index < std::min(items.size(), most_listed); ++index) {
    text += fmt::format("- {}\n", describe_item(items[index]));
  }
  if (items.size() > most_listed)
    text += fmt::format("- and {} more in results.json\n", items.size() - most_listed);
  return text;
}

}  // namespace

void write_summary_markdown(const Results& results, const Reruns& reruns, const std::filesystem::path& path) {
  std::string text = fmt::format("## sanrun: {}\n\n{} in {}; {}.\n", name_of(gate_of(results).verdict),
                                 describe_counts(results), format_duration(results.seconds),
                                 code_span(describe_shard(results)));
  if (const auto early_end = describe_early_end(results)) text += fmt::format("\nNote: {}.\n", *early_end);
  if (const auto note = describe_gate(results)) text += fmt::format("\nNote: {}.\n", code_span(*note));
  text += markdown_section("Against the baseline", describe_baseline(results), code_span);
  text += markdown_section("Findings", results.findings, [&](const FindingResult& found) {
    constexpr std::size_t most_named = 3;
    return fmt::format("{} {}\n  - {}\n  - Run it again: {}", code_span(found.finding.id),
                       code_span(describe(found.finding) + excuse_note(found.excuse)),
                       code_span(join(describe_places(results, found, most_named), "; ")),
                       code_span(reruns.of_finding(found)));
  });
  text += markdown_section("Red tests without a finding", results.red_without_finding(), [&](TestIndex test) {
    return fmt::format(
        "{} {}: {}\n  - Run it again: {}", code_span(test_label(results, test)),
        name_of(results.tests[test].status()),
        code_span(headline(results, results.tests[test]) + excuse_note(results.excuse_of(test))),
        code_span(reruns.of_test(test)));
  });
  text += markdown_section("Problems", results.problems, [&](const ProblemResult& result) {
    const std::string& remedy = result.problem.remedy;
    return code_span(describe_problem(results, result)) +
           (remedy.empty() ? "" : "\n  - " + code_span(remedy));
  });
  text += markdown_section("Known failures that passed", describe_known_passes(results), code_span);
  text += markdown_section("Warnings", results.warnings, code_span);
  write_file_atomically(path, text);
}

}  // namespace sanrun
