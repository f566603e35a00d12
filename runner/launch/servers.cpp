#include "launch/servers.hpp"

#include <fmt/core.h>

#include "logs/report_parser.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "probe/protocol.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_report_bytes = std::size_t{1} << 20U;
constexpr std::size_t longest_server_detail = 8000;

std::vector<std::filesystem::path> report_files_of(const Launch& launch) {
  auto files = paths_matching(launch.folder(), fmt::format("{}*", probe::own_report_name));
  const std::string_view of_children = probe::child_report_name.substr(0, probe::child_report_name.find('-'));
  for (auto& file : paths_matching(launch.folder(), fmt::format("{}*", of_children)))
    files.push_back(std::move(file));
  return files;
}

}  // namespace

void Servers::keep(std::unique_ptr<Launch> launch) {
  Kept& kept = kept_.emplace_back(Kept{std::move(launch)});
  for (const auto& file : report_files_of(*kept.launch))
    kept.bytes_judged[file] = std::filesystem::file_size(file);
}

void Servers::discard_output(std::span<char> buffer) const {
  for (const Kept& kept : kept_) kept.launch->discard_output(buffer);
}

std::vector<ProblemSeen> Servers::problems() const {
  std::vector<ProblemSeen> problems;
  for (const auto& [launch, bytes_judged] : kept_) {
    for (const auto& file : report_files_of(*launch)) {
      const std::string text = Descriptor::open(file).read_at(
          bytes_judged.contains(file) ? bytes_judged.at(file) : 0, most_report_bytes);
      const ParsedLog log = parse_reports(text);
      const std::vector<Report>& reports = log.reports.empty() ? log.stray_summaries : log.reports;
      if (reports.empty()) continue;
      problems.push_back({.title = fmt::format("a process that {} left running reported {}",
                                               launch->request().target->name, reports.front().finding.kind),
                          .detail = head_and_tail(text, longest_server_detail)});
      break;
    }
  }
  return problems;
}

}  // namespace sanrun
