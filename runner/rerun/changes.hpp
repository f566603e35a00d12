// The last words of a rerun: what is fixed, and what remains.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "rerun/cases.hpp"

namespace sanrun {

std::string describe_changes(const Results& earlier, const std::vector<Case>& cases, const Results& later);

// How often each test and finding was red in the rounds of --repeat.
class RoundTally {
 public:
  void add(const Results& round);
  std::string describe() const;

 private:
  std::map<std::string, std::size_t> failures_;
  std::size_t rounds_ = 0;
  std::size_t red_rounds_ = 0;
};

}  // namespace sanrun
