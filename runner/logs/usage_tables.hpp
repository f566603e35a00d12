// Reads the tables in which LSan and TSan say which suppressions matched.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/suppression.hpp"

namespace sanrun {

class UsageTables {
 public:
  // Whether the line is a table's title or row.
  bool read(std::string_view line);
  // The sum of the counts, while LSan's table is being read.
  std::optional<std::uint64_t> suppressed_leaks() const;
  // Each tool's last table.
  std::vector<SuppressionHit> hits() const;

 private:
  bool read_leak_row(std::string_view row);
  bool read_thread_row(std::string_view row);

  std::vector<SuppressionHit> leak_hits_;
  std::vector<SuppressionHit> thread_hits_;
  bool in_leak_table_ = false;
  std::uint64_t leak_total_ = 0;
  std::uint64_t thread_rows_left_ = 0;
};

}  // namespace sanrun
