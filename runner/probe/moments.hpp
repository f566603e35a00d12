// For a program whose cases end in a printed line. Only the runner knows which lines those are, so each line
// opens a phase.
#pragma once

#include "probe/protocol.hpp"

namespace sanrun::probe {

void on_moment(Moment moment);
bool cases_are_running();

}  // namespace sanrun::probe
