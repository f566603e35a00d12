#include "os/self.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "text/strings.hpp"

namespace sanrun {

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

}  // namespace sanrun
