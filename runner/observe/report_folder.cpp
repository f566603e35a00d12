#include "observe/report_folder.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>

#include "logs/leak_folding.hpp"
#include "os/files.hpp"
#include "probe/protocol.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t room_for_a_report = std::size_t{32} << 10U;

bool is_unwritten(const std::filesystem::directory_entry& file) {
  std::error_code gone;
  return file.file_size(gone) == 0 &&
         std::chrono::file_clock::to_sys(file.last_write_time(gone)).time_since_epoch() ==
             std::chrono::seconds(probe::unwritten_time);
}

}  // namespace

ParsedLog ReportFolder::parse(std::string_view file, std::uintmax_t first_byte) const {
  if (file.empty()) return {};
  std::ifstream stream(path_ / file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(first_byte));
  ReportParser parser;
  std::string block(std::size_t{64} << 10U, '\0');
  while (stream.read(block.data(), static_cast<std::streamsize>(block.size())) || stream.gcount() > 0) {
    parser.feed({block.data(), static_cast<std::size_t>(stream.gcount())});
  }
  ParsedLog log = parser.finish();
  fold_leaks(log, facts_beside(file, probe::pointers_suffix));
  return log;
}

std::optional<ReportFolder::Facts> ReportFolder::facts_beside(std::string_view file,
                                                              std::string_view suffix) const {
  const std::filesystem::path path = path_ / std::string(file).append(suffix);
  if (!std::filesystem::is_regular_file(path)) return std::nullopt;
  const std::string bytes = read_file(path, std::filesystem::file_size(path));
  Facts facts;
  for (std::size_t at = 0; at + sizeof(probe::ObjectFact) <= bytes.size(); at += sizeof(probe::ObjectFact)) {
    probe::ObjectFact fact{};
    std::memcpy(&fact, &bytes[at], sizeof fact);
    facts.emplace_back(fact.address, fact.value);
  }
  return facts;
}

std::vector<std::string> ReportFolder::runtimes_files() const {
  std::vector<std::string> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(path_, missing)) {
    std::string name = entry.path().filename();
    const bool ends_in_pid = parse_integer<int>(writer_of(name)).has_value();
    if (ends_in_pid && !is_unwritten(entry)) files.push_back(std::move(name));
  }
  std::ranges::sort(files);
  return files;
}

bool ReportFolder::has_unfinished_report() const {
  return std::ranges::any_of(runtimes_files(), [&](const std::string& file) {
    constexpr std::streamoff longest_report = 64 << 10;
    std::ifstream stream(path_ / file, std::ios::binary | std::ios::ate);
    stream.seekg(std::max<std::streamoff>(stream.tellg() - longest_report, 0));
    std::string tail(longest_report, '\0');
    stream.read(tail.data(), longest_report);
    const std::string_view after_last_report = std::string_view(tail).substr(tail.rfind("\nSUMMARY: ") + 1);
    return contains(after_last_report, "==ERROR: ") ||
           contains(after_last_report, "==WARNING: MemorySanitizer: ");
  });
}

// A trial write also meets quotas and limits.
bool ReportFolder::takes_a_report() const {
  try {
    write_file(path_ / "room", std::string(room_for_a_report, ' '));
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

bool ReportFolder::is_full() const {
  std::error_code unknown;
  return std::filesystem::space(path_, unknown).available < room_for_a_report && !takes_a_report();
}

bool ReportFolder::may_have_lost_a_report() const {
  return !takes_a_report() || std::ranges::any_of(runtimes_files(), [&](const std::string& file) {
    std::error_code gone;
    return std::filesystem::is_empty(path_ / file, gone);
  });
}

std::optional<std::size_t> phase_of_child_file(std::string_view name) {
  constexpr std::string_view pattern = probe::child_report_name;
  if (!consume(name, pattern.substr(0, pattern.size() - probe::phase_digits))) return std::nullopt;
  return parse_integer<std::size_t>(take_until(name, '.')).value_or(0);
}

}  // namespace sanrun
