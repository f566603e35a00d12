// What report.html says about a run, a finding, a problem or a test. html_page/data.js has the same types.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "journal/results.hpp"
#include "report/rerun.hpp"

namespace sanrun {

// The gate's word. A failed run that also lacks results has "incomplete" before it.
std::vector<std::string> page_verdicts(const Results& results);
std::vector<std::string> page_notes(const Results& results);

nlohmann::ordered_json page_run(const Results& results);
nlohmann::ordered_json page_finding(const Results& results, const Reruns& reruns,
                                    const FindingResult& finding);
nlohmann::ordered_json page_problem(const Results& results, const Reruns& reruns,
                                    const ProblemResult& problem);
// Leaves out what the test's columns hold, so that tests that skip themselves alike share one record.
nlohmann::ordered_json page_test_detail(const Results& results, const Reruns& reruns, TestIndex test);

}  // namespace sanrun
