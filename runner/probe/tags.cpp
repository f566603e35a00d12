#include "probe/tags.hpp"

#include <array>
#include <atomic>

#include "probe/address_table.hpp"
#include "probe/plain.hpp"
#include "probe/recent_objects.hpp"
#include "probe/runtime.hpp"

namespace sanrun::probe {
namespace {

struct alignas(64) Stripe {
  SpinLock lock;
  AddressTable phases;
};

std::array<Stripe, 16> stripes;
RecentObjects* recent = nullptr;
std::size_t misses = 0;  // since the recent objects were last retired
thread_local bool is_tests_thread = false;
std::atomic<std::uint32_t> phase_now{0};
std::atomic<bool> in_test{false};
// Only LeakSanitizer reads these, so without volatile Clang drops the stores that clear them.
std::array<volatile std::atomic<const volatile void*>, 16> newest_objects{};
std::atomic<unsigned> newest_count{0};
// A signal handler that allocates must not wait for a lock that its own thread holds.
thread_local bool in_table = false;

template <typename Use>
void with_table(std::uintptr_t address, Use use) {
  if (in_table) return;
  in_table = true;
  Stripe& stripe = stripes[(address >> 16U) % stripes.size()];
  stripe.lock.lock();
  use(stripe.phases);
  stripe.lock.unlock();
  in_table = false;
}

// Objects that live on would keep the slots from all later ones.
void retire_recent_objects() {
  misses = 0;
  recent->for_each([](std::uintptr_t address, std::uint32_t phase) {
    with_table(address, [&](AddressTable& table) {
      if (recent->remove(address)) table.put(address, phase);
    });
  });
}

[[gnu::noinline]] void put_in_table(std::uintptr_t address, std::uint32_t phase) {
  with_table(address, [&](AddressTable& table) { table.put(address, phase); });
  if (is_tests_thread && ++misses > 16 * RecentObjects::capacity) retire_recent_objects();
}

[[gnu::noinline]] void remove_from_table(std::uintptr_t address) {
  with_table(address, [&](AddressTable& table) { table.remove(address); });
}

void on_allocation(const volatile void* object, std::size_t /*size*/) {
  const std::uint32_t phase = current_phase();
  if (phase == 0) return;
  if (!in_test.load(std::memory_order_relaxed)) {
    // Two threads may take one place, which costs less than to prevent it.
    const unsigned count = newest_count.load(std::memory_order_relaxed);
    newest_count.store(count + 1, std::memory_order_relaxed);
    newest_objects[count % newest_objects.size()].store(object, std::memory_order_relaxed);
  }
  const auto address = reinterpret_cast<std::uintptr_t>(object);
  if (!is_tests_thread || !recent->put(address, phase)) put_in_table(address, phase);
}

void on_release(const volatile void* object) {
  if (current_phase() == 0) return;
  const auto address = reinterpret_cast<std::uintptr_t>(object);
  if (!(is_tests_thread ? recent->remove_on_tests_thread(address) : recent->remove(address)))
    remove_from_table(address);
}

}  // namespace

bool start_tagging() {
  recent = static_cast<RecentObjects*>(map_memory(sizeof *recent));
  return recent != nullptr && runtime().install_hooks != nullptr &&
         runtime().install_hooks(on_allocation, on_release) != 0;
}

void tag_quickly_on_this_thread() {
  static std::atomic<bool> is_taken{false};
  if (!is_taken.exchange(true)) is_tests_thread = true;
}

void set_phase(std::uint32_t phase, bool is_test) {
  phase_now.store(phase, std::memory_order_relaxed);
  in_test.store(is_test, std::memory_order_relaxed);
  if (is_test) forget_newest_objects();
}

std::uint32_t current_phase() { return phase_now.load(std::memory_order_relaxed); }

std::uint64_t phase_of(std::uintptr_t address) {
  std::uint64_t phase = recent != nullptr ? recent->get(address) : 0;
  if (phase == 0) with_table(address, [&](const AddressTable& table) { phase = table.get(address); });
  return phase;
}

void forget_newest_objects() {
  for (auto& object : newest_objects) object.store(nullptr, std::memory_order_relaxed);
}

void unlock_tags_in_child() {
  for (Stripe& stripe : stripes) stripe.lock.unlock();
}

}  // namespace sanrun::probe
