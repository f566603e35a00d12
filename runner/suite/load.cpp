#include "suite/load.hpp"

#include <fmt/core.h>

#include <algorithm>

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

CtestRequest ctest_flags_in(const Settings& settings) {
  std::vector<std::string> flags;
  for (const Setting* row :
       {&setting::tests_regex, &setting::exclude_regex, &setting::label_regex, &setting::label_exclude}) {
    for (const std::string& value : settings.list(*row)) flags.insert(flags.end(), {row->flag(), value});
  }
  return {.folder = settings.text(setting::ctest_folder),
          .config = settings.text(setting::config),
          .labels = settings.list(setting::label),
          .excluded_labels = settings.list(setting::exclude_label),
          .selecting_flags = flags};
}

Suite suite_with_flags(const Settings& settings) {
  const auto file = settings.given(setting::suite);
  Suite suite = file ? read_suite(*file) : Suite();
  add_binary_operands(settings.list(setting::binaries), suite);
  const CtestRequest ctest = ctest_flags_in(settings);
  const auto is_ctest = [](const SuiteTest& test) { return test.settings.ctest.has_value(); };
  if (!ctest.folder.empty()) {
    SuiteTest& test = std::ranges::count_if(suite.tests, is_ctest) == 1
                          ? *std::ranges::find_if(suite.tests, is_ctest)
                          : suite.tests.emplace_back();
    test.settings.ctest = from_flag(ctest.folder, "--ctest");
  }
  for (const Setting* row :
       {&setting::config, &setting::label, &setting::exclude_label, &setting::tests_regex,
        &setting::exclude_regex, &setting::label_regex, &setting::label_exclude}) {
    if (settings.text(*row).empty() || std::ranges::any_of(suite.tests, is_ctest)) continue;
    throw UsageError(fmt::format(
        "{} is for CTest's tests; give --ctest DIR, or select a binary's tests with --test", row->flag()));
  }
  for (SuiteTest& test : suite.tests) {
    if (const auto path = settings.given(setting::categories))
      test.categories_file = {from_flag(*path, "--categories")};
    if (const auto path = settings.given(setting::kfd_exclude))
      test.kfd_exclude = {from_flag(*path, "--kfd-exclude")};
  }
  if (suite.tests.empty()) {
    throw UsageError(file ? *file + " has no [[test]]; add one, or name a binary"
                          : "no test binary given; name at least one, as in: sanrun run ./gemm-test, "
                            "or give --suite or --ctest");
  }
  return suite;
}

// The driver of a distribution's kernel lacks the RDMA interface of AMD's own.
bool has_upstream_driver(const Environment& variables) {
  return !kernel_has_symbol(variables, "rdma_get_pages");
}

class SuiteLoader {
 public:
  explicit SuiteLoader(Settings& settings)
      : settings_(&settings),
        variables_(user_variables(settings.environment())),
        suite_(suite_with_flags(settings)),
        expander_(variables_, suite_.path.parent_path()),
        loaded_{.name = suite_.name, .path = suite_.path} {}

  LoadedSuite load() && {
    choose_gpu();
    give_settings();
    if (loaded_.skip_reason.empty()) {
      for (const SuiteTest& test : suite_.tests) tiers_.push_back(tiers_of(test));
      choose_category();
      for (std::size_t index = 0; index < suite_.tests.size(); ++index)
        add_test(suite_.tests[index], tiers_[index]);
      if (loaded_.entries.empty())
        throw UsageError(fmt::format("the category '{}' selects no test", loaded_.category.value));
      choose_run_limit();
    }
    loaded_.variables_read.insert(expander_.names_read().begin(), expander_.names_read().end());
    return std::move(loaded_);
  }

 private:
  std::vector<Device> visible_devices() const {
    const std::vector<Device> devices = find_any_devices(variables_).devices;
    return devices.empty() ? devices
                           : choose_devices(devices, settings_->given(setting::gpu_list).value_or("all"));
  }

  void choose_gpu() {
    if (!has_suite_files(*settings_) && settings_->source(setting::arch) != SettingSource::flag) return;
    const bool has_rules = !suite_.archs.empty() || std::ranges::any_of(suite_.known, [](const auto& known) {
      return !known.archs.empty();
    });
    const bool needs_platform =
        !settings_->has(setting::kfd_platform) &&
        std::ranges::any_of(suite_.tests, [](const auto& test) { return test.kfd_exclude.has_value(); });
    loaded_.arch = choose_arch(*settings_, visible_devices(), has_rules || needs_platform);
    loaded_.warnings = loaded_.arch.warnings;
    if (loaded_.arch.name.empty()) loaded_.variables_read.emplace(setting::arch.variables.front());
    if (has_rules && loaded_.arch.name.empty())
      loaded_.warnings.emplace_back(
          "no GPU is known, so the suite's rules for GPUs are not applied; give --arch");
    std::erase_if(suite_.archs,
                  [&](const ArchSection& section) { return !loaded_.arch.matches_any(section.patterns); });
    for (const ArchSection& section : suite_.archs) {
      loaded_.gates = section.gates.value_or(loaded_.gates);
      loaded_.skip_reason = section.skip.value_or(loaded_.skip_reason);
    }
    for (const KnownSection& known : suite_.known) {
      if (known.archs.empty() || loaded_.arch.matches_any(known.archs))
        loaded_.known.push_back({known.tests, known.finding, known.reason, known.place});
    }
  }

  void give_settings() {
    for (const auto& [row, values] : suite_.settings) {
      if (!loaded_.skip_reason.empty() && row != &setting::out) continue;
      for (const Written& written : values) {
        std::string text = expander_.text(written);
        if (text.empty() || (row == &setting::rocm && rocm_tree(settings_->environment()))) continue;
        row->check(text, written.place);
        if (row->type.kind == ValueType::Kind::path) text = expander_.path(written);
        if (row == &setting::suppressions) text = suppressions_named(written, text);
        settings_->add(*row, text, SettingSource::suite);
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
    if (valid.empty() && settings_->source(setting::category) == SettingSource::flag)
      throw UsageError(
          "--category: these tests have no categories; give --categories FILE, or a suite with some");
    if (valid.empty()) return;

    Written asked{settings_->text(setting::category), settings_->origin(setting::category)};
    std::string origin = asked.place;
    // Not a key of the table, because its variables are needed only if it is used.
    if (!settings_->has(setting::category) && suite_.default_category) {
      asked = {expander_.text(*suite_.default_category), suite_.default_category->place};
      origin = "default_category";
    }
    if (trim(asked.text).empty()) {
      loaded_.variables_read.emplace(setting::category.variables.front());
      return;
    }
    if (const auto alias = suite_.category_aliases.find(lower_case(trim(asked.text)));
        alias != suite_.category_aliases.end()) {
      asked = alias->second;
    } else {
      for (const auto& other : suite_.category_aliases) valid.insert(other.first);
    }
    loaded_.category = {lower_case(trim(asked.text)), origin};
    if (!valid.contains(loaded_.category.value)) {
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
    std::vector<std::string> keys{loaded_.arch.device_name, loaded_.arch.name};
    if (const auto key = settings_->given(setting::kfd_platform)) keys = {lower_case(trim(*key))};
    std::erase(keys, "");
    loaded_.kfd_platform = keys == std::vector<std::string>{"all"} ? "all" : exclusions.first_known(keys);
    return kfd_filters_[*path] = exclusions.filter_for(loaded_.kfd_platform, has_upstream_driver(variables_));
  }

  TestContext context_for(const SuiteTest& test, const Tiers* tiers) {
    TestContext context{.base = {.arguments = settings_->arguments, .test_seconds = suite_.test_seconds},
                        .ctest_flags = ctest_flags_in(*settings_),
                        .ctest_notes = &ctest_notes_};
    Entry& base = context.base;
    if (const auto name = settings_->given(setting::framework))
      base.framework = parse_framework(*name, "--framework");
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
    const std::string& name = loaded_.category.value;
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
    if (is_in_file) context.tier = tiers->select(name, loaded_.arch.name);
    const std::vector<Entry> entries = entries_of_test(test, context, expander_);
    if (context.tier && context.tier->seconds && !entries.empty()) {
      const std::size_t binaries = test.settings.ctest ? 1 : entries.size() / context.tier->parts.size();
      tier_seconds_ += *context.tier->seconds * static_cast<double>(binaries);
    }
    loaded_.entries.insert(loaded_.entries.end(), entries.begin(), entries.end());
    if (test.settings.ctest) adopt_ctests_settings();
  }

  void adopt_ctests_settings() {
    for (std::string& warning : std::exchange(ctest_notes_.warnings, {}))
      loaded_.warnings.push_back(std::move(warning));
    if (const auto& file = ctest_notes_.resource_spec_file)
      settings_->add(setting::resource_spec_file, *file, SettingSource::suite);
    // To ctest, 0 and a blank mean that it chooses.
    const std::string level(trim(value_of(variables_, "CTEST_PARALLEL_LEVEL").value_or("")));
    if (level.empty() || level == "0" || settings_->has(setting::jobs)) return;
    setting::jobs.check(level, "CTEST_PARALLEL_LEVEL");
    settings_->add(setting::jobs, level, SettingSource::variable);
  }

  void choose_run_limit() {
    if (category_seconds_ > 0) {
      loaded_.run_seconds = {category_seconds_, "the category's run_timeout"};
    } else if (settings_->source(setting::run_timeout) == SettingSource::suite) {
      loaded_.run_seconds = {settings_->seconds(setting::run_timeout),
                             settings_->origin(setting::run_timeout)};
    } else if (tier_seconds_ > 0) {
      loaded_.run_seconds = {tier_seconds_, "the categories file"};
    }
  }

  Settings* settings_;
  Environment variables_;
  Suite suite_;  // after choose_gpu(), with only the [[arch]] sections that apply
  Expander expander_;
  LoadedSuite loaded_;
  CtestNotes ctest_notes_;
  std::map<std::pair<std::filesystem::path, bool>, Tiers>
      categories_files_;             // by path, and whether for CTest
  std::vector<const Tiers*> tiers_;  // by test; null for one without such a file
  std::map<std::filesystem::path, std::string> kfd_filters_;
  double category_seconds_ = 0;
  double tier_seconds_ = 0;
};

}  // namespace

LoadedSuite load_suite(Settings& settings) { return SuiteLoader(settings).load(); }

bool has_suite_files(const Settings& settings) {
  return settings.has(setting::suite) || settings.has(setting::categories) ||
         settings.has(setting::kfd_exclude);
}

bool shapes_entries(const Settings& settings) {
  return has_suite_files(settings) || settings.has(setting::ctest_folder);
}

}  // namespace sanrun
