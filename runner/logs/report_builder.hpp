// Collects the lines of one report, from its header on, and passes over the output mixed in with them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "findings/frames.hpp"
#include "logs/report_header.hpp"

namespace sanrun {

class ReportBuilder {
 public:
  ReportBuilder(ReportHeader header, std::string_view line);

  ReportForm form() const { return form_; }
  // Whether the line is a frame or a leaked object.
  bool read_listed_item(std::string_view line);
  // Any line that is nothing else: it may be the report's, or the program's.
  void read_prose(std::string_view line);
  bool awaits(const ReportSummary& summary) const;
  void read_summary(const ReportSummary& summary);
  Report finish();

 private:
  enum class Part : std::uint8_t { body, objects, shadow_map, over };

  bool read_object(std::string_view line);
  void read_frame(FrameLine line);
  void read_body_line(std::string_view line);
  void note_detail(std::string_view line);
  bool has_one_stack() const;
  void append(std::string_view line);

  ReportForm form_;
  Report report_;
  Part part_ = Part::body;
  bool summarised_ = false;
  std::string next_title_;
  int lines_since_frame_ = 0;
  std::size_t bytes_cut_ = 0;
};

}  // namespace sanrun
