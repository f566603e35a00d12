// sanrun plan: shows how the selected tests split into shards.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include "cli/plan_formats.hpp"
#include "cli/run_flags.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "report/wording.hpp"

namespace sanrun {
namespace {

constexpr std::uint32_t most_planned_shards = 1000;  // Slurm's default limit for an array
constexpr std::uint32_t most_github_jobs = 256;

double longest_of(const ShownPlan& plan) {
  double longest = 0;
  for (const ShardLoad& load : plan.split.loads) longest = std::max(longest, load.seconds_with(plan.jobs));
  return longest;
}

// The words of this command after its name, less these flags and their values.
std::vector<std::string> own_words_without(const std::vector<std::string>& flags) {
  const std::vector<std::string> given = own_arguments();
  std::vector<std::string> words;
  auto word = std::ranges::find(given, "plan") + 1;
  for (; word < given.end() && *word != "--"; ++word) {
    if (std::ranges::count(flags, word->substr(0, word->find('='))) == 0) {
      words.push_back(*word);
    } else if (word->find('=') == std::string::npos) {
      ++word;
    }
  }
  words.insert(words.end(), std::min(word, given.end()), given.end());
  return words;
}

class PlanCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.value("--shards", "N", shards_, "The number of shards");
    flags.value("--target-time", "TIME", target_time_,
                "Take the fewest shards that end within TIME, by --timings");
    flags.value("--format", "text|json|github|slurm", format_,
                "A table, JSON, a job matrix, or a script that submits jobs with run's flags");
    flags_.declare(flags);
  }

  int execute(const std::vector<std::string>& trailing) override {
    const std::string_view format =
        parse_choice(format_.value_or("text"), "--format", {"text", "json", "github", "slurm"});
    if (shards_.has_value() == target_time_.has_value())
      throw UsageError("give either --shards N or --target-time TIME");
    if (target_time_ && flags_.survey.timings.empty())
      throw UsageError("--target-time needs --timings FILE, from an earlier run");
    if (flags_.survey.shard)
      throw UsageError("plan shows all shards; leave out --shard, and give their number with --shards");
    const std::uint32_t most =
        format == "github" ? most_github_jobs : static_cast<std::uint32_t>(most_shards);
    const auto count = static_cast<std::uint32_t>(parse_count(shards_.value_or("1"), "--shards", 1, most));
    const double target = parse_seconds(target_time_.value_or("1"), "--target-time");

    flags_.survey.shard = "1/1";
    const Plan sources = flags_.survey.plan(trailing);
    // One job still has to say that the suite is skipped.
    if (!sources.skip_reason.empty()) return print({.split = {.loads = {ShardLoad()}}}, format);
    flags_.survey.adopt(sources);
    Survey survey(flags_.survey, sources, trailing);
    survey.list_only();
    return print(target_time_ ? fewest_shards(survey, target, std::min(most, most_planned_shards))
                              : plan_for(survey, count),
                 format);
  }

 private:
  int print(const ShownPlan& plan, std::string_view format) const {
    std::cout << text_of(plan, format);
    return exit_code::passed;
  }

  // This machine's CPUs say nothing about the shards' machines, so only -j counts.
  ShownPlan plan_for(const Survey& survey, std::uint32_t count) const {
    return {survey.split_into(count), !flags_.survey.timings.empty(),
            flags_.survey.jobs ? parse_count(*flags_.survey.jobs, "-j", 1, SIZE_MAX) : 1};
  }

  ShownPlan fewest_shards(const Survey& survey, double target, std::uint32_t most) const {
    std::uint32_t too_few = 0;
    std::uint32_t enough = 1;
    ShownPlan plan = plan_for(survey, enough);
    for (; longest_of(plan) > target; plan = plan_for(survey, enough)) {
      if (enough == most) {
        throw UsageError(fmt::format("--target-time {} cannot be met: even of {} shards one takes {}",
                                     target_time_.value_or(""), most, format_duration(longest_of(plan))));
      }
      too_few = std::exchange(enough, std::min(2 * enough, most));
    }
    while (enough - too_few > 1) {
      const std::uint32_t count = too_few + ((enough - too_few) / 2);
      ShownPlan tried = plan_for(survey, count);
      (longest_of(tried) > target ? too_few : enough) = count;
      if (enough == count) plan = std::move(tried);
    }
    return plan;
  }

  std::string text_of(const ShownPlan& plan, std::string_view format) const {
    if (format == "json") return plan_as_json(plan);
    if (format == "github") return plan_as_github_matrix(plan);
    if (format == "text") return plan_as_text(plan);
    return plan_as_slurm_script(
        plan, {.sanrun = installation_root() / "bin/sanrun",
               .run_words = own_words_without({"--shards", "--target-time", "--format", "--out"}),
               .merge_words = flags_.baseline.folder
                                  ? std::vector<std::string>{"--baseline", *flags_.baseline.folder}
                                  : std::vector<std::string>(),
               .working_directory = absolute_path(""),
               .out = absolute_path(flags_.out.value_or("sanrun-slurm"))});
  }

  RunFlags flags_;
  std::optional<std::string> shards_;
  std::optional<std::string> target_time_;
  std::optional<std::string> format_;
};

}  // namespace

std::unique_ptr<Command> make_plan_command() { return std::make_unique<PlanCommand>(); }

}  // namespace sanrun
