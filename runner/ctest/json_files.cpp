#include "ctest/json_files.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "model/error.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using Json = nlohmann::json;
using Operation = VariableChange::Operation;

constexpr std::array properties_not_applied{"ATTACHED_FILES", "ATTACHED_FILES_ON_FAIL",
                                            "GENERATED_RESOURCE_SPEC_FILE", "MEASUREMENT",
                                            "PROCESSOR_AFFINITY"};

VariableChange modification_in(std::string_view text) {
  static const std::map<std::string_view, std::pair<Operation, const char*>> operations{
      {"set", {Operation::set, ""}},
      {"unset", {Operation::unset, ""}},
      {"reset", {Operation::reset, ""}},
      {"string_append", {Operation::append, ""}},
      {"string_prepend", {Operation::prepend, ""}},
      {"path_list_append", {Operation::append, ":"}},
      {"path_list_prepend", {Operation::prepend, ":"}},
      {"cmake_list_append", {Operation::append, ";"}},
      {"cmake_list_prepend", {Operation::prepend, ";"}}};
  std::string_view value = text;
  const std::string_view name = take_until(value, '=');
  const auto operation = operations.find(take_until(value, ':'));
  if (operation == operations.end() || !contains(text.substr(name.size()), ":"))
    return {std::string(name), std::string(text), Operation::malformed};
  return {std::string(name), std::string(value), operation->second.first, operation->second.second};
}

class Properties {
 public:
  explicit Properties(const Json& test) {
    if (!test.contains("properties")) return;
    for (const Json& property : test.at("properties")) values_[property.at("name")] = &property.at("value");
  }

  template <typename Value>
  Value get(const std::string& name, Value absent = {}) const {
    const auto found = values_.find(name);
    return found == values_.end() ? absent : found->second->get<Value>();
  }
  bool has(const std::string& name) const { return values_.contains(name); }
  std::vector<std::string> list(const std::string& name) const { return get<std::vector<std::string>>(name); }
  std::set<std::string> set(const std::string& name) const { return get<std::set<std::string>>(name); }

 private:
  std::map<std::string, const Json*> values_;
};

std::vector<VariableChange> variables_in(const Properties& properties) {
  std::vector<VariableChange> changes{{.name = "CTEST_INTERACTIVE_DEBUG_MODE", .value = "1"}};
  for (const std::string& assignment : properties.list("ENVIRONMENT")) {
    std::string_view value = assignment;
    const std::string_view name = take_until(value, '=');
    changes.push_back({std::string(name), std::string(value),
                       contains(assignment, "=") ? Operation::set : Operation::unset});
  }
  changes.back().is_base = true;
  for (const std::string& text : properties.list("ENVIRONMENT_MODIFICATION"))
    changes.push_back(modification_in(text));
  return changes;
}

EndingRules ending_rules_in(const Properties& properties) {
  EndingRules rules{.pass_patterns = properties.list("PASS_REGULAR_EXPRESSION"),
                    .fail_patterns = properties.list("FAIL_REGULAR_EXPRESSION"),
                    .skip_patterns = properties.list("SKIP_REGULAR_EXPRESSION"),
                    .will_fail = properties.get<bool>("WILL_FAIL"),
                    .timeout_signal = properties.get<std::string>("TIMEOUT_SIGNAL_NAME"),
                    .grace_seconds = properties.get("TIMEOUT_SIGNAL_GRACE_PERIOD", 1.0)};
  if (const int code = properties.get("SKIP_RETURN_CODE", -1); code >= 0) rules.skip_code = code;
  if (const auto after_match = properties.get<Json>("TIMEOUT_AFTER_MATCH"); after_match.is_object()) {
    rules.timeout_patterns = after_match.at("regex").get<std::vector<std::string>>();
    rules.seconds_after_match = after_match.at("timeout");
  }
  return rules;
}

Constraints constraints_in(const Properties& properties) {
  Constraints constraints{
      .after = properties.set("DEPENDS"),
      .fixtures_required = properties.set("FIXTURES_REQUIRED"),
      .fixtures_set_up = properties.set("FIXTURES_SETUP"),
      .fixtures_cleaned_up = properties.set("FIXTURES_CLEANUP"),
      .locks = properties.set("RESOURCE_LOCK"),
      .required_files = properties.list("REQUIRED_FILES"),
      .processors = static_cast<std::size_t>(std::max(1, properties.get("PROCESSORS", 1))),
      .is_serial = properties.get<bool>("RUN_SERIAL")};
  for (const Json& group : properties.get<Json>("RESOURCE_GROUPS")) {
    Constraints::ResourceGroup& slots = constraints.resource_groups.emplace_back();
    for (const Json& requirement : group.at("requirements"))
      slots[requirement.at(".type")] += requirement.at("slots").get<std::size_t>();
  }
  return constraints;
}

CtestTest ctest_test_in(const Json& test, const std::filesystem::path& folder) {
  const Properties properties(test);
  Entry entry{.name = test.at("name"),
              .arguments = test.value("command", std::vector<std::string>()),
              .working_directory = folder / properties.get<std::string>("WORKING_DIRECTORY"),
              .variables = variables_in(properties),
              .ending = ending_rules_in(properties),
              .constraints = constraints_in(properties),
              .cost = properties.get("COST", 0.0)};
  if (!entry.arguments.empty()) {
    entry.program = entry.working_directory / entry.arguments.front();
    entry.arguments.erase(entry.arguments.begin());
  }
  if (const double seconds = properties.get("TIMEOUT", -1.0); seconds >= 0) {
    entry.test_seconds = seconds > 0 ? seconds : std::numeric_limits<double>::max();
  }
  CtestTest read{std::move(entry), properties.list("LABELS"), properties.get<bool>("DISABLED")};
  for (const char* name : properties_not_applied) {
    if (properties.has(name)) read.unused_properties.emplace_back(name);
  }
  return read;
}

}  // namespace

std::vector<CtestTest> parse_ctest_listing(std::string_view json, const std::string& origin) {
  try {
    // Scripts that CTest includes can print before the list, and CTEST_CUSTOM_POST_TEST after it.
    if (const std::size_t end = json.find("\n}", json.find("\"ctestInfo\"")); end != std::string_view::npos)
      json = json.substr(0, end + 2);
    // A relative working directory starts where ctest runs, whichever folder has the test.
    const std::filesystem::path folder = absolute_path(origin);
    const std::size_t start = json.starts_with('{') ? 0 : json.find("\n{") + 1;
    std::vector<CtestTest> tests;
    bool is_in_tests = false;
    // Each test leaves the tree as soon as it is whole, since the tree of all would take gigabytes.
    const Json rest =
        Json::parse(json.substr(start), [&](int depth, Json::parse_event_t event, const Json& value) {
          if (depth == 1 && event == Json::parse_event_t::key) return is_in_tests = value == "tests";
          if (!is_in_tests || depth != 2 || event != Json::parse_event_t::object_end) return true;
          tests.push_back(ctest_test_in(value, folder));
          return false;
        });
    if (!rest.at("tests").empty())
      throw UsageError(fmt::format("CTest's list of {} holds something that is no test", origin));
    return tests;
  } catch (const Json::exception& error) {
    throw UsageError(
        fmt::format("cannot read CTest's list of the tests in {}, which takes CMake 3.14 or later: {}",
                    origin, error.what()));
  }
}

std::vector<Resource> parse_resource_spec(std::string_view json, const std::string& origin) {
  try {
    const Json specification = Json::parse(json);
    std::vector<Resource> resources;
    for (const auto& [type, list] : specification.at("local").at(0).items()) {
      for (const Json& resource : list) {
        resources.push_back(
            {type, resource.at("id"), static_cast<std::size_t>(std::max(0, resource.value("slots", 1)))});
      }
    }
    if (resources.empty()) throw UsageError(fmt::format("{} names no resource", origin));
    return resources;
  } catch (const Json::exception& error) {
    throw UsageError(fmt::format("{} is not a CTest resource specification: {}", origin, error.what()));
  }
}

}  // namespace sanrun
