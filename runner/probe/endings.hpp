// The ways in which a process ends. Each hands over the reports and makes a last leak check, so that the
// tests before a crash need not run again.
#pragma once

namespace sanrun::probe {

void watch_endings();

void on_sanitizer_death();
// exit() has run the destructors, or quick_exit() its handlers.
void on_exit_handlers_done();
// _exit(), for which LeakSanitizer makes no check.
void on_immediate_exit();

}  // namespace sanrun::probe
