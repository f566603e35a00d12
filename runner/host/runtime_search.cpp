#include "host/runtime_search.hpp"

#include <algorithm>

#include "binary/elf_file.hpp"
#include "binary/sanitizer_marks.hpp"
#include "host/loader_variables.hpp"
#include "host/rocm_tree.hpp"
#include "os/paths.hpp"
#include "text/name_filter.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

void append_paths(Paths& paths, const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); }

Paths system_toolchains(const Environment& variables) {
  Paths prefixes;
  for (const std::string_view compiler : {"amdclang++", "clang++", "g++"}) {
    if (const auto path = find_program(compiler, variables)) {
      prefixes.push_back(real_path(*path).parent_path().parent_path());
    }
  }
  const Paths versioned = paths_matching("/usr", "lib*/llvm*");
  prefixes.insert(prefixes.end(), versioned.rbegin(), versioned.rend());
  append_paths(prefixes, {"/usr", "/usr/local"});
  append_paths(prefixes, llvm_folders_in_rocm("/opt/rocm"));
  return prefixes;
}

// Clang's two layouts are lib/linux/libclang_rt.asan-x86_64.so and lib/TRIPLE/libclang_rt.asan.so.
Paths runtimes_below(const Paths& prefixes, const std::string& pattern, int clang_version) {
  // Every version has the same file name, but the interface changes.
  Paths own_version;
  Paths others;
  for (const fs::path& prefix : prefixes) {
    for (const std::string_view folder : {"lib*/clang/*/lib/*/", "lib64/", "lib/"}) {
      for (auto found = paths_matching(prefix, std::string(folder) + pattern); !found.empty();
           found.pop_back()) {
        const std::string version = found.back().parent_path().parent_path().parent_path().filename();
        const bool is_own = version.substr(0, version.find('.')) == std::to_string(clang_version);
        (is_own ? own_version : others).push_back(found.back());
      }
    }
  }
  append_paths(own_version, others);
  return own_version;
}

Paths runtimes_named_by_user(const std::string& pattern, const Environment& variables) {
  Paths runtimes = preloaded_libraries(variables);
  if (const auto path = value_of(variables, "ASAN_RUNTIME_PATH")) runtimes.push_back(absolute_path(*path));
  for (const fs::path& folder : folders_in(variables, "LD_LIBRARY_PATH")) {
    append_paths(runtimes, paths_matching(folder, pattern));
  }
  std::erase_if(runtimes, [&](const fs::path& path) {
    return !path.is_absolute() || !glob_matches(pattern, path.filename().native());
  });
  return runtimes;
}

}  // namespace

std::optional<fs::path> search_runtime(const std::string& pattern, const BinaryInfo& binary,
                                       const Environment& variables, const std::optional<fs::path>& rocm) {
  Paths candidates = runtimes_named_by_user(pattern, variables);
  if (rocm) {
    append_paths(candidates, runtimes_below(llvm_folders_in_rocm(*rocm), pattern, binary.clang_version));
  }
  append_paths(candidates, runtimes_below(system_toolchains(variables), pattern, binary.clang_version));

  const std::optional<ElfFile> program = ElfFile::open(binary.path);
  for (const fs::path& candidate : candidates) {
    const std::optional<ElfFile> runtime = ElfFile::open(candidate);
    if (program && runtime && runtime->architecture() == program->architecture()) return candidate;
  }
  return std::nullopt;
}

}  // namespace sanrun
