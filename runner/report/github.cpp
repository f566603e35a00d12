#include "report/github.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <stdexcept>

#include "model/enum_names.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "report/checkout.hpp"
#include "report/finding_text.hpp"
#include "report/summary_markdown.hpp"
#include "report/wording.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_annotations = 10;      // of each severity, in one step
constexpr std::size_t longest_annotation = 4000;  // with the mark of a cut, under GitHub's 4096
constexpr std::size_t longest_annotation_title = 200;

enum class AnnotationLevel : std::uint8_t { error, warning, notice };
constexpr EnumNames<AnnotationLevel, 3> annotation_levels{{"error", "warning", "notice"}};

struct Annotation {
  std::string title;
  std::string message;
  std::optional<SourcePlace> place;
};

AnnotationLevel annotation_level(bool gates, const std::optional<Excuse>& excuse) {
  if (gates) return AnnotationLevel::error;
  return is_known(excuse) ? AnnotationLevel::notice : AnnotationLevel::warning;
}

std::string command_value(std::string_view raw, std::size_t longest, std::string_view special) {
  std::string encoded;
  for (const char letter : printable(head_and_tail(printable(raw), longest))) {
    encoded += contains(special, {&letter, 1}) ? fmt::format("%{:02X}", int{letter}) : std::string(1, letter);
  }
  return encoded;
}

std::string workflow_command(AnnotationLevel level, const Annotation& annotation) {
  constexpr std::string_view in_message = "%\n";
  constexpr std::string_view in_property = "%\n:,";
  std::string properties;
  if (const auto& place = annotation.place) {
    properties = fmt::format("file={},", command_value(place->file, SIZE_MAX, in_property));
    if (place->line > 0) properties += fmt::format("line={},", place->line);
  }
  return fmt::format("::{} {}title={}::{}\n", annotation_levels.name_of(level), properties,
                     command_value(annotation.title, longest_annotation_title, in_property),
                     command_value(annotation.message, longest_annotation, in_message));
}

class AnnotationList {
 public:
  template <typename Make>
  void add(AnnotationLevel level, Make make) {
    Level& kept = levels_[level];
    if (++kept.count <= most_annotations) kept.commands.push_back(workflow_command(level, make()));
  }

  std::string text() && {
    std::string text;
    for (auto& [level, kept] : levels_) {
      if (kept.count > most_annotations) {
        kept.commands.back() = workflow_command(
            level,
            {"sanrun", fmt::format("and {} more, in the result folder", kept.count - most_annotations + 1)});
      }
      text += join(kept.commands, "");
    }
    return text;
  }

 private:
  struct Level {
    std::size_t count = 0;
    std::vector<std::string> commands;
  };
  std::map<AnnotationLevel, Level> levels_;
};

Annotation annotation_of(const Results& results, const Reruns& reruns, const FindingResult& found,
                         Checkout& checkout) {
  constexpr std::size_t most_named = 5;
  const Finding& finding = found.finding;
  return {fmt::format("{} [{}]", finding.kind, finding.id),
          fmt::format("{}{}\n{}\n{}Run it again: {}", describe(finding), excuse_note(found.excuse),
                      join(describe_places(results, found, most_named), "; "), format_stacks(finding, ""),
                      reruns.of_finding(found)),
          checkout.place_of(finding)};
}

Annotation annotation_of(const Results& results, const Reruns& reruns, TestIndex index, Checkout& checkout) {
  const TestResult& test = results.tests[index];
  const std::vector<Attempt> attempts = test.attempts();
  const Attempt* const telling = telling_attempt(attempts, test.status());
  const std::string message =
      telling != nullptr && !telling->message.empty() ? telling->message : headline(results, test);
  return {fmt::format("{} {}{}", test_label(results, index), name_of(test.status()),
                      excuse_note(results.excuse_of(index))),
          fmt::format("{}\nRun it again: {}",
                      trim(fmt::format("{}\n{}", trim(message), last_output(results, test))),
                      reruns.of_test(index)),
          checkout.place_of_assertion(message)};
}

}  // namespace

bool is_github_job(const Environment& environment) {
  return value_of(environment, "GITHUB_ACTIONS") == "true";
}

std::string github_annotations(const Results& results, const Reruns& reruns, const Environment& environment) {
  Checkout checkout(environment);
  AnnotationList list;
  if (const auto early_end = describe_early_end(results); early_end || results.counts.not_run > 0) {
    list.add(annotation_level(results.run.gates, std::nullopt), [&] {
      return Annotation{"sanrun: results are missing", early_end.value_or(describe_counts(results))};
    });
  }
  for (const FindingResult& found : results.findings) {
    list.add(annotation_level(found.gates(), found.excuse),
             [&] { return annotation_of(results, reruns, found, checkout); });
  }
  for (const TestIndex test : results.red_without_finding()) {
    const std::optional<Excuse> excuse = results.excuse_of(test);
    list.add(annotation_level(!excuse, excuse),
             [&] { return annotation_of(results, reruns, test, checkout); });
  }
  for (const ProblemResult& result : results.problems) {
    list.add(annotation_level(!result.excuse, result.excuse), [&] {
      const ProblemSeen& problem = result.problem;
      const std::string text =
          fmt::format("{}\n{}\n{}", describe_problem(results, result), trim(problem.detail), problem.remedy);
      return Annotation{"sanrun", std::string(trim(text)), checkout.place_of_assertion(problem.detail)};
    });
  }
  return std::move(list).text();
}

void append_step_summary(const Results& results, const Reruns& reruns, const std::filesystem::path& path) {
  // GitHub drops the whole of a larger file.
  constexpr std::size_t largest = std::size_t{1} << 20U;
  const std::size_t used = is_file(path) ? std::filesystem::file_size(path) : 0;
  const std::string gap = used > 0 ? "\n\n" : "";
  const std::size_t room = largest - std::min(largest, used + gap.size());
  const std::string text = summary_markdown(results, reruns, std::min(room, largest_summary));
  if (text.size() > room) throw std::runtime_error(path.string() + " is full");
  append_to_file(path, gap + text);
}

}  // namespace sanrun
