// Messages to the runner, through the pipe that the process was given as its output.
#pragma once

#include <string_view>

#include "probe/protocol.hpp"

namespace sanrun::probe {

bool open_channel();
void send(Kind kind, std::string_view payload = {});
// Puts what the test has printed so far before the next message.
void flush_output();

}  // namespace sanrun::probe
