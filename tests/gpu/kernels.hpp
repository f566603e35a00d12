// Kernel launches for the GPU tests. None waits for the device.
#pragma once

// values[i] = i * step, for each i below count.
void launch_ramp(int* values, int count, int step);
// *total += each of the values.
void launch_sum(const int* values, int count, int* total);
// Spins for some milliseconds, which outlasts a small test, and then writes to an unmapped address.
void launch_wild_write();
