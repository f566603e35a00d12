#include "launch/program_watch.hpp"

#include <fmt/core.h>

#include "os/paths.hpp"

namespace sanrun {

ProgramWatch::Stamp ProgramWatch::stamp_of(const Target& target) {
  std::error_code gone;
  return {std::filesystem::file_size(target.path(), gone),
          std::filesystem::last_write_time(target.path(), gone)};
}

std::optional<ProblemSeen> ProgramWatch::change_of(const Target& target) const {
  const auto first = stamps_.find(&target);
  if (first == stamps_.end() || first->second == stamp_of(target)) return std::nullopt;
  return ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                     .title = fmt::format("{} was {} during the run", target.path().string(),
                                          is_file(target.path()) ? "replaced" : "removed"),
                     .remedy = "Let the build finish, then run again."};
}

}  // namespace sanrun
