#include "journal/first_release.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "text/strings.hpp"

namespace sanrun {
namespace {

using Renaming = std::pair<std::string_view, std::string_view>;

// By the start of the sentence.
constexpr auto old_places = std::to_array<Renaming>({{"while it listed", "listing"},
                                                     {"before the first test", "start_up"},
                                                     {"in the global set-up", "global_set_up"},
                                                     {"in the set-up of suite", "suite_set_up"},
                                                     {"in the tear-down of suite", "suite_tear_down"},
                                                     {"between tests", "suite_tear_down"},
                                                     {"in the global tear-down", "global_tear_down"},
                                                     {"after the last test", "after_last_test"},
                                                     {"in a child process", "child"}});

constexpr auto old_purposes = std::to_array<Renaming>({{"again", "batch"},
                                                       {"retry", "recheck"},
                                                       {"replay", "recheck"},
                                                       {"search", "recheck"},
                                                       {"fixtures", "witness"}});

nlohmann::json place_of_words(const nlohmann::json& record) {
  constexpr std::string_view twin = ", or in a test that always runs with it";
  const std::string words = record.value("place", "");
  if (words.starts_with("in ") && words.ends_with(twin))
    return {{"kind", "test_or_its_twin"}, {"test", words.substr(3, words.size() - 3 - twin.size())}};
  nlohmann::json place{{"suite", record.value("suite", "")}};
  for (const auto& [start, kind] : old_places) {
    if (words.starts_with(start)) place["kind"] = kind;
  }
  return place;
}

// "suite gemm on gfx90a", "the tests".
void upgrade_scope(nlohmann::json& scope) {
  if (!scope.is_string()) return;
  const std::string words = scope;
  const std::size_t on = words.rfind(" on ");
  std::string_view suite = std::string_view(words).substr(0, on);
  scope = {{"suite", consume(suite, "suite ") ? suite : ""},
           {"arch", on == std::string::npos ? "" : words.substr(on + 4)}};
}

}  // namespace

void upgrade_record(std::string_view event_name, nlohmann::json& record) {
  if (event_name == "baseline_had") upgrade_scope(record["scope"]);
  if (event_name == "baseline") {
    for (nlohmann::json& scope : record["scopes"]) upgrade_scope(scope);
  }
  if ((event_name == "sighting" || event_name == "problem" || event_name == "baseline_had") &&
      !record.contains("where"))
    record["where"] = place_of_words(record);
  if (event_name == "process") {
    for (const auto& [old_name, name] : old_purposes) {
      if (record["purpose"] == old_name) record["purpose"] = name;
    }
  }
  if (event_name == "attempt" && record["attempt"].is_object()) {
    nlohmann::json& attempt = record["attempt"];
    attempt.emplace("failed_before_dying",
                    contains(attempt.value("message", ""), "\nbefore that, it had failed:\n"));
  }
}

}  // namespace sanrun
