#include "config/shard.hpp"

#include <fmt/core.h>

#include <algorithm>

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

std::optional<WithOrigin<Shard>> shard_in(const ShardVariables& names, const Environment& environment) {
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
  return WithOrigin<Shard>{
      {static_cast<std::uint32_t>(index - names.first_index + 1), static_cast<std::uint32_t>(count)},
      std::string(names.index)};
}

constexpr std::size_t largest_engine_number = 100'000'000;

class ShardClaims {
 public:
  explicit ShardClaims(const Environment& environment) : environment_(&environment) {}

  std::optional<std::size_t> number(std::string_view variable, std::size_t least) const {
    const auto text = value_of(*environment_, variable);
    return text ? std::optional(parse_count(*text, variable, least, largest_engine_number)) : std::nullopt;
  }

  void read_index(const std::string& variable, std::size_t base) {
    if (const auto value = number(variable, base)) claim_index(*value - base + 1, variable);
  }
  void read_count(const std::string& variable) {
    if (const auto value = number(variable, 1)) claim_count(*value, variable);
  }
  void claim_index(std::size_t index, const std::string& origin) {
    claim(index_, {index, origin}, "this is shard");
  }
  void claim_count(std::size_t count, const std::string& origin) {
    claim(count_, {count, origin}, "the number of shards is");
  }

  WithOrigin<Shard> shard() const {
    if (!index_ && (!count_ || count_->value == 1)) return {{}, "--shard auto, outside any job array"};
    if (!index_)
      throw UsageError(
          fmt::format("--shard auto: {} says that there are {} shards, but nothing says which one this is",
                      count_->origin, count_->value));
    if (!count_)
      throw UsageError(fmt::format(
          "--shard auto: {} names a shard, but nothing says how many there are; give --shard auto/N",
          index_->origin));
    if (index_->value > count_->value || count_->value > most_shards) {
      throw UsageError(fmt::format("--shard auto: {} and {} name shard {}/{}; there can be up to {}",
                                   index_->origin, count_->origin, index_->value, count_->value,
                                   std::min(count_->value, most_shards)));
    }
    return {{static_cast<std::uint32_t>(index_->value), static_cast<std::uint32_t>(count_->value)},
            index_->origin};
  }

 private:
  using Claim = WithOrigin<std::size_t>;

  static void claim(std::optional<Claim>& known, Claim next, std::string_view what) {
    if (known && known->value != next.value) {
      throw UsageError(
          fmt::format("--shard auto: by {} {} {}, but by {} it is {}; unset one, or give --shard I/N",
                      known->origin, what, known->value, next.origin, next.value));
    }
    if (!known) known = std::move(next);
  }

  const Environment* environment_;
  std::optional<Claim> index_;
  std::optional<Claim> count_;
};

void read_slurm_array(ShardClaims& claims) {
  const std::string variable = "SLURM_ARRAY_TASK_ID";
  const auto id = claims.number(variable, 0);
  if (!id) return;
  const auto first = claims.number("SLURM_ARRAY_TASK_MIN", 0);
  const auto last = claims.number("SLURM_ARRAY_TASK_MAX", 0);
  const auto count = claims.number("SLURM_ARRAY_TASK_COUNT", 1);
  const std::size_t step = claims.number("SLURM_ARRAY_TASK_STEP", 1).value_or(1);
  if (!first || !count || *id < *first || (*id - *first) % step != 0 ||
      (last && *last != *first + ((*count - 1) * step))) {
    throw UsageError(
        "--shard auto: SLURM_ARRAY_TASK_ID, _MIN, _MAX, _STEP and _COUNT do not describe an evenly spaced "
        "array; use one such as --array=0-3, or give --shard I/N");
  }
  claims.claim_index(((*id - *first) / step) + 1, variable);
  claims.claim_count(*count, "SLURM_ARRAY_TASK_COUNT");
}

// --shard auto: the shard that a CI engine or a cluster gave this job. `count` is from "auto/N".
WithOrigin<Shard> shard_from_engine(const Environment& environment, std::optional<std::size_t> count) {
  ShardClaims claims(environment);
  if (count) claims.claim_count(*count, "--shard");
  claims.read_index("CI_NODE_INDEX", 1);
  // GitLab sets it to 1 in every job that is not parallel, also in one that submits an array.
  if (value_of(environment, "CI_NODE_INDEX") || claims.number("CI_NODE_TOTAL", 1) > 1)
    claims.read_count("CI_NODE_TOTAL");
  read_slurm_array(claims);
  claims.read_index("JOB_COMPLETION_INDEX", 0);
  claims.read_index("SHARD_INDEX", 1);
  claims.read_count("TOTAL_SHARDS");
  claims.read_index("GTEST_SHARD_INDEX", 0);
  claims.read_count("GTEST_TOTAL_SHARDS");
  return claims.shard();
}

}  // namespace

WithOrigin<Shard> choose_shard(const std::optional<std::string>& flag, const Environment& environment) {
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
  return therock.value_or(gtest.value_or(WithOrigin<Shard>{}));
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
