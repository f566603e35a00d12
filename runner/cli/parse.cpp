// What sanrun parse prints.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "cli/commands.hpp"
#include "report/finding_json.hpp"
#include "report/finding_text.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

void print_parsed_json(const std::vector<CountedFinding>& findings) {
  auto list = nlohmann::ordered_json::array();
  for (const auto& [finding, count] : findings) {
    list.push_back(finding_json(finding));
    list.back()["count"] = count;
  }
  const nlohmann::ordered_json document{{"findings", std::move(list)}};
  fmt::print("{}\n",
             printable_json(document.dump(2, ' ', true, nlohmann::ordered_json::error_handler_t::replace)));
}

void print_parsed_text(const std::vector<CountedFinding>& findings) {
  for (const auto& [finding, count] : findings) {
    const std::string repeats = count > 1 ? fmt::format(" ({} reports)", count) : "";
    fmt::print("{}\n", printable(fmt::format("{} {}: {}{}\n{}", finding.id, name_of(finding.tool),
                                             describe(finding), repeats, format_stacks(finding, "  "))));
  }
  fmt::print("{}\n", count_of(findings.size(), "finding"));
}

}  // namespace

int print_parse(const Settings& settings) {
  const auto [findings, is_unchecked] = parse_logs(settings);
  (settings.is_on(setting::parse_json) ? print_parsed_json : print_parsed_text)(findings);
  if (!findings.empty()) return exit_code::failed;
  return is_unchecked ? exit_code::no_verdict : exit_code::passed;
}

}  // namespace sanrun
