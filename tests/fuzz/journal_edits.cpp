// Edits a journal as a person or a script might. Random bytes would rarely get past the JSON parser.
#include <nlohmann/json.hpp>
#include <random>

#include "targets.hpp"
#include "text/strings.hpp"

namespace sanrun::fuzz {
namespace {

constexpr std::string_view odd_values =
    R"([null, true, false, 0, 1, 2, 3, -1, 128, -128, 2147483647, -2147483648,
  4294967295, 9223372036854775807, 18446744073709551615, 0.5, 1e18, 1e308, -1e308, [], [0], [[0, 2]], [1, 0], {}, "",
  "passed", "skipped", "not-run", "failed", "crashed", "timeout", "\u0000", "\n::error::x", "##[error]", "]]><&",
  "\u001b[2J\r", "*", "-", "/", ".", "{}", "\uffff"])";

void collect_values(nlohmann::json& value, std::vector<nlohmann::json*>& all) {
  if (!value.is_structured()) return;
  for (nlohmann::json& child : value) {
    all.push_back(&child);
    collect_values(child, all);
  }
}

std::string with_another_value(std::string_view line, std::minstd_rand& random) {
  static const nlohmann::json odd = nlohmann::json::parse(odd_values);
  nlohmann::json record = nlohmann::json::parse(line, nullptr, false);
  std::vector<nlohmann::json*> values;
  collect_values(record, values);
  if (values.empty()) return {};
  nlohmann::json& value = *values[random() % values.size()];
  nlohmann::json other;
  // One of the same type gets further.
  for (int tries = 0; tries < 8 && other.type_name() != std::string_view(value.type_name()); ++tries)
    other = random() % 3 == 0 ? *values[random() % values.size()] : odd[random() % odd.size()];
  value = std::move(other);
  return record.dump();
}

}  // namespace

std::string edit_journal(std::string_view input, unsigned seed) {
  std::minstd_rand random(seed);
  const std::vector<std::string_view> views = split(input, '\n');
  std::vector<std::string> lines(views.begin(), views.end());
  if (lines.size() < 2) return {};
  const auto any_record = [&] {
    return lines.begin() + static_cast<long>(1 + (random() % (lines.size() - 1)));
  };
  const auto line = any_record();
  switch (random() % 8) {
    case 0:
      lines.erase(line);
      break;
    case 1:
      lines.insert(any_record(), std::string(*line));
      break;
    case 2:
      std::iter_swap(line, any_record());
      break;
    default:
      *line = with_another_value(*line, random);
  }
  return join(lines, "\n") + "\n";
}

}  // namespace sanrun::fuzz
