// A test's child processes. Their reports go to files named after the phase that started them, but for a
// death test's child, whose stderr GoogleTest matches against a pattern.
//
// A death test is known by what GoogleTest does first: it makes a pipe, then captures stderr.
#pragma once

#include <string_view>

namespace sanrun::probe {

void follow_forks();

void on_pattern_compiled(std::string_view pattern);
void on_pipe();
void on_temporary_file(std::string_view path);
void on_file_removal(const char* path);
void forget_death_test_signs();

// A death test in the "threadsafe" style runs the binary again, which it does without the probe.
void prepare_exec(char** arguments);

void tag_leaks_of_forked_child();

}  // namespace sanrun::probe
