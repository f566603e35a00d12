// The tags of the objects that the tests' own thread has made lately. Most are released soon, and on that
// thread, so they never cost a lock. It lives in mapped memory, so that its addresses keep nothing reachable.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "probe/address_table.hpp"

namespace sanrun::probe {

// Only the tests' thread fills a slot. Any thread may empty the one of an object that it releases.
class RecentObjects {
 public:
  static constexpr std::size_t capacity = std::size_t{1} << 13U;

  // False if there is no room.
  bool put(std::uintptr_t address, std::uint32_t phase) {
    Slot* const slot = find(address, 0);
    if (slot == nullptr) return false;
    slot->phase = phase;
    slot->address.store(address, std::memory_order_relaxed);
    return true;
  }

  // 0 for an address that is not there.
  std::uint32_t get(std::uintptr_t address) {
    const Slot* const slot = find(address, address);
    return slot != nullptr ? slot->phase : 0;
  }

  // These two give false if it was not there.
  bool remove_on_tests_thread(std::uintptr_t address) {
    Slot* const slot = find(address, address);
    if (slot != nullptr) slot->address.store(0, std::memory_order_relaxed);
    return slot != nullptr;
  }
  bool remove(std::uintptr_t address) {
    Slot* const slot = find(address, address);
    return slot != nullptr && slot->address.compare_exchange_strong(address, 0);
  }

  template <typename Visit>
  void for_each(Visit visit) {
    for (const Slot& slot : slots_) {
      if (const std::uintptr_t address = slot.address.load(std::memory_order_relaxed))
        visit(address, slot.phase);
    }
  }

 private:
  struct Slot {
    std::atomic<std::uintptr_t> address;
    std::uint32_t phase;
  };
  static constexpr std::size_t slots_in_cache_line = 4;

  // Among the slots that `address` may take.
  Slot* find(std::uintptr_t address, std::uintptr_t content) {
    for (std::size_t turn = 0; turn < slots_in_cache_line; ++turn) {
      Slot& slot = slots_[(hash_of_address(address) % capacity) ^ turn];
      if (slot.address.load(std::memory_order_relaxed) == content) return &slot;
    }
    return nullptr;
  }

  std::array<Slot, capacity> slots_;
};

}  // namespace sanrun::probe
