// All that the rest of sanrun knows of a test framework: how to list, select and follow its tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/byte_source.hpp"
#include "frameworks/events.hpp"
#include "model/entry.hpp"
#include "model/environment.hpp"
#include "model/test.hpp"
#include "probe/protocol.hpp"

namespace sanrun {

struct FrameworkArguments {
  std::vector<std::string> passed_on;
  std::optional<std::string> filter;  // in --filter's syntax, if the framework shares it
  std::vector<std::string> dropped;   // they would repeat, reorder, cut short or redirect the run
  bool runs_disabled_tests = false;
  std::optional<std::uint32_t> seed;  // for the order, and for the framework's random values
  bool shuffles = false;
};

struct ListingOutput {
  bool is_cut = false;  // then `printed` is empty
  std::optional<ByteSource> file;
  ByteSource printed;
  std::optional<int> exit_code;
  bool has_leak_set_exit_code = false;
  std::optional<std::size_t>
      test_count;  // the framework's own, where the probe has made it print to the file
};

// As many as one line of the journal can name for a process.
inline constexpr std::size_t most_listed_tests = 8'000'000;

struct ListedTests {
  std::vector<TestCase> tests;  // in the order in which they run
  bool exited_normally = false;
  bool was_made_twice = false;
  bool has_too_many = false;  // then `tests` is empty
};

// Every `count`th of the tests that the binary would run by itself, from the one at `index`.
struct Stride {
  std::size_t index = 0;
  std::size_t count = 1;
};

struct RunRequest {
  const FrameworkArguments* arguments = nullptr;
  const std::vector<TestCase>* all_tests = nullptr;
  std::vector<std::string_view> names;
  bool is_everything = false;    // these are all the tests that the binary would run by itself
  std::optional<Stride> stride;  // if these are one
  std::filesystem::path file;    // for the framework to write
  std::filesystem::path selection_file;
  std::optional<std::uint16_t> port;  // for its events, where no probe takes them
  bool probe_installs_filters = false;
  bool probe_tells_skips = false;
  std::size_t repetitions = 1;
  bool is_bare = false;  // for a person to run: the framework reports as it usually does
};

struct Invocation {
  std::vector<std::string> arguments;
  std::string selection;  // for the selection file
  // A filter that the probe puts in the place of its stand-in among the arguments.
  std::string filter_stand_in;
  std::string filter;
  bool selects_by_stride = false;  // which the probe tells the framework
  bool writes_results = false;     // to the file, from which read_skips() then reads
};

// Turns one process's stream or log into events.
class EventReader {
 public:
  EventReader() = default;
  EventReader(const EventReader&) = delete;
  EventReader& operator=(const EventReader&) = delete;
  virtual ~EventReader() = default;

  // The bytes may be cut anywhere.
  virtual void read(std::string_view bytes, std::vector<FrameworkEvent>& events) = 0;
  // For one that reads the process's own output, and tells its events only at these moments.
  virtual void reach(probe::Moment /*moment*/, std::vector<FrameworkEvent>& /*events*/) {}
  // Whether the framework gives main this exit code for the failures that have been read.
  virtual bool is_code_of_failed_tests(int code) const { return code == 1; }
};

// A line of the log that holds this text is that boundary.
struct LogMark {
  probe::Boundary boundary;
  std::string_view text;
};

struct FrameworkTraits {
  std::span<const LogMark> log_marks;  // none if its events go to a socket instead of the file
  bool reports_in_output = false;      // and lists there, so it has neither
  char suite_separator = '.';
  bool selects_exactly = false;    // else a name may bring other tests along
  bool handles_signals = false;    // around each test, and no flag stops that
  bool selects_by_prefix = false;  // so a large batch is cheap only if its names are alphabetical neighbours
  bool repeats = false;            // in one process
  bool shuffles = false;           // so that a seed gives two tests the same order in any batch
  bool draws_a_seed = false;       // another in each process, unless it is given one
  std::span<const std::string_view> selecting_variables;  // that sanrun removes, and does not apply itself
  std::span<const std::string_view> selecting_arguments;  // that leave out tests which the listing shows
  // Of a listing or of results. These defaults suit an adapter that reads them whole.
  std::size_t largest_file_mib = 1024;
  std::size_t largest_printed_listing_mib = 128;
};

// A process's output, cut where the framework's own lines show a test's start or end.
struct DividedOutput {
  std::string in_tests;
  std::string outside_tests;
};

// One for each binary, as it remembers what the listing said.
class Adapter {
 public:
  Adapter() = default;
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;
  virtual ~Adapter() = default;

  virtual FrameworkTraits traits() const = 0;
  virtual FrameworkArguments sort_arguments(const std::vector<std::string>& arguments,
                                            const Environment& environment) const = 0;
  // Whether a CTest entry is the same test without this argument. One may be the point of the entry, as
  // --list-tests is.
  virtual bool can_do_without(std::string_view /*dropped*/) const { return false; }
  // Those that would do what the dropped arguments do.
  virtual void remove_variables(Environment& /*environment*/) const {}

  // With no file, the listing is printed.
  virtual std::vector<std::string> arguments_to_list(const FrameworkArguments& arguments,
                                                     const std::filesystem::path& file) const = 0;
  // Nothing if the listing is not whole.
  virtual std::optional<ListedTests> read_listing(ListingOutput output,
                                                  const FrameworkArguments& arguments) = 0;

  // How many of these tests one process can surely be asked for. Unless overridden, by one argument.
  virtual std::size_t largest_batch(const std::vector<TestCase>& tests, bool probe_installs_filters) const;
  virtual Invocation invocation(const RunRequest& request) const = 0;
  // What the probe needs to select just these tests in a process that already runs.
  virtual std::string narrower_filter(const std::vector<std::string_view>& /*names*/,
                                      const std::vector<TestCase>& /*all_tests*/) const {
    return {};
  }
  virtual std::unique_ptr<EventReader> reader(const RunRequest& request) const = 0;

  // Where the events cannot tell a skip from a failure. Nothing if the results are not whole.
  virtual std::optional<std::set<std::string>> read_skips(const ByteSource& /*results*/) const { return {}; }
  // What a test printed, if the framework's own lines show that. `output` moves on to it.
  virtual std::string_view printed_by(std::string_view /*name*/, std::string_view& /*output*/) const {
    return {};
  }
  // Both parts are empty if no such lines show.
  virtual DividedOutput divide_output(std::string_view /*output*/) const { return {}; }
};

// Null for a plain program.
std::unique_ptr<Adapter> adapter_for(Framework framework, const CaseRules& cases = {});

inline constexpr std::size_t longest_argument = 120'000;  // Linux allows 128 KiB
// How many of these tests' names surely fit in one argument.
std::size_t names_in_one_argument(const std::vector<TestCase>& tests);

std::unique_ptr<Adapter> gtest_adapter();
std::unique_ptr<Adapter> catch2_adapter(bool is_version_2);
std::unique_ptr<Adapter> doctest_adapter();
std::unique_ptr<Adapter> boost_adapter();
std::unique_ptr<Adapter> cases_adapter(const CaseRules& rules);

// Whether the entry would run other tests, or do something else, once sanrun selects and starts its tests.
bool changes_when_opened(const Entry& entry, const Adapter& adapter);

}  // namespace sanrun
