// Every flag and operand, one row each. The command line, the help, the man page, the completions, a suite's
// top-level keys, what `rerun` restores and what printed commands carry all follow from these rows.
#pragma once

#include "config/shard.hpp"
#include "settings/setting.hpp"

namespace sanrun::setting {

using enum HelpGroup;

inline const Setting& help = row("-h,--help", value::toggle, command::every | command::none, everyday,
                                 "Print this help message and exit");
inline const Setting& version =
    row("--version", value::toggle, command::none, everyday, "Display program version information and exit");

inline const Setting& binaries =
    row("BINARY", {ValueType::Kind::path, "BINARY"}, command::selecting | command::doctor, everyday,
        "Test executables; their own arguments go after --",
        {.repeats = true,
         .carried = Carried::with_entry,
         .other_help = {command::doctor, "Test executables to check; their own arguments go after --"}});
inline const Setting& filter =
    row("--filter", value::text("FILTER"), command::selecting, everyday,
        "Select tests as --gtest_filter does (default: GTEST_FILTER)",
        {.repeats = true, .variables = {"GTEST_FILTER", "TESTBRIDGE_TEST_ONLY"}, .journal_key = "filter"});
inline const Setting& named_tests =
    row("--test", value::text("GLOB"), command::selecting, everyday,
        "Take the tests of this name, id or binary, as sanrun prints them", {.repeats = true});
inline const Setting& jobs =
    row("-j,--jobs", value::count(1, 4096), command::selecting | command::rerun, everyday,
        "Processes at once (default: one for each GPU, or else for each CPU)",
        {.journal_key = "jobs",
         .carried = Carried::always,
         .other_help = {command::rerun, "Processes at once (default: as given to the earlier run)"}});
inline const Setting& out = row("--out", value::folder, command::running, everyday, "The result folder",
                                {.suite_key = "out", .default_value = "sanrun-out"});
// A suite's `timeout` is not its key: that is each entry's own limit, which tests and categories refine.
inline const Setting& timeout =
    row("--timeout", value::time, command::running | command::rerun, everyday,
        "Limit for one test, such as 90, 90s, 10m or 2h (default: 15m)",
        {.journal_key = "timeout",
         .carried = Carried::always,
         .other_help = {command::rerun, "Limit for one test (default: the earlier run's)"}});
inline const Setting& fail_fast =
    row("--fail-fast", value::toggle, command::running, everyday,
        "Start no further test after the first new failure; the rest is not-run");
inline const Setting& stream =
    row("--stream", value::toggle, command::running, everyday, "Show the tests' output as it comes");
inline const Setting& reports =
    row("--reports", value::text(report_names()),
        command::running | command::merge | command::report | command::rerun, everyday,
        "The reports to write, or all or none (default: all)", {.repeats = true});

inline const Setting& suite =
    row("--suite", value::text("FILE|NAME"), command::selecting | command::doctor, suites,
        "A suite file, or a shipped suite such as hipblaslt",
        {.carried = Carried::with_entry,
         .other_help = {command::doctor, "Check a suite's programs, with its settings"}});
inline const Setting& category = row("--category", value::text("NAME"), command::selecting, suites,
                                     "Take this category of tests (default: TEST_TYPE)",
                                     {.variables = {"TEST_TYPE"}, .carried = Carried::with_entry});
inline const Setting& categories =
    row("--categories", value::file, command::selecting, suites,
        "Read the categories from a test_categories.yaml", {.carried = Carried::with_entry});
inline const Setting& kfd_exclude =
    row("--kfd-exclude", value::file, command::selecting, suites,
        "Take this GPU's filter from a kfdtest.exclude", {.carried = Carried::with_entry});
inline const Setting& kfd_platform =
    row("--kfd-platform", value::text("KEY"), command::selecting, suites,
        "That file's entry, or all (default: the GPU's name or target)", {.carried = Carried::with_entry});
inline const Setting& arch =
    row("--arch", value::text("GFX"), command::selecting, suites,
        "The GPU whose rules apply (default: the detected one, else AMDGPU_FAMILIES)",
        {.variables = {"AMDGPU_FAMILIES"}, .carried = Carried::with_entry});
inline const Setting& framework =
    row("--framework", value::text("NAME"), command::selecting, suites,
        "gtest, catch2-v2, catch2-v3, doctest, boost or plain (default: recognised from the file)",
        {.carried = Carried::always});
inline const Setting& entry =
    row("--entry", value::text("NAME"), command::selecting, suites,
        "Only the binaries of this name, and the fixtures that they need", {.repeats = true});

inline const Setting& ctest_folder =
    row("--ctest", value::folder, command::selecting, ctest, "Take the tests that ctest would run in DIR",
        {.carried = Carried::with_entry});
inline const Setting& config = row("-C,--config", value::text("NAME"), command::selecting, ctest,
                                   "CTest's build configuration", {.carried = Carried::with_entry});
inline const Setting& tests_regex =
    row("-R,--tests-regex", value::text("REGEX"), command::selecting, ctest,
        "Only CTest's tests with such a name", {.carried = Carried::with_suite});
inline const Setting& exclude_regex =
    row("-E,--exclude-regex", value::text("REGEX"), command::selecting, ctest,
        "None of CTest's tests with such a name", {.carried = Carried::with_suite});
inline const Setting& label_regex = row("-L,--label-regex", value::text("REGEX"), command::selecting, ctest,
                                        "Only CTest's tests with a label for each of these",
                                        {.repeats = true, .carried = Carried::with_suite});
inline const Setting& label_exclude = row("-LE,--label-exclude", value::text("REGEX"), command::selecting,
                                          ctest, "None of CTest's tests with a label for each of these",
                                          {.repeats = true, .carried = Carried::with_suite});
inline const Setting& label =
    row("--label", value::text("REGEX"), command::selecting, ctest, "As -L, in Perl's syntax",
        {.repeats = true, .carried = Carried::with_suite});
inline const Setting& exclude_label = row("--exclude-label", value::text("REGEX"), command::selecting, ctest,
                                          "None of CTest's tests with any such label, in Perl's syntax",
                                          {.repeats = true, .carried = Carried::with_suite});
inline const Setting& resource_spec_file =
    row("--resource-spec-file", value::file, command::selecting, ctest,
        "The resources for CTest's RESOURCE_GROUPS",
        {.journal_key = "resource_spec_file", .carried = Carried::with_entry});

// Its variables come in pairs, which config/shard.cpp reads.
inline const Setting& shard = row("--shard", value::text("I/N|auto"), command::selecting, shards,
                                  "Take shard I of N, from 1, or the one of this GitLab, Slurm or Kubernetes "
                                  "job (default: SHARD_INDEX and TOTAL_SHARDS)",
                                  {.carried = Carried::always});
inline const Setting& timings = row("--timings", value::file, command::selecting, shards,
                                    "Balance the shards by an earlier run's timings.json", {.repeats = true});
inline const Setting& replay = row("--replay", value::file, command::selecting, shards,
                                   "Take the tests named in FILE, one a line, as one batch");

inline const Setting& baseline =
    row("--baseline", value::folder, command::running | command::merge | command::report, verdicts,
        "An earlier result folder; only failures that it did not have fail the run");
inline const Setting& retries = row("--retries", value::count(0, 1000), command::running, verdicts,
                                    "Run a failed test up to N more times; a pass marks it flaky",
                                    {.suite_key = "retries", .default_value = "0", .journal_key = "retries"});
inline const Setting& repeat = row("--repeat", value::count(1, 1'000'000), command::running, verdicts,
                                   "Run each test N times; it is red if any of them is",
                                   {.journal_key = "repeat", .carried = Carried::always});
inline const Setting& until_fail =
    row("--until-fail", value::toggle, command::running | command::rerun, verdicts,
        "Repeat the tests until one fails", {.journal_key = "until_fail", .carried = Carried::always});
inline const Setting& shuffle =
    row("--shuffle", value::toggle_or_value, command::running, verdicts,
        "Run the tests in a random order; --shuffle=SEED gives an earlier one again",
        {.journal_key = "shuffle", .carried = Carried::always});
inline const Setting& seed = row("--seed", value::count(1, 99'999, "SEED"), command::running, verdicts,
                                 "The seed of Catch2's random values (default: a new one for each run)",
                                 {.journal_key = "seed", .carried = Carried::always});
inline const Setting& confirm = row("--confirm", value::text("N|all"), command::running, verdicts,
                                    "The budget: how many further processes may recheck red tests",
                                    {.default_value = "12", .journal_key = "confirm"});
inline const Setting& death_reports =
    row("--death-reports", value::one_of("warn|fail"), command::running, verdicts,
        "For a death test whose child dies of a report",
        {.default_value = "warn", .journal_key = "death_reports", .carried = Carried::always});
inline const Setting& require =
    row("--require", value::text("gpu,asan", check_requirements), command::running | command::doctor,
        verdicts, "Exit 3 without a GPU, without ASan's checks, or if every test skips itself",
        {.repeats = true,
         .suite_key = "require",
         .journal_key = "require",
         .carried = Carried::always,
         .other_help = {command::doctor, "Make a missing GPU, or a binary without ASan's checks, an error"}});
inline const Setting& allow_skipped = row("--allow-skipped", value::toggle, command::running, verdicts,
                                          "Accept a global set-up that skips every test",
                                          {.journal_key = "allow_skipped", .carried = Carried::always});

// The journal keeps the rules and the variables that these two come to, so they need no key.
inline const Setting& suppressions =
    row("--suppressions", value::text("FILE|NAME"), command::starting_binaries, environment,
        "A suppression file of any sanitizer, or a shipped set: rocm-runtime, cuda-runtime",
        {.repeats = true, .suite_key = "suppressions", .carried = Carried::always});
inline const Setting& env = row("--env", value::text("NAME=VALUE"), command::starting_binaries, environment,
                                "Set a variable for the tests; sanitizer options merge key by key",
                                {.repeats = true, .carried = Carried::always});
// host/rocm_search.cpp turns its variables into a tree.
inline const Setting& rocm = row("--rocm", value::folder, command::starting_binaries, environment,
                                 "The ROCm tree (default: from THEROCK_BIN_DIR or ROCM_PATH)",
                                 {.suite_key = "rocm", .journal_key = "rocm", .carried = Carried::always});

inline const Setting& gpu_list =
    row("--gpus", value::text("LIST"), command::selecting | command::rerun | command::doctor, gpus,
        "The GPUs to use, such as 0,2 (default: all that are visible)",
        {.other_help = {command::doctor, "Check only these GPUs: indices or UUIDs (default: all)"}});
inline const Setting& jobs_per_gpu =
    row("--jobs-per-gpu", value::text("N|auto", check_jobs_per_gpu), command::running, gpus,
        "Processes on one GPU at once; auto takes as many as the host's CPUs and memory bear",
        {.suite_key = "jobs_per_gpu", .default_value = "1", .journal_key = "jobs_per_gpu"});
inline const Setting& gpus_per_test =
    row("--gpus-per-test", value::text("[FILTER=]N|all", check_gpu_count), command::running, gpus,
        "GPUs for each test, or for those that FILTER selects (default: 1)",
        {.repeats = true,
         .suite_key = "gpus_per_test",
         .journal_key = "gpus_per_test",
         .carried = Carried::always});
inline const Setting& device_leaks =
    row("--device-leaks", value::one_of("off|warn|fail"), command::running, gpus,
        "For device memory, streams and events that are never released",
        {.suite_key = "device_leaks",
         .default_value = "warn",
         .journal_key = "device_leaks",
         .carried = Carried::always});
inline const Setting& health_check = row("--health-check", value::one_of("on|off"), command::running, gpus,
                                         "Check a GPU after a failure on it, and give up a sick one",
                                         {.suite_key = "health_check",
                                          .default_value = "on",
                                          .journal_key = "health_check",
                                          .carried = Carried::always});
inline const Setting& health_timeout =
    row("--health-timeout", value::time, command::doctor, gpus, "Limit for one GPU's allocation and copy",
        {.default_value = "60s"});
inline const Setting& no_device_wait = row("--no-device-wait", value::toggle, command::running, gpus,
                                           "Do not wait for the GPU at each test's end",
                                           {.journal_key = "no_device_wait", .carried = Carried::always});
inline const Setting& wrap =
    row("--wrap", {ValueType::Kind::shell_command, "COMMAND"}, command::running, processes,
        "Run the binaries under COMMAND; compute-sanitizer's reports become findings",
        {.journal_key = "wrap", .carried = Carried::always});

inline const Setting& isolate =
    row("--isolate", value::one_of("batch|test"), command::running, processes, "Many tests a process, or one",
        {.default_value = "batch", .journal_key = "isolate", .carried = Carried::always});
inline const Setting& tmpdir = row(
    "--tmpdir", value::one_of("private|shared"), command::running, processes,
    "Give each process its own TMPDIR and TEST_TMPDIR, or leave them as they are",
    {.suite_key = "tmpdir", .default_value = "private", .journal_key = "tmpdir", .carried = Carried::always});
inline const Setting& startup_timeout =
    row("--startup-timeout", value::time, command::selecting | command::doctor, processes,
        "Limit for listing, start-up, set-up and exit",
        {.suite_key = "startup_timeout",
         .default_value = "15m",
         .journal_key = "startup_timeout",
         .carried = Carried::always,
         .other_help = {command::doctor, "Limit for a binary to list its tests"}});
inline const Setting& run_timeout = row(
    "--run-timeout", value::time, command::running, processes,
    "Stop in time to have the reports written by then; the rest is not-run", {.suite_key = "run_timeout"});
inline const Setting& output_on_failure =
    row("--output-on-failure", value::toggle, command::running, processes,
        "Changes nothing: a red test's output is always shown");
inline const Setting& no_probe =
    row("--no-probe", value::toggle, command::selecting, processes,
        "Preload nothing, and find culprits by splitting batches, which is slower",
        {.journal_key = "no_probe", .carried = Carried::always});

// The other commands' own.
inline const Setting& list_json = row("--json", value::toggle, command::list, everyday,
                                      "Print each test's id, name, binary and source line as JSON");

inline const Setting& shard_count =
    row("--shards", value::text("N"), command::plan, everyday, "The number of shards");
inline const Setting& target_time = row("--target-time", value::time, command::plan, everyday,
                                        "Take the fewest shards that end within TIME, by --timings");
inline const Setting& plan_format = row(
    "--format", value::one_of("text|json|github|slurm"), command::plan, everyday,
    "A table, JSON, a job matrix, or a script that submits jobs with run's flags", {.default_value = "text"});

inline const Setting& folders = row("DIR", value::folder, command::merge | command::suppress, everyday,
                                    "Result folders of shards, reruns or earlier merges",
                                    {.repeats = true, .other_help = {command::suppress, "A result folder"}});
inline const Setting& merge_out =
    row("--out", value::folder, command::merge, everyday, "The merged result folder");
inline const Setting& folder = row(
    "DIR", value::folder, command::report | command::rerun, everyday, "A result folder of a run or a merge",
    {.other_help = {command::rerun, "A result folder that run, rerun or merge wrote"}});

inline const Setting& failed = row("--failed", value::toggle, command::rerun, everyday,
                                   "Take all that was red or did not run (the default)");
inline const Setting& test = row("--test", value::text("GLOB"), command::rerun, everyday,
                                 "Take the tests of this name or id", {.repeats = true});
inline const Setting& finding =
    row("--finding", value::text("ID"), command::rerun | command::suppress, everyday,
        "Take the tests that show this finding",
        {.repeats = true, .other_help = {command::suppress, "Draft a rule for this finding only"}});
inline const Setting& rerun_shard = row("--shard", value::count(1, most_shards, "I"), command::rerun,
                                        everyday, "Take shard I whole, in the same batches");
inline const Setting& rerun_arch = row("--arch", value::text("GFX"), command::rerun, everyday,
                                       "Of a merged folder, only what ran on this GPU");
inline const Setting& root =
    row("--root", value::folder, command::rerun, everyday, "Where the build tree is now, if it has moved");
inline const Setting& rerun_out = row("--out", value::folder, command::rerun, everyday,
                                      "The new result folder", {.default_value = "sanrun-rerun"});
inline const Setting& rounds = row("--repeat", value::count(1, 1'000'000), command::rerun, everyday,
                                   "Run N times, and count the failures");
inline const Setting& print = row("--print", value::toggle, command::rerun, everyday,
                                  "Print shell commands that show the failures without sanrun");
inline const Setting& gdb =
    row("--gdb", value::toggle, command::rerun, everyday, "Stop at the failure in rocgdb, or else in gdb");
inline const Setting& bisect = row("--bisect", value::toggle, command::rerun, everyday,
                                   "Find the earlier tests that break a test that passes alone");

inline const Setting& check = row("--check", value::file, command::suppress, everyday,
                                  "Name FILE's rules that are malformed, too broad or, by DIR, unused");
inline const Setting& logs = row("LOG", value::file, command::parse, everyday,
                                 "Saved output of sanitized programs; - is stdin", {.repeats = true});
inline const Setting& parse_json =
    row("--json", value::toggle, command::parse, everyday, "Print {\"findings\": [...]}");
inline const Setting& doctor_json = row("--json", value::toggle, command::doctor, everyday,
                                        "Print the checks, the devices and the settings as JSON");
inline const Setting& env_binary = row("BINARY", value::file, command::env, everyday, "The test binary");
inline const Setting& exec_for = row("--for", value::text("BINARY"), command::exec, everyday,
                                     "Work out the environment from this binary, not from the command");

inline const Setting& verbose =
    row("-v,--verbose", value::toggle, command::every, everyday, "Log what sanrun does to stderr");

}  // namespace sanrun::setting
