#include "launch/program_watch.hpp"

#include <fmt/core.h>

namespace sanrun {

std::optional<ProblemSeen> ProgramWatch::change_of(const Target& target) const {
  const auto first = stamps_.find(&target);
  if (first == stamps_.end() || first->second == stamp_of(target.path())) return std::nullopt;
  return ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                     .title = fmt::format("{} was {} during the run", target.path().string(),
                                          is_file(target.path()) ? "replaced" : "removed"),
                     .remedy = "Let the build finish, then run again."};
}

}  // namespace sanrun
