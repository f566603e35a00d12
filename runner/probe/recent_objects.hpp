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
// The time goes to cache misses, so the table is small and a slot is one word.
class RecentObjects {
 public:
  static constexpr std::size_t capacity = std::size_t{1} << 13U;

  // False if there is no room, or the two do not fit in a word.
  bool put(std::uintptr_t address, std::uint32_t phase) {
    const std::uint64_t word = word_for(address) | phase;
    if (address_in(word) != address || phase_in(word) != phase) return false;
    Slot* const slot = find(address, 0);
    if (slot != nullptr) slot->store(word, std::memory_order_relaxed);
    return slot != nullptr;
  }

  // 0 for an address that is not there.
  std::uint32_t get(std::uintptr_t address) {
    const Slot* const slot = find(address, address);
    return slot != nullptr ? phase_in(slot->load(std::memory_order_relaxed)) : 0;
  }

  // These two give false if it was not there.
  bool remove_on_tests_thread(std::uintptr_t address) {
    Slot* const slot = find(address, address);
    if (slot != nullptr) slot->store(0, std::memory_order_relaxed);
    return slot != nullptr;
  }
  bool remove(std::uintptr_t address) {
    Slot* const slot = find(address, address);
    std::uint64_t word = slot != nullptr ? slot->load(std::memory_order_relaxed) : 0;
    return slot != nullptr && address_in(word) == address && slot->compare_exchange_strong(word, 0);
  }

  template <typename Visit>
  void for_each(Visit visit) {
    for (const Slot& slot : slots_) {
      if (const std::uint64_t word = slot.load(std::memory_order_relaxed))
        visit(address_in(word), phase_in(word));
    }
  }

 private:
  using Slot = std::atomic<std::uint64_t>;
  static constexpr std::size_t choices = 4;
  // The rest holds an address of 48 bits that is a multiple of 16.
  static constexpr unsigned phase_bits = 20;

  static std::uint64_t word_for(std::uintptr_t address) { return address >> 4U << phase_bits; }
  static std::uintptr_t address_in(std::uint64_t word) { return word >> phase_bits << 4U; }
  static std::uint32_t phase_in(std::uint64_t word) { return word % (1U << phase_bits); }

  // Among the slots that `address` may take.
  Slot* find(std::uintptr_t address, std::uintptr_t content) {
    const std::size_t home = hash_of_address(address) % capacity;
    for (std::size_t choice = 0; choice < choices; ++choice) {
      Slot& slot = slots_[home ^ choice];
      if (address_in(slot.load(std::memory_order_relaxed)) == content) return &slot;
    }
    return nullptr;
  }

  std::array<Slot, capacity> slots_;
};

}  // namespace sanrun::probe
