#include "settings/settings.hpp"

#include <gtest/gtest.h>

#include <set>

#include "app/test_selection.hpp"
#include "model/error.hpp"
#include "rerun/restoration.hpp"

namespace sanrun {
namespace {

using SettingTexts = std::vector<std::string>;

std::string with_origin(const Settings& settings, const Setting& row) {
  return settings.text(row) + " from " + settings.origin(row);
}

TEST(SettingsTable, NamesAndKeysAreUniqueAndDefaultsValid) {
  for (const Setting& row : all_settings()) {
    if (!row.default_value.empty()) {
      EXPECT_NO_THROW(row.check(row.default_value, row.names));
    }
    for (const Setting& other : all_settings()) {
      if (&other == &row) continue;
      EXPECT_FALSE(row.names == other.names && (row.commands & other.commands) != 0) << row.names;
      EXPECT_TRUE(row.suite_key.empty() || row.suite_key != other.suite_key) << row.names;
      EXPECT_TRUE(row.journal_key.empty() || row.journal_key != other.journal_key) << row.names;
    }
  }
}

TEST(SettingsTable, KeepsTheKeysOfReleasedJournals) {
  std::set<std::string_view> keys;
  for (const Setting& row : all_settings()) keys.insert(row.journal_key);
  for (const char* key :
       {"timeout", "retries", "isolate", "confirm", "death_reports", "require", "allow_skipped", "jobs",
        "filter", "startup_timeout", "no_probe", "rocm", "resource_spec_file", "jobs_per_gpu",
        "gpus_per_test", "device_leaks", "health_check", "no_device_wait", "wrap"})
    EXPECT_TRUE(keys.contains(key)) << key;
}

TEST(Settings, FlagBeatsVariableBeatsSuiteBeatsDefault) {
  const Setting size{{.variables = {"SIZE", "OLD_SIZE"}, .suite_key = "size", .default_value = "1"},
                     "-s,--size",
                     value::count(1, 9),
                     command::run,
                     HelpGroup::everyday,
                     ""};
  Settings settings;
  EXPECT_EQ(with_origin(settings, size), "1 from default");
  settings.add(size, "2", SettingSource::suite);
  settings.inherited["SIZE"] = "";
  EXPECT_EQ(with_origin(settings, size), "2 from the suite's size");
  settings.inherited["OLD_SIZE"] = "3";
  EXPECT_EQ(with_origin(settings, size), "3 from OLD_SIZE");
  settings.add(setting::env, "SIZE=4");
  EXPECT_EQ(with_origin(settings, size), "4 from SIZE");
  settings.add(size, "5");
  settings.add(size, "6");
  EXPECT_EQ(with_origin(settings, size), "6 from -s");
  settings.replace(size, "");
  EXPECT_EQ(with_origin(settings, size), "1 from default");
}

TEST(Settings, AFlagThatRepeatsAddsToTheSuite) {
  Settings settings;
  settings.add(setting::require, "gpu");
  settings.add(setting::require, "asan", SettingSource::suite);
  EXPECT_EQ(settings.list(setting::require), (SettingTexts{"asan", "gpu"}));
}

TEST(Settings, RerunRestoresWhatIsRecordedAndLosesToAFlag) {
  Settings first;
  first.add(setting::retries, "2", SettingSource::suite);
  first.add(setting::timeout, "5s");
  first.add(setting::no_probe, "on");
  first.add(setting::fail_fast, "on");
  first.add(setting::rocm, "/no/such/rocm");

  Settings again;
  again.add(setting::timeout, "9s");
  SettingTexts warnings;
  restore_settings(again, first.recorded(), {}, warnings);
  EXPECT_EQ(again.recorded(),
            (RecordedSettings{{"no_probe", {"on"}}, {"retries", {"2"}}, {"timeout", {"9s"}}}));
  EXPECT_FALSE(again.is_on(setting::fail_fast));
  EXPECT_EQ(warnings, SettingTexts{"the earlier run used /no/such/rocm, which is not here"});
}

TEST(Settings, PrintedCommandsCarryWhatTheirRowsSay) {
  Settings settings;
  settings.inherited["TEST_TYPE"] = "quick";
  settings.add(setting::no_probe, "on");
  settings.add(setting::retries, "2");
  EXPECT_EQ(settings.printed_words(false), SettingTexts{"--no-probe"});
  EXPECT_EQ(settings.printed_words(true), (SettingTexts{"--category", "quick", "--no-probe"}));
}

TEST(Settings, TheBinarysOwnFilterStandsBetweenTheFlagAndTheVariables) {
  Settings settings;
  settings.inherited = {{"GTEST_FILTER", "V.*"}, {"TESTBRIDGE_TEST_ONLY", "B.*"}};
  EXPECT_EQ(choose_filter(settings, {}).value, "V.*");
  EXPECT_EQ(choose_filter(settings, "A.*").value, "A.*");
  settings.add(setting::replay, "names.txt");
  EXPECT_EQ(choose_filter(settings, {}).value, "");
  settings.add(setting::filter, "F.*");
  EXPECT_EQ(choose_filter(settings, "F.*").origin, "--filter");
  EXPECT_THROW(choose_filter(settings, "A.*"), UsageError);
}

}  // namespace
}  // namespace sanrun
