#include "launch/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>
#include <set>
#include <utility>

#include "binary/binary_info.hpp"
#include "host/entry_environment.hpp"
#include "host/machine_checks.hpp"
#include "model/error.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "plan/fixtures.hpp"
#include "probe/protocol.hpp"
#include "text/strings.hpp"
#include "text/unique_names.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

std::string last_parts(const fs::path& path, std::size_t count) {
  const std::vector<fs::path> parts(path.begin(), path.end());
  fs::path tail;
  for (std::size_t index = parts.size() - std::min(count, parts.size()); index < parts.size(); ++index) {
    tail /= parts[index];
  }
  return tail;
}

// Each file's name, with as few of its folders as set it apart from the others.
std::map<fs::path, std::string> shortest_names(const std::set<fs::path>& paths) {
  std::map<fs::path, std::string> names;
  for (std::size_t count = 1; names.size() < paths.size(); ++count) {
    std::map<std::string, std::vector<const fs::path*>> by_name;
    for (const fs::path& path : paths) by_name[last_parts(path, count)].push_back(&path);
    for (const auto& [name, alike] : by_name) {
      if (alike.size() == 1) names.try_emplace(*alike.front(), name);
    }
  }
  return names;
}

template <typename Key, typename Value, typename Make>
const Value& remembered(std::map<Key, Value>& known, const typename std::map<Key, Value>::key_type& key,
                        Make make) {
  const auto found = known.find(key);
  return found != known.end() ? found->second : known.emplace(key, make()).first->second;
}

std::string probe_name_for(const BinaryInfo& binary) {
  const VendorTraits* const vendor = binary.gpu_vendor ? &traits_of(*binary.gpu_vendor) : nullptr;
  if (vendor == nullptr || !(binary.has_shared_gpu_runtime || vendor->waits_through_driver))
    return "libsanrun-probe.so";
  return fmt::format("libsanrun-probe-{}.so", lower_case(vendor->api));
}

void require_program(const BinaryInfo& binary) {
  if (binary.is_elf || read_file(binary.path, 2) == "#!") return;
  throw UsageError(fmt::format("{}: not a program; name an ELF binary, or a script that begins with #!",
                               binary.path.string()));
}

Framework framework_of(const Entry& entry, Framework framework) {
  if (!entry.is_one_ctest_test || framework == Framework::plain) return framework;
  const EndingRules& rules = entry.ending;
  const bool is_judged_as_a_whole =
      rules.will_fail || !rules.pass_patterns.empty() || !rules.fail_patterns.empty();
  return is_judged_as_a_whole || changes_when_opened(entry, *adapter_for(framework, entry.cases))
             ? Framework::plain
             : framework;
}

bool sets_own_shard(const Entry& entry) {
  return entry.is_one_ctest_test && sets_variable(entry, "GTEST_TOTAL_SHARDS");
}

// Nothing for values that GoogleTest refuses.
std::optional<Stride> shard_in(const Environment& variables) {
  const auto index = parse_integer<std::size_t>(value_of(variables, "GTEST_SHARD_INDEX").value_or(""));
  const auto count = parse_integer<std::size_t>(value_of(variables, "GTEST_TOTAL_SHARDS").value_or(""));
  return index && count && *index < *count ? std::optional(Stride{*index, *count}) : std::nullopt;
}

std::vector<std::string> probes_symbols_in(const fs::path& program) {
  std::vector<std::string> addresses;
  for (const auto& [name, address] : symbol_addresses(program, probe::symbol_name::all))
    addresses.push_back(fmt::format("{}={:x}", name, address));
  return addresses;
}

// Whatever its file shows, since it may load a runtime later.
bool is_taken_for_gpu_user(const Target& target) {
  return target.environment.binary.gpu_vendor || target.gpu.is_for_every_binary ||
         target.gpu.leaks == DeviceLeaks::fail;
}

void attach_probe(Target& target) {
  const BinaryInfo& binary = target.environment.binary;
  if (target.is_plain() && !target.environment.has_sanitizer && !is_taken_for_gpu_user(target)) return;
  // The probe takes `env` behind the launcher, which valgrind would check in the program's place.
  if (!target.entry.launcher.empty() && (target.is_plain() || !target.environment.has_sanitizer)) return;
  std::vector<fs::path> parts{installation_root() / "lib/sanrun" / probe_name_for(binary)};
  if (target.reports_in_output()) parts.push_back(parts.front().parent_path() / "libsanrun-lines.so");
  if (const auto missing = std::ranges::find_if_not(parts, is_file); missing != parts.end()) {
    target.warnings.push_back({fmt::format(
        "the probe {} is missing, so sanrun splits batches, which is slower", missing->string())});
    return;
  }
  add_preloads(target.probed_environment.emplace(target.environment), parts);
}

void sort_out_arguments(Target& target, const std::optional<std::string>& users_filter) {
  const Environment& variables = target.environment.variables;
  target.arguments = target.adapter ? target.adapter->sort_arguments(target.entry.arguments, variables)
                                    : FrameworkArguments{.passed_on = target.entry.arguments};
  if (target.framework != Framework::gtest) return;
  std::vector<std::string>& filters = target.entry.filters;
  // The flag beats the variable, also where it has become the name of a folded test.
  if (!target.arguments.filter && !target.entry.only_tests && sets_variable(target.entry, "GTEST_FILTER"))
    target.arguments.filter = value_of(variables, "GTEST_FILTER");
  target.has_own_filter = target.arguments.filter.has_value();
  if (target.arguments.filter) filters.insert(filters.begin(), *target.arguments.filter);
  // Any other filter would move tests between the shards.
  if (target.own_shard) return;
  // The binary takes one filter, and sanrun applies them all to its listing.
  target.arguments.filter =
      filters.empty() || users_filter.value_or("*") != "*" ? users_filter : filters.front();
}

// Under ctest, a test that cannot start fails alone.
std::optional<std::string> refusal_of(const Entry& entry, EntryEnvironments& environments,
                                      std::exception_ptr& first) {
  if (!entry.is_one_ctest_test && entry.folded_tests.empty()) return std::nullopt;
  try {
    environments.of(entry);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    if (!first) first = std::current_exception();
    return error.what();
  }
}

// An entry may leave files and servers for those that wait for it.
void note_ties(std::vector<Target>& targets) {
  EntryList entries;
  for (Target& target : targets) {
    const Constraints& ties = target.entry.constraints;
    entries.push_back(&target.entry);
    target.may_start_servers = !ties.fixtures_set_up.empty();
    target.tmpdir.is_of_whole_run = !ties.after.empty() || !ties.fixtures_required.empty() ||
                                    !ties.fixtures_set_up.empty() || !ties.fixtures_cleaned_up.empty();
  }
  const auto predecessors = predecessors_of(entries);
  for (std::size_t waiting = 0; waiting < targets.size(); ++waiting) {
    for (const std::size_t awaited : predecessors[waiting]) {
      targets[awaited].tmpdir.is_of_whole_run = true;
      if (entries[waiting]->constraints.fixtures_cleaned_up.empty())
        targets[awaited].may_start_servers = true;
    }
  }
}

void give_names(std::vector<Target>& targets) {
  std::set<fs::path> paths;
  for (const Target& target : targets) {
    if (target.entry.name.empty()) paths.insert(target.path().lexically_normal());
  }
  const std::map<fs::path, std::string> of_files = shortest_names(paths);
  UniqueNames names;
  for (Target& target : targets)
    target.name = names.take(target.entry.name.empty() ? of_files.at(target.path().lexically_normal())
                                                       : target.entry.name);
}

void choose_tmpdir_variables(std::vector<Target>& targets, const Environment& overrides) {
  for (Target& target : targets) {
    // TEST_TMPDIR beats TMPDIR, so it is left alone where either was chosen.
    for (const std::string name : {"TMPDIR", "TEST_TMPDIR"}) {
      if (overrides.contains(name) || sets_variable(target.entry, name)) break;
      target.tmpdir.variables.push_back(name);
    }
  }
}

}  // namespace

void Target::make_plain() {
  framework = Framework::plain;
  adapter.reset();
  own_shard.reset();
  if (!entry.launcher.empty()) probed_environment.reset();
  arguments = {.passed_on = entry.arguments};
  if (std::exchange(has_own_filter, false)) entry.filters.erase(entry.filters.begin());
}

bool Target::keeps_shard_variables() const { return is_plain() && sets_own_shard(entry); }

bool Target::is_under_compute_sanitizer() const {
  return !gpu.wrapper.empty() && fs::path(gpu.wrapper.front()).filename() == "compute-sanitizer";
}

std::size_t Target::largest_batch() const {
  return adapter ? adapter->largest_batch(tests.all(), uses_probe() && probe_installs_filters) : 1;
}

std::size_t Target::devices_needed_by(std::span<const TestIndex> batch) const {
  std::size_t most = 1;
  if (gpu.needs.empty()) return most;
  for (const TestIndex test : batch) {
    const auto need = std::find_if(gpu.needs.rbegin(), gpu.needs.rend(), [&](const DeviceNeed& one) {
      return one.tests.selects(tests[test].name);
    });
    if (need != gpu.needs.rend()) most = std::max(most, need->count);
  }
  return most;
}

DeviceLeaks Target::device_leaks() const {
  const BinaryInfo& binary = environment.binary;
  // A pass then waits for a check at the process's end, as it does anyway where LSan looks for leaks.
  const bool is_followed = binary.gpu_vendor ? binary.has_shared_gpu_runtime
                                             : environment.checks_leaks || is_taken_for_gpu_user(*this);
  return uses_probe() && is_followed ? gpu.leaks : DeviceLeaks::off;
}

std::optional<std::string> Target::why_device_leaks_are_unseen() const {
  const BinaryInfo& binary = environment.binary;
  if (!binary.gpu_vendor || gpu.leaks == DeviceLeaks::off || device_leaks() != DeviceLeaks::off)
    return std::nullopt;
  std::string_view why = "its GPU runtime is not one of its shared libraries";
  if (binary.has_static_gpu_runtime) why = "its CUDA runtime is linked statically; link with -cudart shared";
  if (!uses_probe()) why = "that takes the probe, as does the wait for the GPU at each test's end";
  return fmt::format("device leaks in {} are not found: {}", path().filename().string(), why);
}

std::vector<Target> name_targets(const TargetRequest& request) {
  std::vector<Target> targets;
  targets.reserve(request.entries.size());
  for (const Entry& entry : request.entries) {
    targets.push_back({.entry = entry, .framework = Framework::plain, .gpu = request.gpu});
    if (!entry.program.empty()) targets.back().environment.binary.path = absolute_path(entry.program);
  }
  give_names(targets);
  if (request.wants_private_tmpdirs) choose_tmpdir_variables(targets, request.environment.overrides);
  note_ties(targets);
  return targets;
}

void prepare_targets(std::vector<Target>& targets, const TargetRequest& request,
                     const Suppressions& suppressions) {
  EntryEnvironments environments(request.environment, suppressions, request.folder_for_suppressions);
  // CTest may name one program thousands of times.
  std::map<std::pair<fs::path, std::optional<Framework>>, Framework> frameworks;
  std::map<fs::path, std::vector<std::string>> symbols;
  std::map<const TestEnvironment*, std::vector<Advice>> warnings;
  std::exception_ptr first_refusal;
  for (Target& target : targets) {
    const Entry& entry = target.entry;
    if (entry.program.empty()) continue;
    target.refusal = refusal_of(entry, environments, first_refusal);
    if (target.refusal) continue;
    const EntryEnvironments::Prepared& prepared = environments.of(entry);
    const TestEnvironment& environment = prepared.environment;
    target.environment = environment;
    target.suppressions = prepared.suppressions;
    require_program(environment.binary);
    target.framework = framework_of(entry, remembered(frameworks, {target.path(), entry.framework}, [&] {
                                      return detect_framework(environment.binary, entry.framework);
                                    }));
    if (target.framework == Framework::gtest && sets_own_shard(entry) &&
        value_of(environment.variables, "GTEST_TOTAL_SHARDS")) {
      target.own_shard = shard_in(environment.variables);
      if (!target.own_shard) target.framework = Framework::plain;
    }
    target.adapter = adapter_for(target.framework, entry.cases);
    target.warnings = environment.warnings;
    for (const Advice& warning :
         remembered(warnings, &environment, [&] { return machine_warnings(environment); }))
      target.warnings.push_back(warning);
    sort_out_arguments(target, request.filter);
    if (request.wants_probe) attach_probe(target);
    if (target.uses_probe())
      target.symbol_addresses =
          remembered(symbols, target.path(), [&] { return probes_symbols_in(target.path()); });
  }
  // What no entry survives is a fault of the flags or of the machine.
  if (first_refusal &&
      std::ranges::all_of(targets, [](const Target& one) { return one.refusal.has_value(); }))
    std::rethrow_exception(first_refusal);
}

}  // namespace sanrun
