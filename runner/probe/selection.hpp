// Selects any number of tests with a short command line.
//
// Linux caps an argument at 128 KiB, some binaries overwrite a filter that came another way, and
// GoogleTest copies its filter twice a test. So the command line carries a short stand-in, and the probe
// points GoogleTest's flag at the real filter only for the moment in which the tests are selected.
#pragma once

namespace sanrun::probe {

void put_filter_in_place();
void shorten_filter();

}  // namespace sanrun::probe
