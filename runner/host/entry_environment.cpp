#include "host/entry_environment.hpp"

#include <fmt/core.h>

#include <optional>

#include "model/error.hpp"
#include "options/options.hpp"
#include "os/paths.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_variable = std::size_t{128}
                                         << 10U;  // Linux starts no program with a longer one

class InFolder {
 public:
  explicit InFolder(const std::filesystem::path& folder) {
    if (is_folder(folder)) std::filesystem::current_path(folder);
  }
  InFolder(const InFolder&) = delete;
  InFolder& operator=(const InFolder&) = delete;
  ~InFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

// The same request, with no path that depends on sanrun's own folder.
EnvironmentRequest anchored(EnvironmentRequest request) {
  request.rocm = rocm_tree(request);
  for (std::string& name : request.suppressions) {
    if (!is_shipped_set(name)) name = absolute_path(name);
  }
  for (auto& [name, value] : portable_overrides({.inherited = request.inherited}))
    request.inherited[name] = std::move(value);
  request.overrides =
      portable_overrides({.inherited = {{"PATH", value_of(request.inherited, "PATH").value_or("")}},
                          .overrides = request.overrides});
  return request;
}

std::string joined(const std::string& first, const std::string& separator, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + separator + second;
}

}  // namespace

Environment changed_by(Environment variables, const std::vector<VariableChange>& changes) {
  std::map<std::string, std::optional<std::string>> base;  // only of the variables that have changed since
  for (const VariableChange& change : changes) {
    const auto found = variables.find(change.name);
    const std::string old = found == variables.end() ? "" : found->second;
    const std::optional<std::string>& base_value =
        base.try_emplace(change.name, found == variables.end() ? std::nullopt : std::optional(old))
            .first->second;
    switch (change.operation) {
      case VariableChange::Operation::set:
        variables[change.name] =
            is_options_variable(change.name) ? joined(old, ":", change.value) : change.value;
        break;
      case VariableChange::Operation::append:
        variables[change.name] = joined(old, change.separator, change.value);
        break;
      case VariableChange::Operation::prepend:
        variables[change.name] = joined(change.value, change.separator, old);
        break;
      case VariableChange::Operation::unset:
      case VariableChange::Operation::reset:
        variables.erase(change.name);
        break;
      case VariableChange::Operation::malformed:
        throw UsageError(
            fmt::format("ENVIRONMENT_MODIFICATION '{}' is malformed; write NAME=OPERATION:VALUE with one of "
                        "CMake's operations",
                        change.value));
    }
    if (change.operation == VariableChange::Operation::reset && base_value)
      variables[change.name] = *base_value;
    if (change.is_base) base.clear();
    if (value_of(variables, change.name).value_or("").size() > longest_variable) {
      throw UsageError(
          fmt::format("the variable {} would be over Linux's limit of 128 KiB; shorten it where the suite or "
                      "CTest sets it",
                      change.name));
    }
  }
  return variables;
}

EntryEnvironments::EntryEnvironments(EnvironmentRequest request, const Suppressions& suppressions,
                                     std::filesystem::path folder_for_merged_files)
    : request_(std::move(request)),
      suppressions_(std::make_shared<Suppressions>(suppressions)),
      folder_(std::move(folder_for_merged_files)) {}

EntryEnvironments::Prepared EntryEnvironments::prepare(const Entry& entry) const {
  if (entry.variables.empty())
    return {prepare_environment(entry.program, request_, *suppressions_), suppressions_};
  require_executable(entry.program);
  const std::filesystem::path program = absolute_path(entry.program);
  EnvironmentRequest request = anchored(request_);
  request.inherited = changed_by(std::move(request.inherited), entry.variables);

  const InFolder in_its_folder(entry.working_directory);
  const auto suppressions = std::make_shared<Suppressions>(prepare_suppressions(request, folder_));
  TestEnvironment environment = prepare_environment(program, request, *suppressions);
  for (const VariableChange& change : entry.variables) {
    if (const auto set = environment.variables.find(change.name); set != environment.variables.end())
      environment.changed.insert(*set);
  }
  return {std::move(environment), suppressions};
}

const EntryEnvironments::Prepared& EntryEnvironments::of(const Entry& entry) {
  const auto key =
      std::tuple(entry.program, entry.variables.empty() ? "" : entry.working_directory, entry.variables);
  const auto known = prepared_.find(key);
  return known != prepared_.end() ? known->second : prepared_.emplace(key, prepare(entry)).first->second;
}

}  // namespace sanrun
