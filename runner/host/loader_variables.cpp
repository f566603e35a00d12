#include "host/loader_variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/advice.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {

std::vector<std::filesystem::path> preloaded_libraries(const Environment& environment) {
  std::string list = value_of(environment, "LD_PRELOAD").value_or("");
  std::ranges::replace(list, ' ', ':');
  std::vector<std::filesystem::path> libraries;
  for (const std::string_view entry : split(list, ':')) {
    libraries.push_back(contains(entry, "/") && !contains(entry, "$") ? absolute_path(entry) : entry);
  }
  return libraries;
}

LoaderVariables::LoaderVariables(const Environment& environment)
    : folders_(folders_in(environment, "LD_LIBRARY_PATH")) {}

std::string LoaderVariables::library_path() const { return join({folders_.begin(), folders_.end()}, ":"); }

void LoaderVariables::add_folder(const std::filesystem::path& folder) {
  if (folder.native().find_first_of(":;") != std::string::npos) {
    throw CannotStart(
        fmt::format("the loader cannot search {}, whose name holds ':' or ';'", folder.string()),
        "reach it through a symbolic link");
  }
  if (std::ranges::count(folders_, folder) == 0) folders_.push_back(folder);
}

std::string LoaderVariables::preload_entry(const std::filesystem::path& library) {
  if (library.native().find_first_of(" :") == std::string::npos) return library;
  add_folder(library.parent_path());
  return library.filename();
}

}  // namespace sanrun
