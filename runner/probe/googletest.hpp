// What the probe asks of GoogleTest's own functions and flags, where the binary's symbols show them.
// Without those symbols each of these does nothing, and the runner takes a slower way.
#pragma once

namespace sanrun::probe {

void find_googletest();

bool can_tell_skips();
// At the end of a test that has not passed.
void tell_whether_skipped();

// A large listing's file takes several times as long as its printed form, which then has to do.
void leave_out_large_listing_file();

bool can_narrow_selection();
// After a test: selects again if the runner has given the later tests to another process.
void narrow_selection_if_asked();

}  // namespace sanrun::probe
