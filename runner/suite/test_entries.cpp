#include "suite/test_entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "host/entry_environment.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "suite/suite_cases.hpp"

namespace sanrun {
namespace {

template <typename Item>
void extend(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

std::size_t bytes_in_settings_of(const Entry& entry) {
  std::size_t bytes = 0;
  for (const auto* texts : {&entry.filters, &entry.arguments, &entry.skip_output}) {
    for (const std::string& text : *texts) bytes += sizeof(std::string) + text.size();
  }
  for (const VariableChange& change : entry.variables)
    bytes += sizeof(VariableChange) + change.name.size() + change.value.size();
  return bytes;
}

class EntryMaker {
 public:
  EntryMaker(const SuiteTest& test, const TestContext& context, Expander& expander)
      : test_(&test),
        context_(&context),
        expander_(&expander),
        category_(context.category != nullptr ? *context.category : TestSettings()) {
    if (!context.tier) return;
    category_.filter.reset();
    category_.labels.reset();
    category_.names.reset();
  }

  std::vector<Entry> make() {
    const std::vector<TierPart> parts = context_->tier ? context_->tier->parts : std::vector<TierPart>(1);
    std::vector<Entry> entries;
    std::exception_ptr refusal;
    for (const TierPart& part : parts) {
      try {
        const Entry common = common_entry(part);
        extend(entries, test_->settings.ctest ? from_ctest(common, part) : from_programs(common));
      } catch (const NoCtestTestSelected&) {
        // Of several questions to one CTest folder, some may select nothing.
        refusal = std::current_exception();
      }
    }
    if (refusal && entries.empty()) std::rethrow_exception(refusal);
    if (test_->cases) open_into_cases(entries, *test_->cases);
    for (Entry& entry : entries) {
      if (test_->command && !entry.framework) entry.framework = Framework::plain;
      if (!test_->runs_side_by_side)
        entry.constraints.locks.insert(entry.name + " " + entry.program.string());
    }
    return entries;
  }

 private:
  Written source() const {
    return test_->binary.value_or(test_->command.value_or(test_->settings.ctest.value_or(Written())));
  }

  Entry common_entry(const TierPart& part) {
    const Entry& base = context_->base;
    Entry entry{.name = test_->name, .variables = base.variables, .test_seconds = base.test_seconds};
    entry.framework = base.framework ? base.framework : test_->framework;
    if (test_->working_directory) entry.working_directory = folder(*test_->working_directory);
    // The binary itself is given the first filter, which is the narrowest as a rule.
    if (part.filter) entry.filters.push_back(*part.filter);
    for (const auto& filter : {category_.filter, test_->settings.filter}) {
      if (filter) entry.filters.push_back(expander_->text(*filter));
    }
    extend(entry.filters, base.filters);
    std::erase(entry.filters, "");
    for (const TestSettings* settings : {&test_->settings, &std::as_const(category_)}) {
      extend(entry.arguments, expander_->texts(settings->arguments));
      extend(entry.skip_output, settings->skip_output);
      expander_->append_changes(settings->variables, entry.variables);
      if (settings->test_seconds) entry.test_seconds = settings->test_seconds;
    }
    extend(entry.arguments, part.arguments);
    extend(entry.arguments, base.arguments);
    extend(entry.variables, context_->last_variables);
    expander_->charge(bytes_in_settings_of(entry), source().place);
    return entry;
  }

  std::filesystem::path folder(const Written& written, const std::filesystem::path& base = {}) {
    std::filesystem::path path = expander_->path(written, base);
    if (!written.is_from_flag && !is_folder(path))
      throw UsageError(fmt::format("{}: there is no folder {}", written.place, path.string()));
    return path;
  }

  std::vector<std::filesystem::path> programs(const Entry& common) {
    const Written written = source();
    if (written.is_from_flag) return {written.text};
    const std::string text = expander_->text(written);
    if (test_->command && text.find('/') == std::string::npos) {
      const auto found = find_program(text, changed_by(expander_->variables(), common.variables));
      if (!found) throw UsageError(fmt::format("{}: there is no program '{}' on PATH", written.place, text));
      return {*found};
    }
    const std::filesystem::path path = expander_->path(written);
    if (is_file(path)) return {path};
    auto found = paths_matching(path.parent_path(), path.filename().string());
    // A program that lost its permission is an error later on, and not left out in silence.
    std::erase_if(found, [](const auto& one) {
      return !is_file(one) || (!is_executable_file(one) && one.has_extension());
    });
    if (found.empty() || test_->command) {
      throw UsageError(fmt::format("{}: there is no program {}; check the path, or build it first",
                                   written.place, path.string()));
    }
    return found;
  }

  std::vector<Entry> from_programs(const Entry& common) {
    std::vector<Entry> entries;
    const std::vector<std::filesystem::path> found = programs(common);
    for (const std::filesystem::path& program : found) {
      Entry& entry = entries.emplace_back(common);
      entry.program = program;
      if (!entry.name.empty() && found.size() > 1) entry.name += "/" + program.filename().string();
    }
    return entries;
  }

  std::vector<std::string> either(std::optional<WrittenList> TestSettings::* list) {
    return expander_->texts((category_.*list).value_or((test_->settings.*list).value_or(WrittenList())));
  }

  CtestRequest ctest_request(const Entry& common, const TierPart& part) {
    const CtestRequest& flags = context_->ctest_flags;
    CtestRequest request{.folder = folder(source()),
                         .config = flags.config,
                         .labels = either(&TestSettings::labels),
                         .excluded_labels = either(&TestSettings::excluded_labels),
                         .names = part.names.empty() ? either(&TestSettings::names) : part.names,
                         .excluded_names = either(&TestSettings::excluded_names),
                         .selecting_flags = flags.selecting_flags,
                         .test_seconds = common.test_seconds,
                         .variables = changed_by(expander_->variables(), common.variables)};
    if (category_.ctest) request.folder = folder(*category_.ctest, request.folder);
    if (request.config.empty())
      request.config = expander_->text(category_.config.value_or(test_->settings.config.value_or(Written())));
    // As from "${LABEL:-}". An empty expression would match every test.
    for (auto* list : {&request.labels, &request.excluded_labels, &request.names, &request.excluded_names})
      std::erase(*list, "");
    extend(request.labels, flags.labels);
    extend(request.labels, part.labels);
    extend(request.excluded_labels, flags.excluded_labels);
    extend(request.excluded_labels, part.excluded_labels);
    extend(request.excluded_names, part.excluded_names);
    return request;
  }

  std::vector<Entry> from_ctest(const Entry& common, const TierPart& part) {
    std::vector<Entry> entries = ctest_entries(ctest_request(common, part), *context_->ctest_notes);
    for (Entry& entry : entries) {
      entry.variables.insert(entry.variables.begin(), common.variables.begin(), common.variables.end());
      extend(entry.filters, common.filters);
      extend(entry.skip_output, common.skip_output);
      if (common.framework) entry.framework = common.framework;
    }
    return entries;
  }

  const SuiteTest* test_;
  const TestContext* context_;
  Expander* expander_;
  TestSettings category_;
};

}  // namespace

std::vector<Entry> entries_of_test(const SuiteTest& test, const TestContext& context, Expander& expander) {
  return EntryMaker(test, context, expander).make();
}

}  // namespace sanrun
