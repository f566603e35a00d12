// The functions of the sanitizer runtime that the probe calls, and the files to which the runtime reports.
#pragma once

#include <cstddef>
#include <string_view>

#include "probe/plain.hpp"
#include "probe/protocol.hpp"

namespace sanrun::probe {

// Each is null where the process has none.
struct Runtime {
  int (*check_leaks)() = nullptr;
  void (*check_leaks_and_die)() = nullptr;
  int (*leak_check_is_off)() = nullptr;
  int (*install_hooks)(void (*)(const volatile void*, std::size_t), void (*)(const volatile void*)) = nullptr;
  void (*note_no_return)() = nullptr;
  void* (*open_fake_frame)(std::size_t size) = nullptr;
  void (*close_fake_frame)(void* frame, std::size_t size) = nullptr;
  void (*print_stack)() = nullptr;
  void (*symbolize)(void* address, const char* format, char* out, std::size_t size) = nullptr;
};

const Runtime& runtime();
void find_runtime(void (*on_death)());
bool is_in_shared_runtime(const void* address);

void send_reports_to(const char* path);

// The program may have sent them somewhere else.
void reclaim_reports();

// Gives the reports written so far a name of their own, so that the next ones start a new file.
// The name is empty if there are none.
Text set_reports_aside();
// Does that and tells the runner. True if one is of a kind that its tool prints only once a process.
bool hand_over_reports(Kind kind);

bool reports_use_descriptor_in(unsigned first, unsigned last);
// For the rest of this phase, the runtime opens its file when it needs it.
void let_go_of_report_files();

Text new_file_name();

}  // namespace sanrun::probe
