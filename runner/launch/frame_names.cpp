#include "launch/frame_names.hpp"

#include <boost/core/demangle.hpp>

#include "binary/elf_file.hpp"

namespace sanrun {

void FrameNames::operator()(Frame& frame) {
  const auto [entry, is_new] = functions_.try_emplace(frame.module);
  auto& functions = entry->second;
  // With only its exported functions, the nearest one before a frame would often be the wrong one.
  if (const auto file = is_new ? ElfFile::open(frame.module) : std::nullopt) {
    file->for_each_symbol(SymbolTable::full, [&](const ElfSymbol& symbol) {
      if (symbol.is_defined && symbol.is_function) functions.emplace(symbol.address, symbol.name);
    });
  }
  const auto next = functions.lower_bound(frame.offset);
  if (next != functions.begin()) frame.function = boost::core::demangle(std::prev(next)->second.c_str());
}

}  // namespace sanrun
