#include "model/outcome.hpp"

#include <fmt/core.h>

#include <cstring>

#include "model/overloaded.hpp"

namespace sanrun {

std::string describe(const Ending& ending) {
  return std::visit(
      Overloaded{
          [](Exited exited) { return fmt::format("exited with code {}", exited.code); },
          [](Signalled killed) {
            const char* name = sigabbrev_np(killed.signal);
            return name != nullptr ? fmt::format("was killed by SIG{}", name)
                                   : fmt::format("was killed by signal {}", killed.signal);
          },
          [](TimedOut late) { return fmt::format("timed out after {:g} s", late.limit_seconds); },
          [](Interrupted) { return std::string("was interrupted"); },
      },
      ending);
}

}  // namespace sanrun
