#include "app/repeat_and_shuffle.hpp"

#include <algorithm>

#include "config/values.hpp"
#include "frameworks/gtest.hpp"
#include "model/error.hpp"
#include "os/random.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::uint32_t parse_seed(const std::string& text, std::string_view origin) {
  return static_cast<std::uint32_t>(parse_count(text, origin, 1, setting::seed.type.most));
}

// As GoogleTest brings its own into range.
std::uint32_t seed_from(std::uint64_t number) {
  return static_cast<std::uint32_t>(((number - 1) % setting::seed.type.most) + 1);
}

RepeatAndShuffle asked_of_googletest(const std::vector<std::string>& arguments,
                                     const Environment& variables) {
  const auto value = [&](std::string_view flag) {
    return gtest_flag_value(flag, arguments, variables).value_or("");
  };
  RepeatAndShuffle asked{.shuffles = !value("shuffle").empty() && value("shuffle").find_first_of("0fF") != 0};
  if (value("repeat").starts_with('-')) {
    asked.repeats = {.times = Repeats::unlimited, .until_fail = true};
  } else if (!value("repeat").empty()) {
    asked.repeats.times =
        parse_count(value("repeat"), "--gtest_repeat or GTEST_REPEAT", 0, setting::repeat.type.most);
  }
  if (const auto number = parse_integer<std::uint32_t>(value("random_seed")).value_or(0); number != 0)
    asked.seed = seed_from(number);
  return asked;
}

// False if it has no use for the seed.
bool hand_to(Target& target, const RepeatAndShuffle& chosen) {
  if (!target.adapter) return false;
  const FrameworkTraits traits = target.adapter->traits();
  FrameworkArguments& arguments = target.arguments;
  arguments.shuffles = chosen.shuffles && traits.shuffles;
  if (arguments.shuffles || traits.draws_a_seed) arguments.seed = chosen.seed;
  if (chosen.shuffles && !traits.shuffles)
    target.warnings.push_back({"--shuffle leaves the tests of " + target.name +
                               " in their order; it shuffles those of GoogleTest and Catch2"});
  std::erase_if(arguments.dropped, [&](const std::string& word) {
    return word.starts_with("--gtest_repeat") ? chosen.repeats.is_any()
                                              : chosen.shuffles && (word.starts_with("--gtest_shuffle") ||
                                                                    word.starts_with("--gtest_random_seed"));
  });
  return arguments.seed.has_value();
}

}  // namespace

void RepeatAndShuffle::spell_out(Settings& settings) const {
  const bool has_limit = repeats.times != Repeats::unlimited && (repeats.is_any() || repeats.until_fail);
  const std::string seed_text = seed ? std::to_string(*seed) : "";
  settings.replace(setting::repeat, has_limit ? std::to_string(repeats.times) : "");
  settings.replace(setting::until_fail, repeats.until_fail ? "on" : "");
  settings.replace(setting::shuffle, shuffles ? seed_text : "");
  settings.replace(setting::seed, shuffles ? "" : seed_text);
}

RepeatAndShuffle choose_repeat_and_shuffle(const Settings& settings, const Environment& variables,
                                           std::vector<Target>& targets) {
  RepeatAndShuffle chosen;
  if (std::ranges::count(targets, Framework::gtest, &Target::framework) > 0)
    chosen = asked_of_googletest(settings.arguments, variables);
  if (settings.is_on(setting::until_fail)) chosen.repeats = {.times = Repeats::unlimited, .until_fail = true};
  if (settings.has(setting::repeat))
    chosen.repeats = {settings.count(setting::repeat), settings.is_on(setting::until_fail)};
  chosen.shuffles = chosen.shuffles || settings.has(setting::shuffle);
  if (settings.has(setting::seed)) chosen.seed = parse_seed(settings.text(setting::seed), "--seed");
  if (const std::string text = settings.text(setting::shuffle); !text.empty()) {
    if (settings.has(setting::seed)) throw UsageError("--shuffle=SEED is the seed too; leave out --seed");
    chosen.seed = parse_seed(text, "the seed of --shuffle");
  }
  constexpr int seed_bits = 32;
  if (!chosen.seed) chosen.seed = seed_from(random_number(seed_bits));
  bool uses_seed = chosen.shuffles;
  for (Target& target : targets) uses_seed |= hand_to(target, chosen);
  if (!uses_seed) chosen.seed.reset();
  return chosen;
}

}  // namespace sanrun
