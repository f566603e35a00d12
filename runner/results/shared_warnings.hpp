// One cause gives one warning, however many binaries or entries share it.
#pragma once

#include "journal/results.hpp"

namespace sanrun {

// Of the warnings that begin with a binary's name and then say the same, the first stays and names the
// others.
void join_shared_warnings(Results& results);

}  // namespace sanrun
