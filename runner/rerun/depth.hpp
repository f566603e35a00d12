// What a rerun can do for a leak whose stack says too little, at a cost that a whole run should not pay.
#pragma once

#include <string>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

struct Depth {
  bool unwinds_slowly = false;
  bool keeps_libraries = false;

  bool is_any() const { return unwinds_slowly || keeps_libraries; }
  void add(const Depth& more);
  // Such as "the slow unwinder".
  std::string describe() const;
  // As for --env, where the tests have these `variables`.
  std::vector<std::string> assignments(const Environment& variables) const;
};

Depth depth_for(const Finding& finding);

// The leaks of `later` that `earlier` had not, and that came about where `found` did. A better stack can give
// a leak another id, and can tell several apart.
std::vector<const Finding*> successors_of(const FindingResult& found, const Results& earlier,
                                          const Results& later);

}  // namespace sanrun
