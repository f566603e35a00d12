#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>

#include "frameworks/adapter.hpp"
#include "frameworks/catalog.hpp"
#include "frameworks/numbers.hpp"
#include "frameworks/xml_log.hpp"
#include "text/name_filter.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr auto doctest_marks =
    std::to_array<LogMark>({{probe::Boundary::test_start, "<TestCase "},
                            {probe::Boundary::test_end, "</TestCase>"},
                            {probe::Boundary::program_start, "<doctest"},
                            {probe::Boundary::program_end, "</doctest"},
                            {probe::Boundary::fatal, "<Exception crash=\"true\""}});

// Each option has a space on both sides.
constexpr std::string_view doctest_owned_options =
    " r reporters o out ob order-by f first l last aa abort-after cs case-sensitive q quiet nr no-run"
    " ? h help v version c count ltc list-test-cases lts list-test-suites lr list-reporters ";

bool is_doctest_option(std::string_view word, std::string_view names) {
  if (!word.starts_with('-')) return false;
  word.remove_prefix(std::min(word.find_first_not_of('-'), word.size()));
  consume(word, "dt-");
  return contains(names, fmt::format(" {} ", take_until(word, '=')));
}

class DoctestAdapter : public Adapter {
 public:
  FrameworkTraits traits() const override {
    return {.log_marks = doctest_marks, .handles_signals = true, .selects_by_prefix = true};
  }

  FrameworkArguments sort_arguments(const std::vector<std::string>& arguments,
                                    const Environment& /*environment*/) const override {
    FrameworkArguments sorted;
    for (const std::string& word : arguments) {
      (is_doctest_option(word, doctest_owned_options) ? sorted.dropped : sorted.passed_on).push_back(word);
      if (!is_doctest_option(word, " ns no-skip ")) continue;
      sorted.runs_disabled_tests = !word.ends_with("=0") && !word.ends_with("=false") &&
                                   !word.ends_with("=no") && !word.ends_with("=off");
    }
    return sorted;
  }

  std::vector<std::string> arguments_to_list(const FrameworkArguments& arguments,
                                             const std::filesystem::path& file) const override {
    std::vector<std::string> words = arguments.passed_on;
    words.emplace_back("--dt-list-test-cases");
    if (file.empty()) return words;
    words.emplace_back("--dt-no-skip=true");
    add_own_options(words, file);
    return words;
  }

  std::optional<ListedTests> read_listing(ListingOutput output,
                                          const FrameworkArguments& arguments) override {
    std::string xml = output.file ? output.file->whole() : "";
    pugi::xml_document document;
    if (!document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_escapes, pugi::encoding_utf8)) {
      return std::nullopt;
    }
    if (document.child("doctest").empty()) return std::nullopt;
    ListedTests listed{.exited_normally = output.exit_code == 0};
    for (const pugi::xml_node& test : document.child("doctest").children("TestCase")) {
      listed.tests.push_back({test.attribute("name").value(), test.attribute("filename").value(),
                              localised_count(test.attribute("line").value()).value_or(0),
                              test.attribute("skipped").as_bool()});
    }
    catalog_ = Catalog(listed.tests, arguments.runs_disabled_tests);
    return listed;
  }

  Invocation invocation(const RunRequest& request) const override {
    Invocation call{.arguments = request.arguments->passed_on};
    std::vector<std::string>& words = call.arguments;
    if (!request.is_bare) {
      add_own_options(words, request.file);
      words.insert(words.end(), {"--dt-duration=true", "--dt-no-skipped-summary=true"});
    }
    if (request.is_everything) return call;

    const bool lists_all = std::erase_if(words, [](const std::string& word) {
                             return is_doctest_option(word, " tc test-case ");
                           }) == 0;
    const auto cover = lists_all ? catalog_.cover(request.names) : Catalog::Cover{.names = request.names};
    std::vector<std::string> patterns;
    patterns.reserve(request.names.size());
    for (const std::string& prefix : cover.prefixes) patterns.push_back(without_escapes(prefix + "*"));
    for (const std::string_view name : cover.names) patterns.push_back(pattern_for(name));
    words.push_back("--dt-test-case=" + join(patterns, ","));
    if (const auto rank = rank_in(request)) {
      words.insert(words.end(), {fmt::format("--dt-first={}", rank->index + 1),
                                 fmt::format("--dt-last={}", rank->index + 1)});
    }
    return call;
  }

  std::unique_ptr<EventReader> reader(const RunRequest& request) const override {
    return std::make_unique<XmlLog>(catalog_, rank_in(request) ? request.names.front() : "");
  }

 private:
  static void add_own_options(std::vector<std::string>& words, const std::filesystem::path& file) {
    words.insert(words.end(), {"--dt-reporters=xml", "--dt-order-by=file", "--dt-case-sensitive=false",
                               "--dt-out=" + file.string()});
  }

  // Only some versions know escapes.
  static std::string without_escapes(std::string pattern) {
    std::ranges::replace_if(pattern, [](char letter) { return letter == ',' || letter == '\\'; }, '?');
    return pattern.empty() ? "*" : pattern;
  }

  std::string pattern_for(std::string_view name) const {
    std::string pattern = catalog_.framework_name(name);
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const std::string_view four = std::string_view(pattern).substr(at, 4);
      if (with_bytes_restored(four) != four) pattern.replace(at, four.size(), "*");
    }
    return without_escapes(std::move(pattern));
  }

  std::optional<Catalog::Rank> rank_in(const RunRequest& request) const {
    if (request.is_everything || request.names.size() != 1) return std::nullopt;
    const std::string pattern = lower_case(pattern_for(request.names.front()));
    return catalog_.rank_of(request.names.front(),
                            [&](std::string_view name) { return glob_matches(pattern, lower_case(name)); });
  }

  Catalog catalog_;
};

}  // namespace

std::unique_ptr<Adapter> doctest_adapter() { return std::make_unique<DoctestAdapter>(); }

}  // namespace sanrun
