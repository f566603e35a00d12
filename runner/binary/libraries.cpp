#include "binary/libraries.hpp"

#include <deque>
#include <set>

#include "binary/remembered.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

Folders chained(std::initializer_list<Folders> lists) {
  Folders all;
  for (const Folders& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Folders configured_library_folders() {
  Folders folders;
  std::deque<fs::path> files = {"/etc/ld.so.conf"};
  for (std::set<fs::path> seen; !files.empty(); files.pop_front()) {
    const fs::path& file = files.front();
    if (!is_file(file) || !seen.insert(real_path(file)).second) continue;
    const std::string text = read_file(file, 65536);
    for (std::string_view line : split(text, '\n')) {
      line = trim(take_until(line, '#'));
      if (line.starts_with('/')) folders.emplace_back(line);
      if (!consume(line, "include")) continue;
      for (const fs::path& included : paths_matching(file.parent_path(), trim(line)))
        files.push_back(included);
    }
  }
  return chained({folders, {"/lib64", "/usr/lib64", "/lib", "/usr/lib"}});
}

fs::path with_origin(std::string_view entry, const fs::path& origin) {
  if (consume(entry, "$ORIGIN") || consume(entry, "${ORIGIN}")) {
    return absolute_path(origin.string().append(entry));
  }
  return absolute_path(entry);
}

Folders folders_with_origin(std::string_view list, const fs::path& origin) {
  Folders folders;
  for (const std::string_view entry : split(list, ':')) folders.push_back(with_origin(entry, origin));
  return folders;
}

struct Linking {
  std::pair<int, int> architecture;
  DynamicSection dynamic;
};

Linking linking_of(const ElfFile& file) { return {file.architecture(), file.dynamic_section()}; }

struct LoadedObject {
  DynamicSection dynamic;
  fs::path origin;
  Folders inherited_rpath;  // RPATH also serves the libraries' libraries; RUNPATH does not
};

}  // namespace

std::vector<NeededLibrary> needed_libraries(const fs::path& program, const Folders& library_path) {
  const Linking* const own = remembered_from<linking_of>(program);
  if (own == nullptr) return {};
  static const Folders system = configured_library_folders();
  const fs::path program_folder = real_path(program).parent_path();
  Folders from_environment;
  for (const fs::path& entry : library_path) {
    from_environment.push_back(with_origin(entry.native(), program_folder));
  }

  std::vector<NeededLibrary> libraries;
  std::set<std::string> seen;
  std::deque<LoadedObject> queue = {{own->dynamic, program_folder, {}}};
  for (; !queue.empty(); queue.pop_front()) {
    const auto& [dynamic, origin, inherited_rpath] = queue.front();
    const bool has_runpath = !dynamic.runpath.empty();
    const Folders rpath =
        chained({folders_with_origin(has_runpath ? "" : dynamic.rpath, origin), inherited_rpath});
    const Folders folders = chained({has_runpath ? Folders{} : rpath, from_environment,
                                     folders_with_origin(dynamic.runpath, origin), system});
    for (const std::string& name : dynamic.needed) {
      if (!seen.insert(name).second) continue;
      libraries.push_back({name, {}});
      for (const fs::path& folder : folders) {
        const fs::path path = contains(name, "/") ? with_origin(name, origin) : folder / name;
        const Linking* const library = is_file(path) ? remembered_from<linking_of>(path) : nullptr;
        if (library == nullptr || library->architecture != own->architecture) continue;
        libraries.back().path = path;
        queue.push_back({library->dynamic, path.parent_path(), rpath});
        break;
      }
    }
  }
  return libraries;
}

Folders runpath_of(const fs::path& program) {
  const Linking* const own = remembered_from<linking_of>(program);
  if (own == nullptr) return {};
  return folders_with_origin(own->dynamic.runpath, real_path(program).parent_path());
}

}  // namespace sanrun
