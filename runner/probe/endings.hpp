// The ways in which a process ends. Each hands over the reports and makes a last leak check, so that the
// tests before a crash need not run again.
#pragma once

#include <csignal>

#include "probe/protocol.hpp"

namespace sanrun::probe {

void watch_endings();

// The handler that a test would see without the probe.
sighandler_t visible_handler(sighandler_t installed);

// True if this is the handler that Catch2 and doctest put around each test, which is then not to be
// installed.
bool turns_away_handler(int signal, const struct sigaction& action);

// The program asks to end with this code. An exit handler may yet ask for another.
void tell_exit_code(int code);
// main has returned or exit() is called, and no exit handler has run yet.
void on_orderly_exit(int code, Moment moment);
void on_sanitizer_death();
// exit() has come to the place of the runtime's own leak check.
void on_runtime_finalised();
// _exit(), for which LeakSanitizer makes no check.
void on_immediate_exit();

}  // namespace sanrun::probe
