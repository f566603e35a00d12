// findings.sarif, in SARIF 2.1.0: a result for each finding that is not known.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "os/atomic_file.hpp"
#include "os/self.hpp"
#include "report/checkout.hpp"
#include "report/finding_text.hpp"
#include "report/reports.hpp"
#include "report/wording.hpp"
#include "text/json_line.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// In a message, brackets make a link and braces a placeholder.
nlohmann::ordered_json sarif_message(std::string_view raw) {
  std::string text;
  for (const char letter : visible_text(raw)) {
    if (letter == '[' || letter == ']' || letter == '\\') text += '\\';
    if (letter == '{' || letter == '}') text += letter;
    text += letter;
  }
  return {{"text", text}};
}

std::string uri_of_path(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = std::isalnum(code) != 0 || contains("/-._~+", {&letter, 1});
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
  }
  return uri;
}

std::string sarif_rule_id(const Finding& finding) {
  return fmt::format("{}/{}", name_of(finding.tool), visible_text(finding.kind));
}

class SarifLog {
  using Json = nlohmann::ordered_json;

 public:
  SarifLog(const Results& results, const Reruns& reruns)
      : results_(&results), reruns_(&reruns), checkout_(inherited_environment()) {}

  void write(const std::filesystem::path& path) {
    AtomicFile file(path);
    file.write(fmt::format(
        R"({{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{{"tool":{},"invocations":[{}],"results":[)",
        json_line(tool()), json_line(Json{{"executionSuccessful", is_complete()}})));
    write_findings(file, false);
    // GitHub opens an alert for every result, even a suppressed one.
    file.write("\n],\"properties\":{\"knownFindings\":[");
    write_findings(file, true);
    file.write("\n]}}]}\n");
    file.commit();
  }

 private:
  void write_findings(AtomicFile& file, bool are_known) {
    std::string_view before = "\n";
    for (const FindingResult& found : results_->findings) {
      if (is_known(found.excuse) != are_known) continue;
      file.write(std::exchange(before, ",\n"));
      file.write(json_line(result(found)));
    }
  }

  bool is_complete() const {
    return !describe_early_end(*results_) && results_->counts.not_run == 0 &&
           std::ranges::none_of(results_->problems, [](const ProblemResult& result) {
             return result.problem.kind == ProblemSeen::Kind::no_verdict;
           });
  }

  Json tool() {
    Json rules = Json::array();
    for (const FindingResult& found : results_->findings) {
      const Finding& finding = found.finding;
      if (!rule_positions_.try_emplace(sarif_rule_id(finding), rules.size()).second) continue;
      rules.push_back(
          {{"id", sarif_rule_id(finding)},
           {"shortDescription", sarif_message(fmt::format("{} ({})", finding.kind, name_of(finding.tool)))},
           {"defaultConfiguration", {{"level", "error"}}}});
    }
    return {{"driver", {{"name", "sanrun"}, {"version", results_->run.sanrun_version}, {"rules", rules}}}};
  }

  // `file` and `line` stand in where the source is not in the checkout.
  static Json location(const std::optional<SourcePlace>& place, const std::string& file = {}, int line = 0) {
    Json physical{{"artifactLocation", {{"uri", uri_of_path(place ? place->file : file)}}}};
    if (place) physical["artifactLocation"]["uriBaseId"] = "%SRCROOT%";
    if (const int known = place ? place->line : line; known > 0) physical["region"] = {{"startLine", known}};
    return {{"physicalLocation", physical}};
  }

  Json stack_record(const Stack& stack) {
    Json record{{"frames", Json::array()}};
    if (!stack.title.empty()) record["message"] = sarif_message(stack.title);
    for (const Frame& frame : stack.frames) {
      Json where =
          frame.file.empty() ? Json::object() : location(checkout_.place_of(frame), frame.file, frame.line);
      if (!frame.function.empty())
        where["logicalLocations"].push_back({{"fullyQualifiedName", frame.function}});
      record["frames"].push_back({{"location", where}});
      if (!frame.module.empty()) record["frames"].back()["module"] = frame.module;
    }
    return record;
  }

  // GitHub shows related locations, and no stacks.
  void add_stacks(Json& record, const Finding& finding) {
    Json stacks = Json::array();
    Json related = Json::array();
    for (const Stack& stack : finding.stacks) {
      Json frames = stack_record(stack);
      if (std::find(stacks.begin(), stacks.end(), frames) != stacks.end())
        continue;  // the schema forbids twins
      if (const auto place = checkout_.place_of(stack); place && !stacks.empty()) {
        related.push_back(location(place));
        related.back()["id"] = related.size();
        related.back()["message"] = sarif_message(stack.title);
      }
      stacks.push_back(std::move(frames));
    }
    record["stacks"] = std::move(stacks);
    record["relatedLocations"] = std::move(related);
  }

  void add_standing(Json& record, const FindingResult& found) const {
    const std::string_view state = results_->baseline_state(found);
    if (!state.empty()) record["baselineState"] = state == "new" ? "new" : "unchanged";
    record["suppressions"] = Json::array();
    if (found.excuse && is_known(found.excuse)) {
      record["suppressions"].push_back(
          {{"kind", "external"}, {"status", "accepted"}, {"justification", found.excuse->reason}});
    }
  }

  Json result(const FindingResult& found) {
    constexpr std::size_t most_named = 5;
    const Finding& finding = found.finding;
    // GitHub refuses a file in which any result lacks a location.
    const std::string& fallback =
        finding.file.empty() ? results_->binaries.at(found.binary).name : finding.file;
    Json record{
        {"ruleId", sarif_rule_id(finding)},
        {"ruleIndex", rule_positions_.at(sarif_rule_id(finding))},
        {"level", found.gates() ? "error" : "warning"},
        {"message", sarif_message(fmt::format("{}\n{}", describe(finding),
                                              join(describe_places(*results_, found, most_named), "; ")))},
        {"locations", Json::array({location(checkout_.place_of(finding), fallback, finding.line)})},
        {"partialFingerprints", {{"sanrunFindingId/v1", finding.id}}},
        {"properties", {{"rerun", reruns_->of_finding(found)}}}};
    add_standing(record, found);
    add_stacks(record, finding);
    return record;
  }

  const Results* results_;
  const Reruns* reruns_;
  Checkout checkout_;
  std::map<std::string, std::size_t> rule_positions_;
};

}  // namespace

void write_sarif(const Results& results, const Reruns& reruns, const std::filesystem::path& path) {
  SarifLog(results, reruns).write(path);
}

}  // namespace sanrun
