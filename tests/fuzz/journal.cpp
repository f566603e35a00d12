// The input is a journal, from which every report is written, as `sanrun report` does.
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "gate/gate.hpp"
#include "journal/reader.hpp"
#include "journal/result_folder.hpp"
#include "model/error.hpp"
#include "os/files.hpp"
#include "report/console_summary.hpp"
#include "report/github.hpp"
#include "report/reports.hpp"
#include "results/fold.hpp"
#include "targets.hpp"
#include "text/printable.hpp"

namespace sanrun::fuzz {
namespace {

void check_reports(const Results& results, const std::filesystem::path& folder) {
  const Reruns reruns(results, folder);
  require(!could_be_ci_command(console_summary(results, reruns, folder, false)), "the summary stays text");
  github_annotations(results, reruns, {{"GITHUB_WORKSPACE", folder}});
  write_reports(results, reruns, folder);

  const int exit_code = gate_of(results).exit_code;
  require(exit_code >= 0 && exit_code < 256, "the exit code reaches the shell as it is");
  require(exit_code != 0 || results.counts.red() <= results.excused_tests.size(), "a red test gates");
  for (const std::string_view file : {result_file::results, result_file::sarif, result_file::timings})
    require(nlohmann::json::accept(read_file(folder / file, file_size(folder / file))),
            "JSON is well formed");
  pugi::xml_document junit;
  require(junit.load_file((folder / result_file::junit).c_str()), "JUnit is well formed");
  require(exit_code == 0 || junit.select_node("//failure | //error"), "JUnit is green only with exit code 0");
}

}  // namespace

void journal(std::string_view input) {
  const std::filesystem::path folder = empty_folder();
  write_file(folder / result_file::journal, input);
  std::optional<Results> results;
  try {
    results = fold_journal(folder / result_file::journal);
  } catch (const UsageError&) {
    return;
  }
  check_reports(*results, folder);
}

}  // namespace sanrun::fuzz
