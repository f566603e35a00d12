// Finds what the process exports, and what the runner has read in the executable's symbol table.
#pragma once

#include <string_view>

namespace sanrun::probe {

// Null where the process has none.
void* address_of(std::string_view name);

template <typename Symbol>
void find_symbol(Symbol*& symbol, std::string_view name) {
  symbol = reinterpret_cast<Symbol*>(address_of(name));
}

// A failed look-up leaves a message on the heap.
void free_look_up_errors();

}  // namespace sanrun::probe
