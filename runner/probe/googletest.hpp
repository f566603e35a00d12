// What the probe asks of GoogleTest's own functions and flags, where the binary's symbols show them.
// Without those symbols each of these does nothing, and the runner takes a slower way.
#pragma once

#include <string_view>

namespace sanrun::probe {

void find_googletest();

// Null if it is not known.
void* filter_flag_address();

bool can_tell_skips();
// At the end of a test that has not passed.
void tell_whether_skipped();

// A large listing's file takes several times as long as its printed form, which then has to do.
void leave_out_large_listing_file();

// GoogleTest's own sharding, for as long as it selects. Version 1.18 reads flags, and older ones variables.
void begin_sharding();
// Null for any other variable.
char* sharding_variable(std::string_view name);
void end_sharding();

bool can_narrow_selection();
// After a test: selects again if the runner has given the later tests to another process.
void narrow_selection_if_asked();

}  // namespace sanrun::probe
