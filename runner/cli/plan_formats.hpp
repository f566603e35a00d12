// A split into shards, for people and for the engines that run them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "plan/shards.hpp"

namespace sanrun {

struct ShownPlan {
  ShardPlan split;
  bool has_timings = false;
  std::size_t jobs = 1;  // in each shard, for the estimates
};

std::string plan_as_text(const ShownPlan& plan);
std::string plan_as_json(const ShownPlan& plan);
std::string plan_as_github_matrix(const ShownPlan& plan);

struct SlurmJobs {
  std::string sanrun;
  std::vector<std::string> run_words;  // after "run"
  std::vector<std::string> merge_words;
  std::string working_directory;
  std::string out;
};

// A script that submits the shards as an array, and their merge after it.
std::string plan_as_slurm_script(const ShownPlan& plan, const SlurmJobs& jobs);

}  // namespace sanrun
