#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "binary/libraries.hpp"
#include "binary/sanitizer_marks.hpp"
#include "host/loader_variables.hpp"
#include "host/rocm_tree.hpp"
#include "host/runtime_search.hpp"
#include "host/test_environment.hpp"
#include "model/advice.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

void add_rocm_libraries(LoaderVariables& loader, const fs::path& tree, const BinaryInfo& binary) {
  // The libraries in lib/asan need Clang's shared runtime, and a process can hold only one.
  const bool shares_clangs_asan = binary.main_tool() == Tool::asan && !binary.has_gcc_runtime &&
                                  binary.linkage != RuntimeLinkage::linked_in;
  const std::vector<fs::path> folders = library_folders_in_rocm(tree, shares_clangs_asan);
  if (folders.empty()) return;
  // LD_LIBRARY_PATH beats RUNPATH, and an installed library must not replace the one that is being tested.
  for (const fs::path& own : runpath_of(binary.path)) {
    if (is_folder(own) && real_path(own) != real_path(tree / "lib")) loader.add_folder(own);
  }
  for (const fs::path& folder : folders) loader.add_folder(folder);
}

void refuse_second_runtime(const BinaryInfo& binary) {
  if (binary.linkage != RuntimeLinkage::linked_in || binary.main_tool() != Tool::asan) return;
  std::vector<fs::path> needed = binary.libraries;
  needed.insert(needed.end(), binary.missing_libraries.begin(), binary.missing_libraries.end());
  for (const fs::path& library : needed) {
    if (tool_of_runtime(library) != Tool::asan) continue;
    throw CannotStart(
        fmt::format(
            "{} has ASan's runtime linked in, and one of its libraries needs {}: the two are incompatible",
            binary.path.string(), library.filename().string()),
        "build both with one compiler, and link the program with -shared-libsan");
  }
}

fs::path required_runtime(const std::string& pattern, const TestEnvironment& environment) {
  const std::optional<fs::path> rocm = environment.rocm_path();
  if (const auto runtime = search_runtime(pattern, environment.binary, environment.variables, rocm))
    return *runtime;
  throw CannotStart(fmt::format("{} needs the sanitizer runtime {}, which is not {}on this system",
                                environment.binary.path.string(), pattern,
                                rocm ? fmt::format("in {} nor ", rocm->string()) : ""),
                    fmt::format("install {}, name the ROCm tree that built it with --rocm DIR, or add the "
                                "runtime's folder to LD_LIBRARY_PATH",
                                is_llvm_runtime(pattern) ? "Clang's runtimes (libclang-rt-dev)"
                                                         : "it from the GCC that built the binary"));
}

void find_libraries(TestEnvironment& environment, LoaderVariables& loader, const fs::path& path) {
  BinaryInfo& binary = environment.binary;
  std::size_t folders_searched = loader.folders().size();
  binary = read_binary(path, loader.folders());
  const auto read_again_if_folders_grew = [&] {
    if (std::exchange(folders_searched, loader.folders().size()) == loader.folders().size()) return;
    binary = read_binary(path, loader.folders());
  };
  if (!environment.rocm) {
    environment.rocm = inferred_rocm_tree(binary, environment.variables, environment.warnings);
  }
  if (environment.rocm) add_rocm_libraries(loader, environment.rocm->path, binary);
  read_again_if_folders_grew();
  refuse_second_runtime(binary);
  for (const std::string& name : binary.missing_libraries) {
    if (!tool_of_runtime(name)) continue;
    loader.add_folder(required_runtime(name, environment).parent_path());
  }
  read_again_if_folders_grew();

  // A library that Clang instrumented names no runtime at all.
  const std::optional<Tool> tool = binary.main_tool();
  if (tool && binary.linkage == RuntimeLinkage::must_preload && binary.shared_runtime.empty()) {
    const std::string pattern =
        fmt::format("libclang_rt.{}*.so", tool == Tool::ubsan ? "ubsan_standalone" : name_of(*tool));
    binary.shared_runtime = required_runtime(pattern, environment);
  }
}

// A program such as Python shows no sanitizer until it opens a library, so the user's word counts.
void adopt_preloaded_runtime(TestEnvironment& environment, const fs::path& runtime, Tool tool) {
  BinaryInfo& binary = environment.binary;
  const bool is_own = binary.shared_runtime.filename() == runtime.filename();
  if (binary.linkage != RuntimeLinkage::none && !is_own) {
    environment.warnings.push_back(
        {.text = fmt::format("{} has its own sanitizer runtime, so {} is left out of LD_PRELOAD",
                             binary.path.filename().string(), runtime.string()),
         .is_about_build = true});
    return;
  }
  if (!is_own || runtime.is_absolute()) binary.shared_runtime = runtime;
  binary.linkage = RuntimeLinkage::must_preload;
  binary.has_gcc_runtime = !is_llvm_runtime(runtime);
  binary.add_sanitizer(tool);
}

void sort_out_user_preloads(TestEnvironment& environment, LoaderVariables& loader) {
  std::vector<std::string> kept;
  for (const fs::path& library : preloaded_libraries(environment.variables)) {
    // The loader would only print a line and go on without it.
    if (library.is_absolute() && !contains(library.native(), "$") && !is_file(library)) {
      throw CannotStart(fmt::format("LD_PRELOAD names {}, which does not exist", library.string()),
                        "mend or unset it (its paths cannot hold spaces)");
    }
    if (const auto tool = tool_of_runtime(library)) {
      adopt_preloaded_runtime(environment, library, *tool);
    } else {
      kept.push_back(loader.preload_entry(library));
    }
  }
  environment.user_preload = join(kept, ":");
}

void store_loader_variables(TestEnvironment& environment, const LoaderVariables& loader,
                            std::vector<std::string> preloads) {
  std::erase(preloads, "");
  if (!preloads.empty() || value_of(environment.variables, "LD_PRELOAD")) {
    environment.set("LD_PRELOAD", join(preloads, ":"));
  }
  if (!loader.folders().empty()) environment.set("LD_LIBRARY_PATH", loader.library_path());
}

}  // namespace

void arrange_loading(TestEnvironment& environment, const fs::path& binary) {
  LoaderVariables loader(environment.variables);
  find_libraries(environment, loader, binary);
  sort_out_user_preloads(environment, loader);
  // Children inherit LD_PRELOAD and report leaks of their own, so the runtime goes there only if it must.
  const RuntimeLinkage linkage = environment.binary.linkage;
  const bool would_come_second = linkage == RuntimeLinkage::shared && !environment.user_preload.empty() &&
                                 environment.binary.main_tool() != Tool::ubsan;
  if (linkage == RuntimeLinkage::must_preload || would_come_second) {
    environment.preloaded_runtime = loader.preload_entry(environment.binary.shared_runtime);
  }
  store_loader_variables(environment, loader, {environment.preloaded_runtime, environment.user_preload});
}

void add_preloads(TestEnvironment& environment, const std::vector<fs::path>& libraries) {
  LoaderVariables loader(environment.variables);
  std::vector<std::string> preloads{loader.preload_entry(environment.binary.shared_runtime)};
  for (const fs::path& library : libraries) preloads.push_back(loader.preload_entry(absolute_path(library)));
  preloads.push_back(environment.user_preload);
  store_loader_variables(environment, loader, preloads);
}

Environment with_preload(const TestEnvironment& environment, const Environment& variables,
                         std::string_view library) {
  TestEnvironment loading{.binary = environment.binary,
                          .variables = variables,
                          .user_preload = value_of(variables, "LD_PRELOAD").value_or("")};
  add_preloads(loading, {installation_root() / "lib/sanrun" / library});
  return std::move(loading.variables);
}

}  // namespace sanrun
