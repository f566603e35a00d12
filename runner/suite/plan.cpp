#include "suite/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "config/text_file.hpp"
#include "gpu/devices.hpp"
#include "host/suppression_setup.hpp"
#include "model/error.hpp"
#include "os/kernel.hpp"
#include "os/paths.hpp"
#include "suite/kfd_exclude.hpp"
#include "suite/test_entries.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

Written from_flag(std::string text, std::string flag) { return {std::move(text), std::move(flag), true}; }

void add_binary_operands(const std::vector<std::string>& binaries, Suite& suite) {
  std::set<std::filesystem::path> seen;
  for (const std::string& binary : binaries) {
    if (!seen.insert(absolute_path(binary)).second) continue;
    const auto has_its_name = [&](const SuiteTest& test) {
      return test.binary && !test.binary->is_from_flag &&
             std::filesystem::path(test.binary->text).filename() == std::filesystem::path(binary).filename();
    };
    const bool is_new = std::ranges::none_of(suite.tests, has_its_name);
    for (SuiteTest& test : suite.tests) {
      if (has_its_name(test)) test.binary = from_flag(binary, "BINARY");
    }
    if (is_new) suite.tests.push_back({.binary = from_flag(binary, "BINARY")});
  }
}

Suite suite_with_flags(const PlanRequest& request) {
  Suite suite = request.suite ? read_suite(*request.suite) : Suite();
  add_binary_operands(request.binaries, suite);
  const auto is_ctest = [](const SuiteTest& test) { return test.settings.ctest.has_value(); };
  if (!request.ctest.folder.empty()) {
    SuiteTest& test = std::ranges::count_if(suite.tests, is_ctest) == 1
                          ? *std::ranges::find_if(suite.tests, is_ctest)
                          : suite.tests.emplace_back();
    test.settings.ctest = from_flag(request.ctest.folder, "--ctest");
  }
  const CtestRequest& ctest = request.ctest;
  if (std::ranges::none_of(suite.tests, is_ctest) &&
      (!ctest.config.empty() || !ctest.labels.empty() || !ctest.excluded_labels.empty()))
    throw UsageError("--config, --label and --exclude-label are for CTest's tests; give --ctest DIR");
  for (SuiteTest& test : suite.tests) {
    if (request.categories_file) test.categories_file = {from_flag(*request.categories_file, "--categories")};
    if (request.kfd_exclude) test.kfd_exclude = {from_flag(*request.kfd_exclude, "--kfd-exclude")};
  }
  if (suite.tests.empty()) {
    throw UsageError(request.suite
                         ? *request.suite + " has no [[test]]; add one, or name a binary"
                         : "no test binary given; name at least one, as in: sanrun run ./gemm-test, "
                           "or give --suite or --ctest");
  }
  return suite;
}

// The driver of a distribution's kernel lacks the RDMA interface of AMD's own.
bool has_upstream_driver(const Environment& variables) {
  std::ifstream symbols(system_path(variables, "proc/kallsyms"));
  for (std::string line; std::getline(symbols, line);) {
    if (contains(line, "rdma_get_pages")) return false;
  }
  return true;
}

// Each as its flag would check it, but with the suite's line in the error.
void check_flag_value(const std::string& key, const std::string& text, const std::string& place) {
  if (key.ends_with("timeout")) parse_seconds(text, place);
  if (key == "retries") parse_count(text, place, 0, most_retries);
  if (key == "jobs_per_gpu") parse_count(text, place, 1, most_gpus);
  if (key == "gpus_per_test") parse_gpu_count(text, place);
  if (key == "device_leaks") parse_choice(text, place, {"off", "warn", "fail"});
  if (key == "health_check") parse_choice(text, place, {"on", "off"});
  if (key == "require") parse_requirements({text}, place);
}

class Planner {
 public:
  explicit Planner(const PlanRequest& request)
      : request_(&request),
        suite_(suite_with_flags(request)),
        expander_(request.variables, suite_.path.parent_path()),
        plan_{.suite = suite_.name, .suite_path = suite_.path} {}

  Plan make() && {
    choose_gpu();
    take_flags();
    if (plan_.skip_reason.empty()) {
      for (const SuiteTest& test : suite_.tests) tiers_.push_back(tiers_of(test));
      choose_category();
      for (std::size_t index = 0; index < suite_.tests.size(); ++index)
        add_test(suite_.tests[index], tiers_[index]);
      if (plan_.entries.empty())
        throw UsageError(fmt::format("the category '{}' selects no test", plan_.category.value));
      choose_run_limit();
    }
    plan_.variables_read.insert(expander_.names_read().begin(), expander_.names_read().end());
    return std::move(plan_);
  }

 private:
  std::vector<Device> visible_devices() const {
    const std::vector<Device> devices = find_any_devices(request_->variables).devices;
    return devices.empty() ? devices : choose_devices(devices, request_->gpus.value_or("all"));
  }

  void choose_gpu() {
    if (!request_->has_files() && !request_->arch) return;
    const bool has_rules = !suite_.archs.empty() || std::ranges::any_of(suite_.known, [](const auto& known) {
      return !known.archs.empty();
    });
    const bool needs_platform =
        !request_->kfd_platform &&
        std::ranges::any_of(suite_.tests, [](const auto& test) { return test.kfd_exclude.has_value(); });
    plan_.arch =
        choose_arch(request_->arch, visible_devices(), request_->variables, has_rules || needs_platform);
    plan_.warnings = plan_.arch.warnings;
    if (plan_.arch.name.empty()) plan_.variables_read.insert("AMDGPU_FAMILIES");
    if (has_rules && plan_.arch.name.empty())
      plan_.warnings.emplace_back(
          "no GPU is known, so the suite's rules for GPUs are not applied; give --arch");
    std::erase_if(suite_.archs,
                  [&](const ArchSection& section) { return !plan_.arch.matches_any(section.patterns); });
    for (const ArchSection& section : suite_.archs) {
      plan_.gates = section.gates.value_or(plan_.gates);
      plan_.skip_reason = section.skip.value_or(plan_.skip_reason);
    }
    for (const KnownSection& known : suite_.known) {
      if (known.archs.empty() || plan_.arch.matches_any(known.archs))
        plan_.known.push_back({known.tests, known.finding, known.reason, known.place});
    }
  }

  void take_flags() {
    for (const auto& [key, values] : suite_.flags) {
      if (!plan_.skip_reason.empty() && key != "out") continue;
      for (const Written& written : values) {
        std::string text = expander_.text(written);
        if (text.empty()) continue;
        check_flag_value(key, text, written.place);
        if (key == "out" || key == "rocm") text = expander_.path(written);
        if (key == "suppressions") text = suppressions_named(written, text);
        plan_.flags[key].push_back(text);
      }
    }
  }

  std::string suppressions_named(const Written& written, const std::string& text) {
    const std::filesystem::path path = expander_.path(written);
    if (is_file(path)) return path;
    if (is_shipped_set(text)) return text;
    throw UsageError(fmt::format("{}: there is no file {}, and an {}", written.place, path.string(),
                                 unknown_name("shipped set", text, names_of_shipped_sets())));
  }

  // Nothing for an optional file that is missing.
  std::optional<std::filesystem::path> path_of(const std::optional<NamedFile>& file) {
    if (!file) return std::nullopt;
    std::filesystem::path path = expander_.path(file->path);
    if (file->is_optional && !is_file(path)) return std::nullopt;
    return path;
  }

  const Tiers* tiers_of(const SuiteTest& test) {
    const auto path = path_of(test.categories_file);
    if (!path) return nullptr;
    const std::pair key(*path, test.settings.ctest.has_value());
    if (!categories_files_.contains(key)) {
      const std::string text =
          read_text_file(*path, test.categories_file->path.place, largest_suite_file_mib);
      categories_files_.try_emplace(key, parse_categories_file(text, *path), key.second);
    }
    return &categories_files_.at(key);
  }

  void choose_category() {
    std::set<std::string> valid;
    for (std::size_t index = 0; index < suite_.tests.size(); ++index) {
      for (const auto& category : suite_.tests[index].categories) valid.insert(category.first);
      if (const Tiers* tiers = tiers_[index]) valid.merge(tiers->names());
    }
    if (valid.empty() && request_->category)
      throw UsageError(
          "--category: these tests have no categories; give --categories FILE, or a suite with some");
    if (valid.empty()) return;

    Written asked;
    if (request_->category) {
      asked = {*request_->category, "--category"};
    } else if (const auto type = value_of(request_->variables, "TEST_TYPE")) {
      asked = {*type, "TEST_TYPE"};
    } else if (suite_.default_category) {
      asked = {expander_.text(*suite_.default_category), suite_.default_category->place};
    }
    if (trim(asked.text).empty()) {
      plan_.variables_read.insert("TEST_TYPE");
      return;
    }
    const std::string origin =
        asked.place == "TEST_TYPE" || request_->category ? asked.place : "default_category";
    if (const auto alias = suite_.category_aliases.find(lower_case(trim(asked.text)));
        alias != suite_.category_aliases.end()) {
      asked = alias->second;
    } else {
      for (const auto& other : suite_.category_aliases) valid.insert(other.first);
    }
    plan_.category = {lower_case(trim(asked.text)), origin};
    if (!valid.contains(plan_.category.value)) {
      throw UsageError(fmt::format("{}: {}", asked.place,
                                   unknown_name("category", asked.text, {valid.begin(), valid.end()})));
    }
  }

  std::string kfd_filter(const SuiteTest& test) {
    const auto path = path_of(test.kfd_exclude);
    if (!path) return {};
    if (const auto known = kfd_filters_.find(*path); known != kfd_filters_.end()) return known->second;
    const KfdExclude exclusions(read_text_file(*path, test.kfd_exclude->path.place, largest_suite_file_mib),
                                *path);
    std::vector<std::string> keys{plan_.arch.device_name, plan_.arch.name};
    if (request_->kfd_platform) keys = {lower_case(trim(*request_->kfd_platform))};
    std::erase(keys, "");
    plan_.kfd_platform = keys == std::vector<std::string>{"all"} ? "all" : exclusions.first_known(keys);
    return kfd_filters_[*path] =
               exclusions.filter_for(plan_.kfd_platform, has_upstream_driver(request_->variables));
  }

  TestContext context_for(const SuiteTest& test, const Tiers* tiers) {
    TestContext context{.base = {.arguments = request_->arguments, .test_seconds = suite_.test_seconds},
                        .ctest_flags = request_->ctest};
    Entry& base = context.base;
    if (request_->framework) base.framework = parse_framework(*request_->framework, "--framework");
    if (tiers != nullptr) {
      for (const auto& [name, value] : tiers->file().variables)
        base.variables.push_back({.name = name, .value = value, .is_base = true});
    }
    expander_.append_changes(suite_.variables, base.variables);
    base.filters.push_back(kfd_filter(test));
    for (const ArchSection& section : suite_.archs) {
      expander_.append_changes(section.variables, context.last_variables);
      std::vector<std::string> globs = section.excluded;
      for (std::string& glob : globs) std::ranges::replace(glob, ':', '?');
      if (!globs.empty()) base.filters.push_back("-" + join(globs, ":"));
    }
    return context;
  }

  void add_test(const SuiteTest& test, const Tiers* tiers) {
    const std::string& name = plan_.category.value;
    const auto category = test.categories.find(name);
    const bool is_in_table = category != test.categories.end();
    const bool is_in_file = tiers != nullptr && tiers->names().contains(name);
    if (!name.empty() && !is_in_table && !is_in_file && (tiers != nullptr || !test.categories.empty()))
      return;

    TestContext context = context_for(test, tiers);
    if (is_in_table) {
      context.category = &category->second;
      category_seconds_ = std::max(category_seconds_, category->second.run_seconds.value_or(0));
    }
    if (is_in_file) context.tier = tiers->select(name, plan_.arch.name);
    const std::vector<Entry> entries = entries_of_test(test, context, expander_);
    if (context.tier && context.tier->seconds && !entries.empty()) {
      const std::size_t binaries = test.settings.ctest ? 1 : entries.size() / context.tier->parts.size();
      tier_seconds_ += *context.tier->seconds * static_cast<double>(binaries);
    }
    plan_.entries.insert(plan_.entries.end(), entries.begin(), entries.end());
  }

  void choose_run_limit() {
    if (category_seconds_ > 0) {
      plan_.run_seconds = {category_seconds_, "the category's run_timeout"};
    } else if (const auto limit = plan_.flags.find("run_timeout"); limit != plan_.flags.end()) {
      plan_.run_seconds = {parse_seconds(limit->second.front(), limit->first), "the suite's run_timeout"};
    } else if (tier_seconds_ > 0) {
      plan_.run_seconds = {tier_seconds_, "the categories file"};
    }
  }

  const PlanRequest* request_;
  Suite suite_;  // after choose_gpu(), with only the [[arch]] sections that apply
  Expander expander_;
  Plan plan_;
  std::map<std::pair<std::filesystem::path, bool>, Tiers>
      categories_files_;             // by path, and whether for CTest
  std::vector<const Tiers*> tiers_;  // by test; null for one without such a file
  std::map<std::filesystem::path, std::string> kfd_filters_;
  double category_seconds_ = 0;
  double tier_seconds_ = 0;
};

}  // namespace

void Plan::give(const std::string& key, std::optional<std::string>& flag) const {
  if (!flag && flags.contains(key)) flag = flags.at(key).front();
}

void Plan::give(const std::string& key, std::vector<std::string>& flag) const {
  if (flags.contains(key)) flag.insert(flag.begin(), flags.at(key).begin(), flags.at(key).end());
}

Plan make_plan(const PlanRequest& request) { return Planner(request).make(); }

}  // namespace sanrun
