// The folder that a run writes. sanrun takes only one that is its own or empty, and that nobody holds,
// and removes from it only files that it wrote.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "model/test.hpp"
#include "os/files.hpp"

namespace sanrun {

namespace result_file {
inline constexpr std::string_view journal = "journal.jsonl";
inline constexpr std::string_view results = "results.json";
inline constexpr std::string_view junit = "junit.xml";
inline constexpr std::string_view summary = "summary.md";
inline constexpr std::string_view timings = "timings.json";
inline constexpr std::string_view sarif = "findings.sarif";
inline constexpr std::string_view html = "report.html";
inline constexpr std::array reports{junit, results, summary, timings, sarif, html};
inline constexpr std::string_view logs = "logs";
// There from a run's start until the journal names all its tests.
inline constexpr std::string_view starting = "sanrun-is-starting";
// From 1: junit.xml, junit-2.xml, ...
std::string junit_part(std::size_t number);
std::string replay_list(ProcessNumber process);
}  // namespace result_file

// Removes junit-2.xml and those after it.
void remove_further_junit_parts(const std::filesystem::path& folder);

// Throws UsageError if the folder's last run got no further than its start, and so what it holds is not of
// that run.
void require_run_past_its_start(const std::filesystem::path& folder);

class ResultFolder {
 public:
  enum class Use : std::uint8_t { new_run, earlier_run };

  // Locks the folder and changes nothing in it; for a new run it is made if missing. Throws UsageError.
  ResultFolder(std::filesystem::path path, Use use);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  // Removes the mark that it made, and the folders, if they are still empty.
  ~ResultFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path journal() const { return path_ / result_file::journal; }
  bool holds_result() const;
  // Leaves no report, an empty journal, and an empty place for logs.
  void clear() const;
  // If sanrun is killed between these two, the mark stays.
  void mark_as_starting();
  void mark_as_started();

 private:
  void claim_for_new_run();
  void claim_earlier_run();
  void lock();
  void remove_made_folders() const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_;  // innermost first
  Descriptor lock_;
  bool is_starting_ = false;
  bool has_made_mark_ = false;
};

}  // namespace sanrun
