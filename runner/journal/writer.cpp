#include "journal/writer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "journal/schema.hpp"
#include "journal/test_result.hpp"
#include "text/json_line.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_bytes_held = 1U << 20U;

struct Encode {
  using Json = nlohmann::json;

  Json operator()(Status status) const { return name_of(status); }
  Json operator()(Tool tool) const { return name_of(tool); }
  Json operator()(const std::string& text) const { return text; }
  Json operator()(const std::filesystem::path& path) const { return path.native(); }
  Json operator()(const std::set<std::string>& names) const { return names; }

  template <typename Item, typename Order>
  Json operator()(const std::map<std::string, Item, Order>& items) const {
    return items;
  }

  template <typename Value>
  Json operator()(const std::optional<Value>& value) const {
    return value ? (*this)(*value) : Json();
  }

  Json operator()(const std::vector<TestIndex>& indexes) const {
    Json list = Json::array();
    for (std::size_t first = 0; first < indexes.size();) {
      std::size_t last = first;
      while (last + 1 < indexes.size() && indexes[last + 1] == indexes[last] + 1) ++last;
      list.push_back(last == first ? Json(indexes[first]) : Json::array({indexes[first], indexes[last]}));
      first = last + 1;
    }
    return list;
  }

  template <typename Item>
  Json operator()(const std::vector<Item>& items) const {
    Json list = Json::array();
    for (const Item& item : items) list.push_back((*this)(item));
    return list;
  }

  template <typename Value>
  Json operator()(const Value& value) const {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else if constexpr (std::is_enum_v<Value>) {
      return schema::names<Value>.name_of(value);
    } else {
      Json object;
      schema::for_each_field<Value>(
          [&](const char* name, auto member) { object[name] = (*this)(value.*member); });
      return object;
    }
  }
};

std::string journal_line(std::string_view event_name, nlohmann::json record) {
  record["event"] = event_name;
  return json_line(record);
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& path) : file_(Descriptor::create(path)) {
  add_line(fmt::format(R"({}"format":{}}})", schema::header_start, schema::format));
  flush();
}

void JournalWriter::append(const Event& event) {
  if (hold_as_pass(event)) {
    if (passes_.tests.size() + passes_.verdicts.size() >= schema::tests_per_record) encode_passes();
    return;
  }
  encode_passes();
  add_line(journal_line(schema::event_names.at(event.index()), std::visit(Encode{}, event)));
  if (const auto* binary = std::get_if<BinarySelected>(&event)) encode_tests(binary->tests);
}

void JournalWriter::flush() {
  encode_passes();
  file_.write_all(std::exchange(lines_, {}));
}

bool JournalWriter::hold_as_pass(const Event& event) {
  if (const auto* seen = std::get_if<AttemptSeen>(&event); seen != nullptr && is_plain_pass(seen->attempt)) {
    passes_.tests.push_back(seen->test);
    passes_.processes.push_back(seen->attempt.process);
    passes_.microseconds.push_back(std::llround(seen->attempt.seconds * 1e6));
    return true;
  }
  const auto* reached = std::get_if<VerdictReached>(&event);
  if (reached == nullptr || !is_plain_pass(reached->verdict)) return false;
  passes_.verdicts.push_back(reached->test);
  return true;
}

void JournalWriter::encode_passes() {
  if (passes_.tests.empty() && passes_.verdicts.empty()) return;
  const Passes passes = std::exchange(passes_, {});
  add_line(journal_line("passes", {{"tests", Encode{}(passes.tests)},
                                   {"processes", passes.processes},
                                   {"microseconds", passes.microseconds},
                                   {"verdicts", Encode{}(passes.verdicts)}}));
}

void JournalWriter::encode_tests(const std::vector<TestCase>& tests) {
  for (auto next = tests.begin(); next != tests.end();) {
    const std::string& file = next->file;
    nlohmann::json record{{"file", file}};
    nlohmann::json& names = record["names"];
    nlohmann::json& lines = record["lines"];
    for (; next != tests.end() && next->file == file && names.size() < schema::tests_per_record; ++next) {
      if (next->disabled) record["disabled"].push_back(names.size());
      names.push_back(next->name);
      lines.push_back(next->line);
    }
    add_line(journal_line("tests", std::move(record)));
  }
}

void JournalWriter::add_line(const std::string& line) {
  lines_.append(line) += '\n';
  if (lines_.size() >= most_bytes_held) file_.write_all(std::exchange(lines_, {}));
}

}  // namespace sanrun
