#include "config/selection_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/auto_shard.hpp"
#include "model/error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

struct ShardVariables {
  std::string_view index;
  std::string_view count;
  std::size_t first_index;
};

Shard shard_in_flag(std::string_view text) {
  std::string_view count_text = text;
  const auto index = parse_integer<std::uint32_t>(trim(take_until(count_text, '/')));
  const auto count = parse_integer<std::uint32_t>(trim(count_text));
  if (!index || !count || *index == 0 || *index > *count || *count > most_shards) {
    throw UsageError(fmt::format(
        "--shard is '{}'; give I/N with I from 1 to N, such as 1/4, and N at most {}", text, most_shards));
  }
  return {*index, *count};
}

std::optional<Setting<Shard>> shard_in(const ShardVariables& names, const Environment& environment) {
  const auto index_text = value_of(environment, names.index);
  const auto count_text = value_of(environment, names.count);
  if (!index_text && !count_text) return std::nullopt;
  const std::size_t count = count_text ? parse_count(*count_text, names.count, 1, most_shards) : 1;
  const bool is_half_given = count_text ? !index_text && count > 1
                                        : parse_integer<std::size_t>(trim(*index_text)) != names.first_index;
  if (is_half_given) {
    throw UsageError(
        fmt::format("only one of {} and {} is set; set both, or give --shard I/N", names.index, names.count));
  }
  const std::size_t index =
      index_text ? parse_count(*index_text, names.index, names.first_index, names.first_index + count - 1)
                 : names.first_index;
  return Setting<Shard>{
      {static_cast<std::uint32_t>(index - names.first_index + 1), static_cast<std::uint32_t>(count)},
      std::string(names.index)};
}

}  // namespace

Setting<Shard> choose_shard(const std::optional<std::string>& flag, const Environment& environment) {
  const std::string typed = lower_case(trim(flag.value_or("")));
  if (std::string_view count = typed; trim(take_until(count, '/')) == "auto") {
    return shard_from_engine(
        environment, count.empty()
                         ? std::nullopt
                         : std::optional(parse_count(count, "the N of --shard auto/N", 1, most_shards)));
  }
  if (flag) return {shard_in_flag(*flag), "--shard"};
  const auto therock = shard_in({"SHARD_INDEX", "TOTAL_SHARDS", 1}, environment);
  const auto gtest = shard_in({"GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS", 0}, environment);
  if (therock && gtest && therock->value != gtest->value) {
    throw UsageError(fmt::format(
        "SHARD_INDEX (from 1) and TOTAL_SHARDS name shard {}/{}, but GTEST_SHARD_INDEX (from 0) and "
        "GTEST_TOTAL_SHARDS name shard {}/{}; unset one pair, or give --shard I/N",
        therock->value.index, therock->value.count, gtest->value.index, gtest->value.count));
  }
  return therock.value_or(gtest.value_or(Setting<Shard>{}));
}

Setting<std::string> choose_filter(const std::optional<std::string>& flag,
                                   const std::optional<std::string>& binary_argument,
                                   const Environment& environment) {
  if (flag && binary_argument && *flag != *binary_argument) {
    throw UsageError("both --filter and --gtest_filter are given, and they differ; keep one");
  }
  if (flag) return {*flag, "--filter"};
  if (binary_argument) return {*binary_argument, "--gtest_filter"};
  for (const char* variable : {"GTEST_FILTER", "TESTBRIDGE_TEST_ONLY"}) {
    if (auto filter = value_of(environment, variable)) return {std::move(*filter), variable};
  }
  return {};
}

std::set<std::string, std::less<>> parse_test_names(std::string_view text) {
  constexpr std::ptrdiff_t most_lines = 4'000'000;
  if (std::ranges::count(text, '\n') > most_lines)
    throw UsageError(
        fmt::format("--replay: the file has over {} lines; select so many tests with --filter", most_lines));
  std::set<std::string, std::less<>> names;
  for (text = without_bom(text); !text.empty();) {
    if (const std::string_view name = trim(take_line(text)); !name.empty()) names.emplace(name);
  }
  return names;
}

}  // namespace sanrun
