// What a job of GitHub Actions shows beside its log: annotations and the step summary.
#pragma once

#include <string>

#include "journal/results.hpp"
#include "model/environment.hpp"
#include "report/rerun.hpp"

namespace sanrun {

bool is_github_job(const Environment& environment);

// Workflow commands for stdout, no more than GitHub keeps.
std::string github_annotations(const Results& results, const Reruns& reruns, const Environment& environment);

// Adds as much of the summary as the file has room for. Throws std::runtime_error.
void append_step_summary(const Results& results, const Reruns& reruns, const std::filesystem::path& path);

}  // namespace sanrun
