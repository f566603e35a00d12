#include "os/commands.hpp"

#include <algorithm>
#include <chrono>
#include <list>

#include "os/event_loop.hpp"
#include "os/output_pipe.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_commands_at_once = 8;
constexpr std::size_t kept_command_output = std::size_t{1} << 20U;

class RunningCommand {
 public:
  RunningCommand(EventLoop& loop, const ExternalCommand& command, const std::filesystem::path& pipe,
                 CommandResult& result)
      : pipe_(pipe),
        child_(loop, command.words, command.variables, {pipe_.open_for_child().get()}),
        result_(&result) {}

  bool is_over(double limit, std::span<char> buffer) {
    const std::optional<Ending> ending = child_.ending();
    std::string& output = result_->output;
    output += pipe_.read_available(buffer);
    output.erase(0, output.size() - std::min(output.size(), kept_command_output));
    result_->ending = ending.value_or(TimedOut{limit});
    return ending || std::chrono::steady_clock::now() - start_ > std::chrono::duration<double>(limit);
  }

 private:
  OutputPipe pipe_;
  Child child_;
  CommandResult* result_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

std::vector<CommandResult> run_commands(const std::vector<ExternalCommand>& commands, double seconds_each) {
  const ScratchFolder scratch;
  EventLoop loop;
  std::vector<CommandResult> results(commands.size());
  std::vector<char> buffer(kept_command_output);
  std::list<RunningCommand> running;
  for (std::size_t next = 0; next < commands.size() || !running.empty();) {
    for (; next < commands.size() && running.size() < most_commands_at_once; ++next) {
      running.emplace_back(loop, commands[next], scratch.path() / std::to_string(next), results[next]);
    }
    loop.wait(std::chrono::milliseconds(10));
    if (loop.first_signal() != 0) throw StoppedBySignal(loop.first_signal());
    running.remove_if([&](RunningCommand& command) { return command.is_over(seconds_each, buffer); });
  }
  return results;
}

std::vector<std::string> words_to_run(const std::string& shell_script) {
  return {"/bin/sh", "-c", shell_script};
}

std::vector<std::string> words_to_preload(const std::string& libraries) {
  return {"/bin/sh", "-c", R"(LD_PRELOAD="$0" exec "$@")", libraries};
}

}  // namespace sanrun
