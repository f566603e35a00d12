// Functions that hand what they allocate to their caller, who is then the one to lose it. Only the name
// tells, since an id must not depend on whether the sources are at hand.
#pragma once

#include "findings/frames.hpp"

namespace sanrun {

// xmalloc, tree_alloc, Arena::AllocateAligned, my_strdup.
bool is_allocation_wrapper(const FunctionName& function);

// ggml_init, cJSON_CreateObject, node_new. These may also lose memory of their own.
bool is_named_like_a_constructor(const FunctionName& function);

}  // namespace sanrun
