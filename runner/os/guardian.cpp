#include "os/guardian.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <set>

#include "os/descendants.hpp"
#include "os/paths.hpp"
#include "os/random.hpp"
#include "os/system_error.hpp"

namespace sanrun {
namespace {

// Linux does not enforce this limit, and a descendant keeps it through setsid and a new environment. So a
// number of its own marks the processes of one sanrun.
constexpr auto marking_limit = RLIMIT_LOCKS;

std::filesystem::path temporary_folder() {
  const char* const folder = std::getenv("TMPDIR");
  return std::filesystem::absolute(folder != nullptr && *folder != 0 ? folder : "/tmp");
}

void set_mark(std::uint64_t mark) {
  rlimit limit{};
  ::getrlimit(marking_limit, &limit);
  limit.rlim_cur = mark;
  ::setrlimit(marking_limit, &limit);
}

// It does not wait for them to die, as one may be stuck in a driver. A process can fork and end within one
// round, so it takes a second one to be sure.
void kill_marked(std::uint64_t mark) {
  std::set<int> killed;
  for (int quiet_rounds = 0; quiet_rounds < 2; ++quiet_rounds) {
    for (const int process : all_processes()) {
      rlimit limit{};
      if (::prlimit(process, marking_limit, nullptr, &limit) != 0 || limit.rlim_cur != mark) continue;
      ::kill(process, SIGKILL);
      if (killed.insert(process).second) quiet_rounds = -1;
    }
  }
}

std::optional<Guardian>& only_guardian() {
  static std::optional<Guardian> guardian;
  return guardian;
}

}  // namespace

Guardian& Guardian::get() {
  std::optional<Guardian>& guardian = only_guardian();
  return guardian ? *guardian : guardian.emplace();
}

std::filesystem::path Guardian::folder_for_links() { return "/tmp"; }

void Guardian::dismiss() { only_guardian().reset(); }

Guardian::Guardian()
    : mark_(random_number(48)), scratch_prefix_(temporary_folder() / fmt::format("sanrun-{:x}-", mark_)) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  id_ = ::fork();
  if (id_ < 0) throw_errno("cannot start a process");
  if (id_ == 0) keep_watch(ends[0]);
  // Out of reach of a signal for sanrun's group.
  ::setpgid(id_, id_);
  ::close(ends[0]);
  lifeline_ = ends[1];
}

Guardian::~Guardian() {
  ::close(lifeline_);
  TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
}

void Guardian::mark_this_process() const { set_mark(mark_); }

void Guardian::keep_watch(int lifeline) const {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, nullptr);
  // It must outlive a `pkill sanrun`, and the guardian of a sanrun that runs this one as a test.
  ::prctl(PR_SET_NAME, "test-guardian");
  set_mark(RLIM_INFINITY);
  // It keeps stdout and stderr, so whoever reads those to their end has waited for the clean-up.
  ::dup2(lifeline, STDIN_FILENO);
  ::closefrom(STDERR_FILENO + 1);
  char nothing = 0;
  TEMP_FAILURE_RETRY(::read(STDIN_FILENO, &nothing, 1));

  kill_marked(mark_);
  for (const std::filesystem::path& parent : std::set{scratch_prefix_.parent_path(), folder_for_links()}) {
    for (const std::filesystem::path& folder :
         paths_matching(parent, scratch_prefix_.filename().string() + "*")) {
      // A process that is being killed can still finish making a file.
      constexpr int most_tries = 10;
      for (int tries = 0; tries < most_tries && !remove_folder(folder);) ++tries;
    }
  }
  ::_exit(0);
}

}  // namespace sanrun
