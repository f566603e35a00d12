#include "journal/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "journal/first_release.hpp"
#include "journal/result_folder.hpp"
#include "journal/schema.hpp"
#include "model/error.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

template <typename Enum>
Enum known_value(std::optional<Enum> value) {
  if (!value) throw std::invalid_argument("it holds a status, tool or kind that is not known");
  return *value;
}

// The library would cast any number to any other.
template <typename Integer>
Integer integer_in(const nlohmann::json& json) {
  const bool fits = json.is_number_unsigned()
                        ? std::in_range<Integer>(json.get<std::uint64_t>())
                        : json.is_number_integer() && std::in_range<Integer>(json.get<std::int64_t>());
  if (!fits) throw std::out_of_range("it holds a value that is no whole number, or is out of range");
  return json.get<Integer>();
}

// Reports compute with these, and the exit code must not wrap around to 0.
struct CheckRanges {
  static void require(bool is_in_range, std::string_view what) {
    if (!is_in_range) throw std::out_of_range(fmt::format("its {} is out of range", what));
  }
  static double time(double seconds) {
    constexpr double thirty_years = 1e9;
    require(std::abs(seconds) < thirty_years, "time");
    return seconds;
  }

  void operator()(const RunStarted& run) const {
    constexpr std::int64_t year_10000 = 253'402'300'800;
    require(run.unix_time >= 0 && run.unix_time < year_10000, "date");
    require(run.shard >= 1 && run.shard <= run.shard_count, "shard");
  }
  void operator()(const ProcessStarted& process) const { time(process.at_seconds); }
  void operator()(const ProcessEnded& end) const {
    time(end.at_seconds);
    time(end.startup_seconds);
  }
  void operator()(const AttemptSeen& seen) const { time(seen.attempt.seconds); }
  void operator()(const RunEnded& end) const {
    time(end.seconds);
    require(end.signal >= 0 && end.signal < exit_code::signal_base, "signal");
  }
  void operator()(const auto& /*other*/) const {}
};

struct Decode {
  using Json = nlohmann::json;
  std::size_t test_count = 0;

  void operator()(const Json& json, Status& to) const {
    to = known_value(status_named(json.get<std::string>()));
  }
  void operator()(const Json& json, Tool& to) const { to = known_value(tool_named(json.get<std::string>())); }
  void operator()(const Json& json, std::string& to) const { json.get_to(to); }
  void operator()(const Json& json, std::filesystem::path& to) const { to = json.get<std::string>(); }
  void operator()(const Json& json, std::set<std::string>& to) const { json.get_to(to); }

  template <typename Item, typename Order>
  void operator()(const Json& json, std::map<std::string, Item, Order>& to) const {
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) (*this)(item, to[key]);
  }

  template <typename Value>
  void operator()(const Json& json, std::optional<Value>& to) const {
    (*this)(json, to.emplace());
  }

  // Devices are listed like tests, so it is for the fold to say whether a test exists.
  void operator()(const Json& json, std::vector<std::uint32_t>& to) const {
    for (const Json& item : json) {
      const std::size_t first = integer_in<std::uint32_t>(item.is_array() ? item.at(0) : item);
      const std::size_t last = integer_in<std::uint32_t>(item.is_array() ? item.at(1) : item);
      if (last < first || to.size() + (last - first) >= test_count + schema::tests_per_record)
        throw std::length_error("it lists tests that are not there");
      for (std::size_t index = first; index <= last; ++index) to.push_back(static_cast<std::uint32_t>(index));
    }
  }

  template <typename Item>
  void operator()(const Json& json, std::vector<Item>& to) const {
    for (const Json& item : json) (*this)(item, to.emplace_back());
  }

  template <typename Value>
  void operator()(const Json& json, Value& to) const {
    if constexpr (std::is_floating_point_v<Value> || std::is_same_v<Value, bool>) {
      json.get_to(to);
    } else if constexpr (std::is_integral_v<Value>) {
      to = integer_in<Value>(json);
    } else if constexpr (std::is_enum_v<Value>) {
      to = known_value(schema::names<Value>.value_named(json.get<std::string>()));
    } else {
      if (!json.is_object()) throw std::invalid_argument("it holds a value where an object belongs");
      schema::for_each_field<Value>([&](const char* name, auto member) {
        const auto found = json.find(name);
        if (found != json.end() && !found->is_null()) (*this)(*found, to.*member);
      });
    }
  }
};

template <std::size_t index = 0>
std::optional<Event> empty_event_named(std::string_view name) {
  if constexpr (index == schema::event_names.size()) {
    return std::nullopt;
  } else {
    if (name == schema::event_names[index]) return Event(std::in_place_index<index>);
    return empty_event_named<index + 1>(name);
  }
}

// Turns records into events.
class RecordReader {
 public:
  explicit RecordReader(const std::function<void(const Event&)>& on_event) : on_event_(&on_event) {}

  void read(nlohmann::json record) {
    if (!std::exchange(has_header_, true)) return check_header(record);
    const std::string name = record.at("event");
    if (name == "tests") return read_tests(record);
    std::optional<Event> event = empty_event_named(name);
    if (!event && name != "passes") return;
    release_binary();
    if (!event) return read_passes(record);
    upgrade_record(name, record);
    std::visit([&](auto& alternative) { decode_(record, alternative); }, *event);
    std::visit(CheckRanges{}, *event);
    if (std::holds_alternative<BinarySelected>(*event)) {
      binary_ = std::move(event);
    } else {
      (*on_event_)(*event);
    }
  }

  // A binary is whole only when something other than its tests follows.
  void release_binary() {
    if (binary_) (*on_event_)(*binary_);
    binary_.reset();
  }

 private:
  static void check_header(const nlohmann::json& record) {
    if (record.value("journal", "") != "sanrun") throw std::invalid_argument("it is not sanrun's header");
    if (const int format = integer_in<int>(record.at("format")); format > schema::format) {
      throw UsageError(fmt::format("it has format {}, and this sanrun reads format {}; use a newer sanrun",
                                   format, schema::format));
    }
  }

  void read_tests(const nlohmann::json& record) {
    if (!binary_) throw std::invalid_argument("it lists tests of no binary");
    std::vector<TestCase>& tests = std::get<BinarySelected>(*binary_).tests;
    const std::size_t first = tests.size();
    const std::string file = record.at("file");
    const nlohmann::json& lines = record.at("lines");
    for (const nlohmann::json& name : record.at("names")) {
      tests.push_back({name.get<std::string>(), file, integer_in<int>(lines.at(tests.size() - first))});
    }
    for (const nlohmann::json& position : record.value("disabled", nlohmann::json())) {
      tests.at(first + integer_in<TestIndex>(position)).disabled = true;
    }
    decode_.test_count += tests.size() - first;
  }

  void read_passes(const nlohmann::json& record) {
    std::vector<TestIndex> tests;
    std::vector<TestIndex> verdicts;
    decode_(record.at("tests"), tests);
    decode_(record.at("verdicts"), verdicts);
    const nlohmann::json& processes = record.at("processes");
    const nlohmann::json& microseconds = record.at("microseconds");
    for (std::size_t row = 0; row < tests.size(); ++row) {
      (*on_event_)(AttemptSeen{tests[row],
                               {.process = integer_in<ProcessNumber>(processes.at(row)),
                                .status = Status::passed,
                                .seconds = CheckRanges::time(microseconds.at(row).get<double>() / 1e6)}});
    }
    for (const TestIndex test : verdicts) (*on_event_)(VerdictReached{test, {.status = Status::passed}});
  }

  const std::function<void(const Event&)>* on_event_;
  Decode decode_;
  std::optional<Event> binary_;
  bool has_header_ = false;
};

// Each level of a tree takes some 70 bytes. The check is slow, and a short line needs none.
nlohmann::json record_in(const std::string& line) {
  constexpr std::size_t longest_unchecked_line = 1U << 20U;
  constexpr int deepest = 64;
  if (line.size() <= longest_unchecked_line) return nlohmann::json::parse(line);
  return nlohmann::json::parse(line, [](int depth, auto /*event*/, const auto& /*value*/) {
    if (depth > deepest) throw std::length_error("it has over 64 lists and objects within each other");
    return true;
  });
}

// Counts `line_number` along, so that the caller can say where a failure was.
void read_lines(const Descriptor& file, RecordReader& reader, std::size_t& line_number) {
  constexpr std::size_t block_size = 1U << 20U;
  constexpr std::size_t longest_line = 64U << 20U;
  std::string line;
  std::size_t offset = 0;
  for (std::string block; !(block = file.read_at(offset, block_size)).empty(); offset += block.size()) {
    for (std::string_view rest = block; !rest.empty();) {
      const bool is_whole = contains(rest, "\n");
      line += take_until(rest, '\n');
      if (line.size() > longest_line) throw std::length_error("it is longer than 64 MiB");
      if (!is_whole) break;
      if (!trim(without_bom(line)).empty()) reader.read(record_in(line));
      line.clear();
      ++line_number;
    }
  }
  if (nlohmann::json::accept(line)) reader.read(record_in(line));
  reader.release_binary();
}

}  // namespace

std::filesystem::path journal_in(const std::filesystem::path& folder) {
  if (!is_folder(folder)) throw UsageError(fmt::format("there is no folder '{}'", folder.string()));
  std::filesystem::path journal = folder / result_file::journal;
  if (!is_file(journal))
    throw UsageError(fmt::format("{} holds no {}", folder.string(), result_file::journal));
  return journal;
}

void read_journal(const std::filesystem::path& path, const std::function<void(const Event&)>& on_event) {
  RecordReader reader(on_event);
  std::size_t line_number = 1;
  try {
    read_lines(Descriptor::open(path), reader, line_number);
  } catch (const std::system_error& error) {
    throw UsageError(error.what());
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  } catch (const std::exception& error) {
    constexpr std::size_t longest_cause = 200;
    throw UsageError(fmt::format(
        "{}:{}: this line is damaged ({}); copy the folder again, or run the tests again", path.string(),
        line_number, printable_line(std::string_view(error.what()).substr(0, longest_cause))));
  }
}

}  // namespace sanrun
