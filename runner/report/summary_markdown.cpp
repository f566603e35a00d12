#include "report/summary_markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>

#include "gate/gate.hpp"
#include "os/atomic_file.hpp"
#include "report/finding_text.hpp"
#include "report/reports.hpp"
#include "report/wording.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_code = 2000;

// A fence is longer than any run of backticks inside, so a long run is broken up.
std::string code_text(std::string_view raw) {
  constexpr std::size_t longest_run = 8;
  std::string text;
  std::size_t run = 0;
  for (const char letter : printable(raw)) {
    run = letter == '`' ? run + 1 : 0;
    if (run > longest_run) {
      text += ' ';
      run = 1;
    }
    text += letter;
  }
  return printable(head_and_tail(text, longest_code));
}

std::string fence_for(std::string_view text, std::string fence) {
  while (contains(text, fence)) fence += '`';
  return fence;
}

// Only inside code is text never markup, a link or a mention.
std::string code_span(std::string_view raw) {
  const std::string text = printable_line(code_text(raw));
  const std::string fence = fence_for(text, "`");
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 || text.empty() ? " " : "", text);
}

// For a list item.
std::string code_block(std::string_view raw) {
  if (trim(raw).empty()) return {};
  const std::string text = code_text(raw);
  const std::string fence = fence_for(text, "```");
  std::string block = fmt::format("\n  {}text", fence);
  for (const std::string_view line : split(text, '\n')) block += fmt::format("\n  {}", line);
  return fmt::format("{}\n  {}", block, fence);
}

// A command is whole or absent.
std::string rerun_block(const std::string& command) {
  return code_block(command.size() > longest_code ? "# the command that runs it again is in results.json"
                                                  : command);
}

class SummaryMarkdown {
 public:
  SummaryMarkdown(const Results& results, const Reruns& reruns, std::size_t most_bytes)
      : results_(&results), reruns_(&reruns), most_bytes_(most_bytes) {}

  std::string text() && {
    add_heading();
    add_failures(Group::gating, results_->baseline ? "New findings" : "Findings",
                 results_->baseline ? "New red tests without a finding" : "Red tests without a finding",
                 "Problems");
    add_section("Against the baseline", false, describe_baseline(*results_), code_span);
    add_failures(Group::not_gating, "Findings that do not gate", "Red tests that do not gate",
                 "Problems that do not gate");
    add_failures(Group::known, "Known findings", "Known red tests", "Known problems");
    add_section("Known failures that passed", true, describe_known_passes(*results_), code_span);
    add_section("Warnings", true, results_->warnings, code_span);
    return std::move(text_);
  }

 private:
  enum class Group : std::uint8_t { gating, not_gating, known };

  static Group group_of(bool gates, const std::optional<Excuse>& excuse) {
    if (gates) return Group::gating;
    return is_known(excuse) ? Group::known : Group::not_gating;
  }

  void add_heading() {
    const Results& results = *results_;
    text_ = fmt::format("## sanrun: {}\n\n{} in {}; {}.\n", name_of(gate_of(results).gate),
                        describe_counts(results), format_duration(results.seconds),
                        code_span(describe_shard(results)));
    for (const auto& note : {describe_early_end(results), describe_gate(results)}) {
      if (note) text_ += fmt::format("\nNote: {}.\n", code_span(*note));
    }
  }

  void add_failures(Group group, std::string_view of_findings, std::string_view of_tests,
                    std::string_view of_problems) {
    const bool is_folded = group != Group::gating;
    std::vector<std::reference_wrapper<const FindingResult>> findings;
    for (const FindingResult& found : results_->findings) {
      if (group_of(found.gates(), found.excuse) == group) findings.emplace_back(found);
    }
    add_section(of_findings, is_folded, findings, [&](const FindingResult& found) { return item(found); });

    std::vector<TestIndex> tests = results_->red_without_finding();
    std::erase_if(tests, [&](TestIndex test) {
      const std::optional<Excuse> excuse = results_->excuse_of(test);
      return group_of(!excuse, excuse) != group;
    });
    add_section(of_tests, is_folded, tests, [&](TestIndex test) { return item(test); });

    std::vector<std::reference_wrapper<const ProblemResult>> problems;
    for (const ProblemResult& problem : results_->problems) {
      if (group_of(!problem.excuse, problem.excuse) == group) problems.emplace_back(problem);
    }
    add_section(of_problems, is_folded, problems,
                [&](const ProblemResult& problem) { return item(problem); });
  }

  std::string item(const FindingResult& found) const {
    constexpr std::size_t most_named = 3;
    const Finding& finding = found.finding;
    return fmt::format(
        "{} {}, {}{}{}", code_span(finding.id), code_span(describe(finding) + excuse_note(found.excuse)),
        code_span(join(describe_places(*results_, found, most_named), "; ")),
        found.gates() ? code_block(format_stacks(finding, "")) : "", rerun_block(reruns_->of_finding(found)));
  }

  std::string item(TestIndex index) const {
    const TestResult& test = results_->tests[index];
    return fmt::format("{} {}: {}{}{}", code_span(test_label(*results_, index)), name_of(test.status()),
                       code_span(headline(*results_, test) + excuse_note(results_->excuse_of(index))),
                       results_->excuse_of(index) ? "" : code_block(last_output(*results_, test)),
                       rerun_block(reruns_->of_test(index)));
  }

  std::string item(const ProblemResult& result) const {
    return code_span(describe_problem(*results_, result)) + code_block(result.problem.remedy);
  }

  // A section leaves half of the room to those after it.
  template <typename Items, typename Describe>
  void add_section(std::string_view title, bool is_folded, const Items& items, Describe describe_item) {
    constexpr std::size_t most_listed = 20;
    if (items.empty()) return;
    const auto ending = [&](std::size_t listed) {
      return (listed < items.size() ? fmt::format("- {} more in results.json\n", items.size() - listed)
                                    : "") +
             (is_folded ? "\n</details>\n" : "");
    };
    std::string section = is_folded
                              ? fmt::format("\n<details><summary>{} ({})</summary>\n\n", title, items.size())
                              : fmt::format("\n### {}\n\n", title);
    const std::size_t room = most_bytes_ - std::min(most_bytes_, text_.size() + ending(0).size());
    if (section.size() > room) return;
    std::size_t listed = 0;
    for (; listed < std::min(items.size(), most_listed); ++listed) {
      const std::string entry = fmt::format("- {}\n", describe_item(items[listed]));
      if (section.size() + entry.size() > room / 2) break;
      section += entry;
    }
    text_ += section + ending(listed);
  }

  const Results* results_;
  const Reruns* reruns_;
  std::size_t most_bytes_;
  std::string text_;
};

}  // namespace

std::string summary_markdown(const Results& results, const Reruns& reruns, std::size_t most_bytes) {
  return SummaryMarkdown(results, reruns, most_bytes).text();
}

void write_summary_markdown(const Results& results, const Reruns& reruns, const std::filesystem::path& path) {
  write_file_atomically(path, summary_markdown(results, reruns, largest_summary));
}

}  // namespace sanrun
