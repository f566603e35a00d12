#include "os/errands.hpp"

#include <algorithm>
#include <chrono>
#include <list>

#include "os/event_loop.hpp"
#include "os/output_pipe.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_errands_at_once = 8;
constexpr std::size_t kept_errand_output = std::size_t{1} << 20U;

class RunningErrand {
 public:
  RunningErrand(EventLoop& loop, const Errand& errand, const std::filesystem::path& pipe,
                ErrandResult& result)
      : pipe_(pipe),
        child_(loop, errand.words, errand.variables, pipe_.open_for_child().get()),
        result_(&result) {}

  bool is_over(double limit, std::span<char> buffer) {
    const std::optional<Ending> ending = child_.ending();
    std::string& output = result_->output;
    output += pipe_.read_available(buffer);
    output.erase(0, output.size() - std::min(output.size(), kept_errand_output));
    result_->ending = ending.value_or(TimedOut{limit});
    return ending || std::chrono::steady_clock::now() - start_ > std::chrono::duration<double>(limit);
  }

 private:
  OutputPipe pipe_;
  Child child_;
  ErrandResult* result_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

std::vector<ErrandResult> run_errands(const std::vector<Errand>& errands, double seconds_each) {
  const ScratchFolder scratch;
  EventLoop loop;
  std::vector<ErrandResult> results(errands.size());
  std::vector<char> buffer(kept_errand_output);
  std::list<RunningErrand> running;
  for (std::size_t next = 0; next < errands.size() || !running.empty();) {
    for (; next < errands.size() && running.size() < most_errands_at_once; ++next) {
      running.emplace_back(loop, errands[next], scratch.path() / std::to_string(next), results[next]);
    }
    loop.wait(std::chrono::milliseconds(10));
    if (loop.first_signal() != 0) throw StoppedBySignal(loop.first_signal());
    running.remove_if([&](RunningErrand& errand) { return errand.is_over(seconds_each, buffer); });
  }
  return results;
}

}  // namespace sanrun
