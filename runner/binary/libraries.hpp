// Which libraries the loader would give a program, worked out without running it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sanrun {

struct NeededLibrary {
  std::string name;            // as in DT_NEEDED
  std::filesystem::path path;  // empty if the loader would not find it
};

// In the loader's order: breadth first, each name once. `library_path` is LD_LIBRARY_PATH.
std::vector<NeededLibrary> needed_libraries(const std::filesystem::path& program,
                                            const std::vector<std::filesystem::path>& library_path);

// The folders in the program's own RUNPATH.
std::vector<std::filesystem::path> runpath_of(const std::filesystem::path& program);

}  // namespace sanrun
