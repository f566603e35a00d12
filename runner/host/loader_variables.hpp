// LD_LIBRARY_PATH and LD_PRELOAD, which have no quoting.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/environment.hpp"

namespace sanrun {

// The entries of LD_PRELOAD: absolute paths, or bare names that the loader looks up.
std::vector<std::filesystem::path> preloaded_libraries(const Environment& environment);

class LoaderVariables {
 public:
  explicit LoaderVariables(const Environment& environment);

  const std::vector<std::filesystem::path>& folders() const { return folders_; }
  std::string library_path() const;
  // After those already there. Throws MachineError for a name that the loader would split.
  void add_folder(const std::filesystem::path& folder);
  // How LD_PRELOAD can name `library`. A path with a space becomes a bare name, and its folder is added.
  std::string preload_entry(const std::filesystem::path& library);

 private:
  std::vector<std::filesystem::path> folders_;
};

}  // namespace sanrun
