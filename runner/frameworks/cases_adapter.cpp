#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <functional>
#include <utility>

#include "frameworks/adapter.hpp"
#include "frameworks/case_lines.hpp"
#include "text/log_lines.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

class CasesAdapter : public Adapter {
 public:
  explicit CasesAdapter(CaseRules rules) : rules_(std::move(rules)) {}

  FrameworkTraits traits() const override { return {.reports_in_output = true}; }

  FrameworkArguments sort_arguments(const std::vector<std::string>& arguments,
                                    const Environment& /*environment*/) const override {
    return {.passed_on = arguments};
  }

  std::vector<std::string> arguments_to_list(const FrameworkArguments& arguments,
                                             const std::filesystem::path& /*file*/) const override {
    std::vector<std::string> words = arguments.passed_on;
    words.insert(words.end(), rules_.list_arguments.begin(), rules_.list_arguments.end());
    return words;
  }

  // Only the exit code tells that the list is whole.
  std::optional<ListedTests> read_listing(ListingOutput output,
                                          const FrameworkArguments& /*arguments*/) override {
    if (!output.file || (output.exit_code != 0 && !output.has_leak_set_exit_code)) return std::nullopt;
    const CasePattern pattern(rules_.listed);
    ListedTests listed{.exited_normally = true};
    order_.clear();
    const auto read_line = [&](std::string_view line) {
      if (const auto name = pattern.name_in(trim(line))) listed.tests.push_back({order_.emplace_back(*name)});
    };
    LineSplitter lines;
    const std::string text = output.file->whole();
    for (std::string_view rest = without_bom(text); const auto line = lines.next(rest);) read_line(*line);
    read_line(lines.rest());
    return order_.empty() ? std::nullopt : std::optional(std::move(listed));
  }

  // Without the probe, a line that is lost in a crash would put the blame on an earlier case.
  std::size_t largest_batch(const std::vector<TestCase>& tests, bool has_probe) const override {
    if (!has_probe) return 1;
    std::size_t extra = rules_.separator.size();
    if (extra == 0) {
      for (const std::string& word : rules_.select_arguments) extra += word.size() + 1 + sizeof(char*);
    }
    std::vector<std::size_t> sizes;
    sizes.reserve(tests.size());
    for (const TestCase& test : tests) sizes.push_back(test.name.size() + extra);
    std::ranges::sort(sizes, std::greater());
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < sizes.size() && (bytes += sizes[count]) <= longest_argument;) ++count;
    return std::max<std::size_t>(count, 1);
  }

  Invocation invocation(const RunRequest& request) const override {
    Invocation call{.arguments = request.arguments->passed_on};
    std::vector<std::string> names(request.names.begin(), request.names.end());
    if (request.is_everything && names.empty()) return call;
    // The brackets keep a program from taking it for a pattern, which can be slow.
    if (names.empty()) names = {"NO_SUCH_CASE()"};
    if (!rules_.separator.empty()) names = {join(names, rules_.separator)};
    for (const std::string& name : names) {
      for (const std::string& word : rules_.select_arguments)
        call.arguments.push_back(boost::replace_all_copy(word, CaseRules::placeholder, name));
    }
    return call;
  }

  std::unique_ptr<EventReader> reader(const RunRequest& request) const override {
    return case_reader(rules_, order_, request.names);
  }

 private:
  CaseRules rules_;
  CaseOrder order_;
};

}  // namespace

std::unique_ptr<Adapter> cases_adapter(const CaseRules& rules) {
  return std::make_unique<CasesAdapter>(rules);
}

}  // namespace sanrun
