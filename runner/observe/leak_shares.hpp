// Joins a leak report's addresses with the probe's tags: how much of each leak each phase allocated.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_map>

#include "observe/report_folder.hpp"

namespace sanrun {

class LeakShares {
 public:
  struct Share {
    std::uint64_t bytes = 0;
    std::uint64_t objects = 0;
    std::vector<LeakPart> held;  // by those objects, whichever phase allocated it
  };

  LeakShares(const ReportFolder& folder, std::string_view report_file);

  bool has_tags() const { return has_tags_; }
  // By phase number. What has no tag is from the start-up.
  std::map<std::size_t, Share> of(const Report& leak) const;

 private:
  bool has_tags_ = false;
  std::unordered_map<std::uint64_t, std::size_t> phases_;
};

// Without `in_full` it has neither stacks nor text.
Finding share_of(const Finding& leak, const LeakShares::Share& share, bool in_full);

}  // namespace sanrun
