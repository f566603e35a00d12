#include "os/own_process.hpp"

#include <cerrno>
#include <csignal>

#include "os/paths.hpp"
#include "os/self.hpp"
#include "os/system_error.hpp"
#include "os/terminal.hpp"

namespace sanrun {

void prepare_own_process() {
  reserve_standard_streams();
  fail_writes_instead_of(SIGXFSZ);
}

bool is_stdout_a_file() { return is_file("/dev/stdout"); }

std::string last_error_text() { return std::generic_category().message(errno); }

void replace_process_with_shell(const std::string& script, const Environment& environment) {
  replace_process("/bin/sh", {"sh", "-c", script}, environment);
}

std::vector<std::string> redirected_command(const std::vector<std::string>& words,
                                            const std::filesystem::path& folder,
                                            const std::filesystem::path& file) {
  std::vector<std::string> all{"/bin/sh", "-c", R"(cd "$1" && shift && exec "$@" >"$0")", file, folder};
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

}  // namespace sanrun
