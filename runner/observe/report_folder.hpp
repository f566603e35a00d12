// The folder to which one process's sanitizers write their reports.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logs/report_parser.hpp"

namespace sanrun {

class ReportFolder {
 public:
  explicit ReportFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path operator/(std::string_view file) const { return path_ / file; }
  // No name gives no reports.
  ParsedLog parse(std::string_view file, std::uintmax_t first_byte = 0) const;
  // What the probe has written beside a leak report, by the objects' addresses.
  using Facts = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
  std::optional<Facts> facts_beside(std::string_view file, std::string_view suffix) const;
  // Those that the probe has not handed over. Each name ends in its process's id.
  std::vector<std::string> runtimes_files() const;

  // A runtime has begun a report of an error, and is still naming its frames.
  bool has_unfinished_report() const;

  // A runtime says nothing when it cannot write its report, so these are the only signs.
  bool is_full() const;
  bool may_have_lost_a_report() const;

 private:
  bool takes_a_report() const;

  std::filesystem::path path_;
};

// A runtime's file is named after its process.
inline std::string_view writer_of(std::string_view file) { return file.substr(file.rfind('.') + 1); }

// Children's reports are named after the phase in which they were forked.
std::optional<std::size_t> phase_of_child_file(std::string_view name);

}  // namespace sanrun
