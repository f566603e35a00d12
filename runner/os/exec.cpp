#include "os/exec.hpp"

#include <unistd.h>

#include <algorithm>

#include "os/guardian.hpp"
#include "os/limits.hpp"
#include "os/system_error.hpp"

namespace sanrun {
namespace {

std::vector<char*> null_terminated_list(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

void replace_process(const std::filesystem::path& program, std::vector<std::string> words,
                     const Environment& environment) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : environment) assignments.emplace_back(name).append("=").append(value);
  Guardian::dismiss();
  restore_open_files_limit();
  ::execvpe(program.c_str(), null_terminated_list(words).data(), null_terminated_list(assignments).data());
  throw_errno("cannot run " + program.string());
}

}  // namespace sanrun
