// Everything that a run sees and decides. The journal stores these in order, and every report is
// derived from them alone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/batch.hpp"
#include "model/entry.hpp"
#include "model/environment.hpp"
#include "model/finding.hpp"
#include "model/place.hpp"
#include "model/suppression.hpp"
#include "model/test.hpp"

namespace sanrun {

// A suite's [[known]] that applies to this run. It has tests, a finding or both.
struct KnownFailure {
  std::vector<std::string> tests;  // globs of names or ids
  std::string finding;
  std::string reason;
  std::string place;  // "gemm.toml:12"
  bool operator==(const KnownFailure&) const = default;
};

// What a rerun restores, beside the suppressions and each binary's entry.
struct RunSettings {
  std::map<std::string, std::vector<std::string>> flags;  // the user's and the suite's, by name
  Environment inherited;                                  // only the variables that shape a sanitized run
  Environment overrides;                                  // --env
  bool operator==(const RunSettings&) const = default;
};

struct RunStarted {
  std::string sanrun_version;
  std::int64_t unix_time = 0;
  std::string working_directory;
  std::uint32_t shard = 1;  // from 1
  std::uint32_t shard_count = 1;
  std::string shard_origin;  // such as "--shard" or "SHARD_INDEX"; empty for the default
  std::uint64_t tests_in_all_shards = 0;
  std::uint32_t jobs = 1;
  std::vector<SuppressionRule> suppressions;
  // The words that run a test again with this run's settings, before the binary: "sanrun", "run", flags.
  std::vector<std::string> rerun_words;
  std::string own_command;  // sanrun, as the user's shell finds it
  std::string arch;         // of the GPU; empty if none is known
  // Then the words also say where the tests come from, and a binary is named with --entry.
  bool reruns_by_entry = false;
  std::vector<std::string> rerun_arguments;  // for such a rerun, after "--"
  std::string suite;
  std::string category;
  std::vector<std::string> choices;  // with their origins, such as "category quick (from TEST_TYPE)"
  std::string skip_reason;           // why the suite runs nothing on this GPU
  bool gates = true;
  std::vector<KnownFailure> known;
  // Equal in shards that were cut from the same tests, and in the same way.
  std::string list_digest;
  std::string split_digest;
  std::string run_id;    // unique; see new_run_id()
  std::string rerun_of;  // for a run of some of another run's tests: that run's id
  RunSettings settings;
  std::uint64_t retries = 0;
  // False in the first release's journals, which hold too little for the gate to check their verdicts.
  bool holds_whole_processes = false;
  Environment inherited;  // only the variables that matter to sanitizers and GPUs
  bool operator==(const RunStarted&) const = default;
};

struct BinarySelected {
  std::string name;  // unique in the run
  std::string path;  // absolute
  std::vector<std::string> arguments;
  Environment environment;      // only what sanrun set
  std::vector<TestCase> tests;  // this shard's, in the order in which the binary runs them
  Entry entry;
  std::string fingerprint;            // of the program
  std::string libraries_fingerprint;  // of all that the loader gives it; none in the first release
  bool operator==(const BinarySelected&) const = default;
};

struct ProcessStarted {
  ProcessNumber process = 0;
  BinaryIndex binary = 0;
  Purpose purpose = Purpose::batch;
  std::uint32_t worker = 0;
  double at_seconds = 0;         // since the run began
  std::vector<TestIndex> tests;  // ascending; see ProcessEnded for the order in which they ran
  std::string log;               // relative to the result folder
  std::vector<std::uint32_t> devices;
  bool operator==(const ProcessStarted&) const = default;
};

inline std::string log_of(ProcessNumber process) {
  return "logs/process-" + std::to_string(process) + ".log";
}

// What a process can vouch for.
enum class Reach : std::uint8_t {
  cut_off,  // it skipped tear-downs, exit handlers or its last leak check
  unclear,  // it went to its end, but showed something that any of its tests may have caused
  whole,    // it is a witness for the tests that passed in it
};

// It comes after all that was seen in the process.
struct ProcessEnded {
  enum class Ending : std::uint8_t { expected, troubled, stopped };  // the last by sanrun
  ProcessNumber process = 0;
  double at_seconds = 0;
  double startup_seconds = 0;
  std::string how;  // such as "exited with code 1"
  std::vector<SuppressionHit> suppression_hits;
  std::uint64_t tests_handed_over = 0;  // from the end of its batch, to other processes
  std::uint64_t peak_memory_bytes = 0;
  Ending ending = Ending::expected;
  Reach reach = Reach::cut_off;
  std::uint64_t tests_started = 0;  // from the start of its batch, unless they are listed next
  std::vector<TestIndex> other_order;
  std::vector<std::string> loose_findings;  // ids, of reports that came at no known time
  bool had_sick_gpu = false;
  bool was_crowded = false;            // it lacked memory on a GPU that it shared
  bool hung_in_company = false;        // on a GPU that another process may have brought down
  std::vector<std::string> set_aside;  // what it showed that no result holds, as of a sick GPU or a listing
  bool operator==(const ProcessEnded&) const = default;
};

// A later attempt of the same test in the same process replaces the earlier one.
struct AttemptSeen {
  TestIndex test = 0;
  Attempt attempt;
  bool operator==(const AttemptSeen&) const = default;
};

// A later verdict replaces an earlier one, and a later red attempt withdraws a green one. A test with none is
// not-run, unless it has a red attempt: then it is red and unconfirmed.
struct VerdictReached {
  TestIndex test = 0;
  Verdict verdict;
  bool operator==(const VerdictReached&) const = default;
};

// Once for each id. From here on the finding gates, whether or not a test is blamed for it.
struct FindingFound {
  BinaryIndex binary = 0;
  Finding finding;
  bool operator==(const FindingFound&) const = default;
};

// One place where a finding showed. The same place can come again from another process.
struct FindingSighted {
  std::string id;
  BinaryIndex binary = 0;
  ProcessNumber process = 0;
  // The test during which it was allocated or reported. A verdict may clear it.
  std::optional<TestIndex> test;
  Place place;  // outside any test
  std::uint64_t bytes = 0;
  std::uint64_t objects = 0;
  std::vector<LeakPart> parts;
  bool operator==(const FindingSighted&) const = default;
};

// A death test's child died of this report. It is kept with the test and does not gate.
struct DeathReportSeen {
  TestIndex test = 0;
  Finding finding;
  bool operator==(const DeathReportSeen&) const = default;
};

// Something wrong that belongs to no test. Those of one binary that read the same are shown once.
struct ProblemSeen {
  enum class Kind : std::uint8_t {
    failure,     // red: a failed set-up, a crash at exit
    no_verdict,  // results are missing: the binary cannot start, the leak check cannot run
  };
  Kind kind = Kind::failure;
  std::optional<BinaryIndex> binary;
  std::optional<ProcessNumber> process;
  Place place;
  std::string title;   // one line
  std::string detail;  // messages and output, bounded
  std::string remedy;
  Status status_of_unselected_test = Status::failed;
  // For a set-up: the first test that it kept from running. A verdict that clears that test clears this.
  std::optional<TestIndex> blocked_test;
  bool is_moot_if_red = false;  // it is left out of a result that fails anyway
  bool operator==(const ProblemSeen&) const = default;
};

// The same text twice is one warning.
struct WarningRaised {
  std::string text;
  bool operator==(const WarningRaised&) const = default;
};

// A journal without this is from a run that was cut off, which is never green.
struct RunEnded {
  double seconds = 0;
  int signal = 0;  // the one that stopped the run, if any
  bool operator==(const RunEnded&) const = default;
};

// Opens a merged journal. The events of its runs follow, one run after another, each with its own indexes.
struct MergeStarted {
  struct Unreadable {
    std::string folder;  // absolute
    std::string cause;
    bool operator==(const Unreadable&) const = default;
  };
  std::string sanrun_version;
  std::uint64_t runs = 0;
  std::vector<Unreadable> unreadable;
  std::vector<std::string> warnings;
  bool operator==(const MergeStarted&) const = default;
};

// What a run tested, and where. Tests are compared only within one scope.
struct Scope {
  std::string suite;
  std::string arch;
  auto operator<=>(const Scope&) const = default;
};

// The results are compared with an earlier run's. What was red there follows.
struct BaselineChosen {
  std::string folder;
  std::vector<Scope> scopes;
  bool operator==(const BaselineChosen&) const = default;
};

// A red test of the baseline, or, with a finding, one place where that showed.
struct BaselineHad {
  Scope scope;
  std::string binary;
  std::string test;
  Place place;
  Status status = Status::failed;
  bool fails_by_itself = false;  // not only through its findings
  Finding finding;               // with no stacks or text; its objects are those of this place
  std::uint64_t sites = 0;
  bool was_plain_program = false;
  bool operator==(const BaselineHad&) const = default;
};

using Event = std::variant<RunStarted, BinarySelected, ProcessStarted, ProcessEnded, AttemptSeen,
                           VerdictReached, FindingFound, FindingSighted, DeathReportSeen, ProblemSeen,
                           WarningRaised, RunEnded, MergeStarted, BaselineChosen, BaselineHad>;

// How far a run is. Counts are provisional: a leak check or a recheck can still change them.
struct Progress {
  double seconds = 0;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
  std::uint64_t red = 0;
  bool rechecking = false;
  struct Running {
    std::string what;  // a test's id, or words such as "gemm-test is starting"
    double seconds = 0;
  };
  std::vector<Running> running;
  std::vector<Running> slow;  // each is told once, and again after thrice the time
  std::string output;         // new lines, with --stream
};

// Whatever listens to a run: the journal, the results in memory, the console.
class EventSink {
 public:
  EventSink() = default;
  EventSink(const EventSink&) = delete;
  EventSink& operator=(const EventSink&) = delete;
  virtual ~EventSink() = default;

  virtual void record(const Event& event) = 0;
  // About ten times a second. What was recorded must be on disk or on screen after it.
  virtual void tick(const Progress& /*progress*/) {}
};

}  // namespace sanrun
