// Stands in for the file to which a framework logs its tests. It is flushed on the tests' own thread at each
// start and end, and the runner has said which texts mark those.
#pragma once

#include <cstdio>
#include <string_view>

namespace sanrun::probe {

void on_file_opened(const char* path, FILE* stream);

// True if the bytes were meant for the log. They are then not to be written.
bool capture_if_logged(int fd, std::string_view bytes);
bool captures_a_log();
bool is_log_stream(const FILE* stream);

}  // namespace sanrun::probe
