#include "host/rocm_tree.hpp"

#include <algorithm>

#include "os/paths.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

bool bears_rocm_marks(const fs::path& folder) {
  return is_file(folder / ".info/version") || is_folder(folder / "lib/rocm_sysdeps") ||
         is_folder(folder / ".kpack");
}

void add_newest_first(std::vector<fs::path>& trees, const fs::path& folder, std::string_view pattern) {
  const std::vector<fs::path> found = paths_matching(folder, pattern);
  trees.insert(trees.end(), found.rbegin(), found.rend());
}

std::vector<fs::path> core_trees_in(const fs::path& folder) {
  std::vector<fs::path> trees = {folder, folder / "core"};
  add_newest_first(trees, folder, "core-[0-9]*");
  std::erase_if(trees, [](const fs::path& tree) { return !is_folder(tree / "lib"); });
  return trees;
}

}  // namespace

std::vector<fs::path> llvm_folders_in_rocm(const fs::path& tree) {
  return {tree / "lib/llvm", tree / "llvm"};
}

std::vector<fs::path> library_folders_in_rocm(const fs::path& tree, bool with_asan) {
  std::vector<fs::path> folders = {tree / "lib", tree / "lib/rocm_sysdeps/lib"};
  if (with_asan) folders.insert(folders.begin(), tree / "lib/asan");
  std::erase_if(folders, [](const fs::path& folder) { return !is_folder(folder); });
  return folders;
}

bool rocm_tree_supplies(const fs::path& tree, const std::string& library) {
  const auto has_library = [&](const fs::path& folder) { return is_file(folder / library); };
  const auto has_runtime = [&](const fs::path& llvm) {
    return std::ranges::any_of(paths_matching(llvm, "lib*/clang/*/lib/*"), has_library);
  };
  return std::ranges::any_of(library_folders_in_rocm(tree, true), has_library) ||
         std::ranges::any_of(llvm_folders_in_rocm(tree), has_runtime);
}

fs::path rocm_tree_in(const fs::path& folder) {
  const std::vector<fs::path> trees = core_trees_in(folder);
  return trees.empty() ? folder : trees.front();
}

std::optional<fs::path> rocm_tree_around(const fs::path& file) {
  for (fs::path folder = real_path(file).parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (bears_rocm_marks(folder)) return folder;
  }
  return std::nullopt;
}

std::vector<fs::path> installed_rocm_trees(const fs::path& opt) {
  std::vector<fs::path> trees = core_trees_in(opt / "rocm");
  add_newest_first(trees, opt, "rocm-[0-9]*");
  std::erase_if(trees, [](const fs::path& tree) { return !is_folder(tree / "lib"); });
  return trees;
}

}  // namespace sanrun
