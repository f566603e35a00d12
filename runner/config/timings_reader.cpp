#include "config/timings_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "config/text_file.hpp"
#include "model/error.hpp"
#include "text/json_line.hpp"

namespace sanrun {
namespace {

constexpr std::size_t largest_timings_file_mib = 1024;
// With most_seconds_in_timings, this keeps the sum of all times in microseconds within 63 bits.
constexpr std::size_t most_timed_tests = 8'000'000;
constexpr std::size_t deepest_timings_nesting = 16;

std::string json_text(const std::string& text) { return json_line(nlohmann::json(text)); }

// Keeps no tree, which for the wrong file would take many times its size. Throws std::runtime_error.
class TimingsReader : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit TimingsReader(Timings& timings) : timings_(&timings) {
    for (const auto& [name, binary] : timings) entries_ += 1 + binary.test_seconds.size();
  }

  void read(const std::string& text) {
    nlohmann::json::sax_parse(text, this);
    if (!has_format_ || !has_binaries_) throw std::runtime_error("it lacks 'format' or 'binaries'");
  }

  bool null() override { return read_value(std::nullopt); }
  bool boolean(bool /*value*/) override { return read_value(std::nullopt); }
  bool string(string_t& /*value*/) override { return read_value(std::nullopt); }
  bool binary(binary_t& /*value*/) override { return read_value(std::nullopt); }
  bool number_integer(number_integer_t value) override { return read_value(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return read_value(static_cast<double>(value)); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return read_value(value); }
  bool start_array(std::size_t /*size*/) override { return read_value(std::nullopt) && descend(); }
  bool start_object(std::size_t /*size*/) override {
    const Field field = field_here();
    if (field != Field::table) read_value(std::nullopt);
    has_binaries_ |= field == Field::table && keys_.size() == 1;
    return descend();
  }
  bool key(string_t& name) override {
    keys_.back() = name;
    return true;
  }
  bool end_array() override { return end_object(); }
  bool end_object() override {
    keys_.pop_back();
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    throw std::runtime_error(fmt::format("it is not JSON at byte {}", position));
  }

 private:
  enum class Field : std::uint8_t { unknown, table, format, startup, test };

  Field field_here() const {
    if (keys_.empty()) return Field::table;
    if (keys_.size() == 1 && keys_[0] == "format") return Field::format;
    if (keys_[0] != "binaries") return Field::unknown;
    if (keys_.size() <= 2) return Field::table;
    if (keys_[2] == "startup_seconds") return Field::startup;
    if (keys_[2] != "tests") return Field::unknown;
    return keys_.size() == 3 ? Field::table : Field::test;
  }

  bool descend() {
    if (keys_.size() == deepest_timings_nesting)
      throw std::runtime_error(
          fmt::format("it has over {} lists and objects within each other", deepest_timings_nesting));
    keys_.emplace_back();
    return true;
  }

  bool read_value(std::optional<double> number) {
    const Field field = field_here();
    if (field == Field::table)
      throw std::runtime_error((keys_.empty() ? "it" : json_text(keys_.back())) + " is not an object");
    if (field == Field::format && number != 1)
      throw std::runtime_error("it has a format that this version of sanrun does not know");
    has_format_ |= field == Field::format;
    if (field == Field::startup || field == Field::test) keep_time(field, number.value_or(-1));
    return true;
  }

  void keep_time(Field field, double seconds) {
    if (seconds < 0 || seconds > most_seconds_in_timings) {
      throw std::runtime_error(fmt::format("the time of {} is not a number of seconds from 0 to {}",
                                           json_text(field == Field::test ? keys_[3] : keys_[1]),
                                           most_seconds_in_timings));
    }
    const auto [binary, is_new] = timings_->try_emplace(keys_[1]);
    BinaryTimings& known = binary->second;
    if (is_new) ++entries_;
    if (field == Field::startup) known.startup_seconds = std::max(known.startup_seconds, seconds);
    if (field == Field::test && known.test_seconds.insert_or_assign(keys_[3], seconds).second) ++entries_;
    if (entries_ > most_timed_tests)
      throw std::runtime_error(fmt::format("there are over {} times", most_timed_tests));
  }

  Timings* timings_;
  std::vector<std::string> keys_;  // from the root to the value that comes next
  std::size_t entries_ = 0;
  bool has_format_ = false;
  bool has_binaries_ = false;
};

}  // namespace

void read_timings(const std::filesystem::path& file, Timings& timings) {
  const std::string text = read_text_file(file, "--timings", largest_timings_file_mib);
  try {
    TimingsReader(timings).read(text);
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("--timings {}: {}; give the timings.json of an earlier run or merge",
                                 file.string(), error.what()));
  }
}

}  // namespace sanrun
