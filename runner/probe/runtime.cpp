#include "probe/runtime.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstdio>

#include "probe/channel.hpp"
#include "probe/settings.hpp"
#include "probe/symbols.hpp"

namespace sanrun::probe {
namespace {

// GCC's libubsan has its own copy of the reporting code, which no option reaches beside libasan.
struct Reporter {
  void (*set_path)(const char*) = nullptr;
  Text prefix;
  Text file;
};

Runtime functions;
Reporter main_reporter;
Reporter ubsan_reporter;
std::atomic<std::uint64_t> files_named{0};

void name_files(Reporter& reporter, std::string_view name) {
  reporter.prefix = path_in_folder(name);
  reporter.file << reporter.prefix.view() << "." << static_cast<std::uint64_t>(process_id());
}

void find_separate_ubsan(void (*on_death)()) {
  void* library = dlopen("libubsan.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return;
  const auto set_path =
      reinterpret_cast<void (*)(const char*)>(dlsym(library, "__sanitizer_set_report_path"));
  if (set_path == nullptr || set_path == main_reporter.set_path) return;
  ubsan_reporter.set_path = set_path;
  name_files(ubsan_reporter, "ubsan");
  set_path(ubsan_reporter.prefix.c_str());
  if (void* set_callback = dlsym(library, "__sanitizer_set_death_callback")) {
    reinterpret_cast<void (*)(void (*)())>(set_callback)(on_death);
  }
}

Text set_aside(const Reporter& reporter) {
  if (reporter.set_path == nullptr || !exists(reporter.file.c_str())) return {};
  Text name = new_file_name();
  std::rename(reporter.file.c_str(), path_in_folder(name.view()).c_str());
  reporter.set_path(reporter.prefix.c_str());
  return name;
}

bool is_printed_once(std::string_view name) {
  const std::string_view text = map_file(path_in_folder(name).c_str());
  const bool once = holds(text, ": runtime error: ") || holds(text, "WARNING: ThreadSanitizer: ");
  unmap(text.data(), text.size());
  return once;
}

}  // namespace

const Runtime& runtime() { return functions; }

void find_runtime(void (*on_death)()) {
  find_symbol(functions.check_leaks, symbol_name::check_leaks);
  find_symbol(functions.check_leaks_and_die, symbol_name::check_leaks_and_die);
  find_symbol(functions.leak_check_is_off, symbol_name::leak_check_is_off);
  find_symbol(functions.install_hooks, symbol_name::install_hooks);
  find_symbol(functions.note_no_return, symbol_name::note_no_return);
  find_symbol(functions.open_fake_frame, symbol_name::open_fake_frame);
  find_symbol(functions.close_fake_frame, symbol_name::close_fake_frame);
  find_symbol(functions.print_stack, symbol_name::print_stack);
  find_symbol(functions.symbolize, symbol_name::symbolize);
  find_symbol(main_reporter.set_path, symbol_name::set_report_path);
  name_files(main_reporter, own_report_name);

  void (*set_death_callback)(void (*)()) = nullptr;
  find_symbol(set_death_callback, symbol_name::set_death_callback);
  if (set_death_callback != nullptr) set_death_callback(on_death);
  find_separate_ubsan(on_death);
}

bool is_in_shared_runtime(const void* address) {
  Dl_info asked{};
  Dl_info own{};
  return dladdr(address, &asked) != 0 && dladdr(reinterpret_cast<void*>(functions.check_leaks), &own) != 0 &&
         asked.dli_fbase == own.dli_fbase && holds(own.dli_fname, "san") && holds(own.dli_fname, ".so");
}

void send_reports_to(const char* path) {
  if (main_reporter.set_path != nullptr) main_reporter.set_path(path);
  if (ubsan_reporter.set_path == nullptr) return;
  Text own_path;
  own_path << path << (std::string_view(path) == "stderr" ? "" : ".ubsan");
  ubsan_reporter.set_path(own_path.c_str());
}

void reclaim_reports() {
  for (const Reporter* reporter : {&ubsan_reporter, &main_reporter}) {
    if (reporter->set_path != nullptr && !exists(reporter->file.c_str()))
      reporter->set_path(reporter->prefix.c_str());
  }
}

Text set_reports_aside() { return set_aside(main_reporter); }

bool hand_over_reports(Kind kind) {
  bool once = false;
  for (const Reporter* reporter : {&ubsan_reporter, &main_reporter}) {
    const Text name = set_aside(*reporter);
    if (name.view().empty()) continue;
    once = once || is_printed_once(name.view());
    send(kind, name.view());
  }
  return once;
}

Text new_file_name() {
  Text name;
  // A wrapper may have started several processes with this folder.
  name << "part-" << static_cast<std::uint64_t>(process_id()) << "-" << ++files_named;
  return name;
}

}  // namespace sanrun::probe
