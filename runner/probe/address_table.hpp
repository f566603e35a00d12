// A hash table from addresses to numbers. It runs inside malloc, so it cannot be a library's container,
// and it lives in mapped memory, so that its addresses keep nothing reachable.
#pragma once

#include <cstddef>
#include <cstdint>

#include "probe/plain.hpp"

namespace sanrun::probe {

inline std::size_t hash_of_address(std::uintptr_t address) {
  return (address * 0x9E3779B97F4A7C15ULL) >> 32U;
}

class AddressTable {
 public:
  void put(std::uintptr_t address, std::uint64_t value) {
    if (count_ * 4 >= capacity_ * 3 && !grow()) return;
    Slot& slot = slots_[position_of(address)];
    if (slot.address == 0) ++count_;
    slot = {address, value};
  }

  // 0 for an address that is not there.
  std::uint64_t get(std::uintptr_t address) const {
    return count_ == 0 ? 0 : slots_[position_of(address)].value;
  }

  void remove(std::uintptr_t address) {
    if (count_ == 0) return;
    std::size_t gap = position_of(address);
    if (slots_[gap].address == 0) return;
    --count_;
    // Closes the gap, so that searches need no tombstones.
    for (std::size_t next = wrap(gap + 1); slots_[next].address != 0; next = wrap(next + 1)) {
      if (wrap(next - home_of(slots_[next].address)) >= wrap(next - gap)) {
        slots_[gap] = slots_[next];
        gap = next;
      }
    }
    slots_[gap] = {};
  }

 private:
  struct Slot {
    std::uintptr_t address = 0;
    std::uint64_t value = 0;
  };

  std::size_t wrap(std::size_t position) const { return position & (capacity_ - 1); }
  std::size_t home_of(std::uintptr_t address) const { return wrap(hash_of_address(address)); }

  std::size_t position_of(std::uintptr_t address) const {
    std::size_t position = home_of(address);
    while (slots_[position].address != 0 && slots_[position].address != address)
      position = wrap(position + 1);
    return position;
  }

  bool grow() {
    AddressTable larger;
    larger.capacity_ = capacity_ == 0 ? 256 : capacity_ * 2;
    larger.slots_ = static_cast<Slot*>(map_memory(larger.capacity_ * sizeof(Slot)));
    if (larger.slots_ == nullptr) return false;
    for (std::size_t position = 0; position < capacity_; ++position) {
      const Slot& slot = slots_[position];
      if (slot.address != 0) larger.slots_[larger.position_of(slot.address)] = slot;
    }
    const AddressTable old = *this;
    slots_ = larger.slots_;
    capacity_ = larger.capacity_;
    unmap(old.slots_, old.capacity_ * sizeof(Slot));
    return true;
  }

  Slot* slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t count_ = 0;
};

}  // namespace sanrun::probe
