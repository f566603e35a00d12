#include "os/short_command.hpp"

#include <csignal>

#include "os/event_loop.hpp"
#include "os/files.hpp"

namespace sanrun {

CommandResult run_short_command(const std::vector<std::string>& words, const Environment& environment,
                                std::chrono::milliseconds limit) {
  using Clock = std::chrono::steady_clock;
  CommandResult result;
  int stop_signal = 0;
  {
    const ScratchFolder folder;
    EventLoop loop;
    const Child child(loop, words, environment, Descriptor::create(folder.path() / "output").get());
    const auto deadline = Clock::now() + limit;
    while (!child.ending() && loop.first_signal() == 0 && Clock::now() < deadline) {
      loop.wait(std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()));
    }
    result = {child.ending().value_or(TimedOut{std::chrono::duration<double>(limit).count()}),
              read_file(folder.path() / "output", 65536)};
    stop_signal = loop.first_signal();
  }
  // With the child and the loop gone, the signal has its usual effect.
  if (stop_signal != 0) std::raise(stop_signal);
  return result;
}

}  // namespace sanrun
