#include "probe/children.hpp"

#include <fcntl.h>
#include <pthread.h>

#include <atomic>

#include "probe/channel.hpp"
#include "probe/leaked_objects.hpp"
#include "probe/runtime.hpp"
#include "probe/settings.hpp"
#include "probe/tags.hpp"
#include "probe/variables.hpp"

namespace sanrun::probe {
namespace {

constexpr std::string_view captured_stream_name = "captured_stream";  // newer versions put "gtest_" in front

std::atomic<bool> has_fresh_pipe{false};
std::atomic<bool> in_death_test{false};
Text newest_pattern;
Text child_reports;

void on_fork_in_child() {
  unlock_tags_in_child();
  if (in_death_test) {
    send_reports_to("stderr");
    install_death_test_variables();
    return;
  }
  // A grandchild keeps its parent's phase, which is the one that started the family.
  child_reports = path_in_folder(child_report_name);
  write_digits(const_cast<char*>(child_reports.view().end()) - phase_digits, phase_digits, current_phase(),
               10);
  send_reports_to(child_reports.c_str());
}

void keep_death_report(const char* path) {
  const std::string_view text = map_file(path);
  if (holds(text, "Sanitizer") || holds(text, ": runtime error: ")) {
    Text payload = new_file_name();
    const int copy = open_file(path_in_folder(payload.view()).c_str(), O_WRONLY | O_CREAT);
    write_all(copy, text);
    close_file(copy);
    send(Kind::death_test, (payload << " " << newest_pattern.view()).view());
  }
  unmap(text.data(), text.size());
}

}  // namespace

void follow_forks() {
  pthread_atfork(nullptr, [] { has_fresh_pipe = false; }, on_fork_in_child);
}

void on_pattern_compiled(std::string_view pattern) {
  newest_pattern = {};
  newest_pattern << pattern;
}

void on_pipe() { has_fresh_pipe = true; }

void on_temporary_file(std::string_view path) {
  if (has_fresh_pipe.exchange(false) && holds(path, captured_stream_name)) in_death_test = true;
}

void on_file_removal(const char* path) {
  if (!in_death_test || !holds(path, captured_stream_name)) return;
  keep_death_report(path);
  forget_death_test_signs();
  newest_pattern = {};
}

void forget_death_test_signs() {
  has_fresh_pipe = false;
  in_death_test = false;
}

void prepare_exec(char** arguments) {
  if (arguments == nullptr) return;
  char** end = arguments;
  while (*end != nullptr) ++end;
  if (end - arguments < 3 || !std::string_view(end[-1]).starts_with("--gtest_internal_run_death_test"))
    return;
  install_death_test_variables();
  install_reexec_variables();

  // GoogleTest has added its own filter as the last argument but one.
  char** kept = arguments;
  for (char** argument = arguments; argument <= end; ++argument) {
    const std::string_view word = argument < end - 2 ? *argument : "";
    if (word != stream_flag && !word.starts_with("--gtest_filter=")) *kept++ = *argument;
  }
}

void tag_leaks_of_forked_child() {
  if (in_death_test) return;
  Text file;
  file << child_reports.view() << "." << static_cast<std::uint64_t>(process_id());
  describe_leaked_objects(file.c_str());
}

}  // namespace sanrun::probe
