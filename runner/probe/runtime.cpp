#include "probe/runtime.hpp"

#include <dlfcn.h>

#include <atomic>

#include "probe/channel.hpp"
#include "probe/gcc_ubsan.hpp"
#include "probe/leaked_objects.hpp"
#include "probe/report_file.hpp"
#include "probe/settings.hpp"
#include "probe/symbols.hpp"

namespace sanrun::probe {
namespace {

Runtime functions;
ReportFile main_reports;
// GCC's libubsan has its own copy of the reporting code, which no option reaches beside libasan.
ReportFile ubsan_reports;
std::atomic<std::uint64_t> files_named{0};
std::atomic<bool> has_report_printed_once{false};
std::atomic<bool> has_let_go{false};

void find_separate_ubsan(void* library, ReportFile::SetPath* main_set_path, void (*on_death)()) {
  auto* const set_path =
      reinterpret_cast<ReportFile::SetPath*>(dlsym(library, "__sanitizer_set_report_path"));
  if (set_path == nullptr || set_path == main_set_path) return;
  ubsan_reports.start(
      "ubsan", set_path,
      reinterpret_cast<ReportFile::SetDescriptor*>(dlsym(library, "__sanitizer_set_report_fd")));
  if (void* set_callback = dlsym(library, "__sanitizer_set_death_callback")) {
    reinterpret_cast<void (*)(void (*)())>(set_callback)(on_death);
  }
}

bool is_printed_once(std::string_view name) {
  const std::string_view text = map_file(path_in_folder(name).c_str());
  // With no descriptor free it cannot be read, and may be.
  const bool once =
      text.empty() || holds(text, ": runtime error: ") || holds(text, "WARNING: ThreadSanitizer: ");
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

  void* const gcc_ubsan = dlopen("libubsan.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (gcc_ubsan != nullptr) start_gcc_ubsan(gcc_ubsan);
  ReportFile::SetPath* set_path = nullptr;
  ReportFile::SetDescriptor* set_descriptor = nullptr;
  find_symbol(set_path, symbol_name::set_report_path);
  find_symbol(set_descriptor, symbol_name::set_report_fd);
  main_reports.start(own_report_name, set_path, set_descriptor);

  void (*set_death_callback)(void (*)()) = nullptr;
  find_symbol(set_death_callback, symbol_name::set_death_callback);
  if (set_death_callback != nullptr) set_death_callback(on_death);
  if (gcc_ubsan != nullptr) find_separate_ubsan(gcc_ubsan, set_path, on_death);
}

bool is_in_shared_runtime(const void* address) {
  Dl_info asked{};
  Dl_info own{};
  return dladdr(address, &asked) != 0 && dladdr(reinterpret_cast<void*>(functions.check_leaks), &own) != 0 &&
         asked.dli_fbase == own.dli_fbase && holds(own.dli_fname, "san") && holds(own.dli_fname, ".so");
}

void send_reports_to(const char* path) {
  main_reports.redirect(path);
  ubsan_reports.redirect((Text() << path << (std::string_view(path) == "stderr" ? "" : ".ubsan")).c_str());
}

void reclaim_reports() {
  ubsan_reports.reclaim();
  main_reports.reclaim();
}

Text set_reports_aside() { return main_reports.set_aside(); }

bool hand_over_reports(Kind kind) {
  for (ReportFile* file : {&ubsan_reports, &main_reports}) {
    const Text name = file->set_aside();
    if (name.view().empty()) continue;
    if (is_printed_once(name.view())) has_report_printed_once = true;
    // There the runtime makes the leak check, and ends the process with its report.
    if (is_set(setting::one_test)) describe_leaked_objects(path_in_folder(name.view()).c_str());
    send(kind, name.view());
  }
  if (has_let_go.exchange(false)) reclaim_reports();
  return has_report_printed_once.exchange(false);
}

bool reports_use_descriptor_in(unsigned first, unsigned last) {
  return main_reports.uses_descriptor_in(first, last) || ubsan_reports.uses_descriptor_in(first, last);
}

void let_go_of_report_files() {
  // The test's end has yet to learn of it.
  has_report_printed_once = hand_over_reports(Kind::report);
  ubsan_reports.let_go();
  main_reports.let_go();
  has_let_go = true;
}

Text new_file_name() {
  Text name;
  // A wrapper may have started several processes with this folder.
  name << "part-" << static_cast<std::uint64_t>(process_id()) << "-" << ++files_named;
  return name;
}

}  // namespace sanrun::probe
