// Selects any number of tests with a short command line.
//
// Linux caps an argument at 128 KiB, some binaries overwrite a filter that came another way, and
// GoogleTest copies its filter twice a test. So the command line carries a short stand-in, and the probe
// points GoogleTest's flag at the real filter only for the moment in which the tests are selected.
// A batch that is one of GoogleTest's own shards needs no filter at all.
#pragma once

#include <string_view>

namespace sanrun::probe {

void put_filter_in_place();
// The value that GoogleTest gets for one of its sharding variables; null for any other, and once it has
// selected.
char* shard_setting(std::string_view variable);
void end_selection();

}  // namespace sanrun::probe
