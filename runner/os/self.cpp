#include "os/self.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "os/guardian.hpp"
#include "os/system_error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::vector<char*> null_terminated_list(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

const rlimit& users_open_files_limit() {
  static const rlimit limit = [] {
    rlimit found{};
    ::getrlimit(RLIMIT_NOFILE, &found);
    return found;
  }();
  return limit;
}

}  // namespace

Environment inherited_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const std::string_view name = take_until(value, '=');
    environment.emplace(name, value);
  }
  return environment;
}

std::string own_command() {
  const std::string_view name = program_invocation_name;
  return contains(name, "/") ? std::filesystem::read_symlink("/proc/self/exe").string() : std::string(name);
}

std::vector<std::string> own_arguments() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

std::filesystem::path installation_root() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

void replace_process(const std::filesystem::path& program, std::vector<std::string> words,
                     const Environment& environment) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : environment) assignments.emplace_back(name).append("=").append(value);
  Guardian::dismiss();
  restore_open_files_limit();
  ::execvpe(program.c_str(), null_terminated_list(words).data(), null_terminated_list(assignments).data());
  throw_errno("cannot run " + program.string());
}

std::uint64_t address_space_limit() {
  rlimit all{RLIM_INFINITY, RLIM_INFINITY};
  rlimit data = all;
  ::getrlimit(RLIMIT_AS, &all);
  ::getrlimit(RLIMIT_DATA, &data);
  return std::min(all.rlim_cur, data.rlim_cur);
}

void raise_open_files_limit() {
  const rlimit raised{users_open_files_limit().rlim_max, users_open_files_limit().rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &raised);
}

void restore_open_files_limit() { ::setrlimit(RLIMIT_NOFILE, &users_open_files_limit()); }

}  // namespace sanrun
