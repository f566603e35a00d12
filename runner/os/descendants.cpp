#include "os/descendants.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "model/overloaded.hpp"
#include "os/guardian.hpp"
#include "os/kernel.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::vector<int> children_of_self() {
  const std::string list = kernel_text(fmt::format("/proc/{0}/task/{0}/children", ::getpid()));
  std::vector<int> children;
  for (const std::string_view word : split(list, ' '))
    children.push_back(parse_integer<int>(word).value_or(0));
  std::erase(children, 0);
  return children;
}

std::vector<int> numbers_in(const std::filesystem::path& folder) {
  std::vector<int> numbers;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(folder, gone);
       !gone && entry != std::filesystem::directory_iterator(); entry.increment(gone)) {
    if (const auto number = parse_integer<int>(entry->path().filename().native())) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

void terminate_group(int leader) { ::kill(-leader, SIGTERM); }

void kill_group(int leader) { ::kill(-leader, SIGKILL); }

Signalled ending_of_killed() { return {SIGKILL}; }

void signal_process(int process, int signal) { ::kill(process, signal); }

void signal_thread(int process, int thread, int signal) { ::tgkill(process, thread, signal); }

std::vector<int> all_processes() { return numbers_in("/proc"); }

std::vector<int> threads_of(int process) { return numbers_in(fmt::format("/proc/{}/task", process)); }

OrphanReaper::OrphanReaper() {
  // The guardian is no orphan, nor is a child of a shell that became sanrun through exec.
  Guardian::get();
  for (const int child : children_of_self()) own_children_.insert(child);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

OrphanReaper::~OrphanReaper() {
  end_all();
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
}

std::vector<Orphan> OrphanReaper::end_all() {
  // Each round can orphan another generation. One that is stuck in a driver is not waited for.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    std::vector<Orphan> orphans = living();
    std::erase_if(orphans, [&](const Orphan& orphan) { return given_up_.contains(orphan.id); });
    for (const Orphan& orphan : orphans) end(orphan);
    if (!orphans.empty() && std::chrono::steady_clock::now() < deadline) continue;
    for (const Orphan& orphan : orphans) given_up_.insert(orphan.id);
    return orphans;
  }
}

std::vector<int> OrphanReaper::reap() const {
  std::vector<int> rest = children_of_self();
  std::erase_if(rest, [&](int child) {
    return own_children_.contains(child) || ::waitpid(child, nullptr, WNOHANG) != 0;
  });
  return rest;
}

std::vector<Orphan> OrphanReaper::living() const {
  std::vector<Orphan> orphans;
  for (const int child : reap()) {
    orphans.push_back({child, ::getpgid(child), kernel_text(fmt::format("/proc/{}/comm", child))});
  }
  return orphans;
}

void OrphanReaper::end(const Orphan& orphan) {
  if (orphan.group == orphan.id) kill_group(orphan.id);
  ::kill(orphan.id, SIGKILL);
}

std::optional<std::string> variable_of_process(int process, std::string_view name) {
  const std::string variables = kernel_text(fmt::format("/proc/{}/environ", process));
  for (std::string_view variable : split(variables, '\0')) {
    if (take_until(variable, '=') == name) return std::string(variable);
  }
  return std::nullopt;
}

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

std::optional<int> signal_named(std::string_view name) {
  consume(name, "SIG");
  for (int number = 1; number < SIGRTMIN; ++number) {
    if (const char* known = sigabbrev_np(number); known != nullptr && known == name) return number;
  }
  return std::nullopt;
}

}  // namespace sanrun
