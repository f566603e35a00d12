// The beginning and the end of what sanrun tells a person, on stdout and stderr.
#pragma once

namespace sanrun {

// Sends the log to stderr.
void start_messages();
// Waits for a slow reader, less long after a signal, and warns of what was lost.
void finish_messages(int exit_code);

}  // namespace sanrun
