#include "probe/gpu/wait.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "probe/channel.hpp"
#include "probe/devices.hpp"
#include "probe/gpu/calls.hpp"
#include "probe/plain.hpp"
#include "probe/settings.hpp"

namespace sanrun::probe {
namespace {

SpinLock wait_lock;  // held during a wait, so that no capture begins
std::atomic<int> beginning_captures{0};
std::array<std::atomic<std::uintptr_t>, 256> capturing_streams{};  // 0 is a free place
std::atomic<int> open_captures{0};

// The lowest handles name a default stream, of which each thread can have its own.
std::uintptr_t key_of(const void* stream) {
  const auto handle = reinterpret_cast<std::uintptr_t>(stream);
  return handle > 2 ? handle : static_cast<std::uintptr_t>(thread_id());
}

bool replace_stream(std::uintptr_t old_key, std::uintptr_t new_key) {
  return std::ranges::any_of(capturing_streams, [&](std::atomic<std::uintptr_t>& place) {
    std::uintptr_t expected = old_key;
    return place.compare_exchange_strong(expected, new_key);
  });
}

DeviceError synchronize_devices() {
  const bool has_hip = is_loaded("libamdhip64");
  const bool has_cuda = is_loaded("libcuda.so");
  DeviceError error;
  // A runtime that is in the middle of a call may hold its own locks.
  if (!(has_hip || has_cuda) || is_called_by_runtime()) return error;
  wait_lock.lock();
  if (beginning_captures == 0 && open_captures == 0) {
    if (has_hip) error = synchronize_hip_devices();
    if (has_cuda && error.code == 0) error = synchronize_cuda_devices();
  }
  wait_lock.unlock();
  return error;
}

}  // namespace

void capture_begins() {
  ++beginning_captures;
  if (!in_test_process()) return;
  wait_lock.lock();
  wait_lock.unlock();
}

int began_capture(int result, const void* stream) {
  if (result == 0 && replace_stream(0, key_of(stream))) ++open_captures;
  --beginning_captures;
  return result;
}

// A capture that has gone wrong ends too.
int ended_capture(int result, const void* stream) {
  constexpr int wrong_thread = 908;
  if (result != wrong_thread) forget_capture(stream);
  return result;
}

void forget_capture(const void* stream) {
  if (open_captures > 0 && replace_stream(key_of(stream), 0)) --open_captures;
}

void forget_captures() {
  for (std::atomic<std::uintptr_t>& place : capturing_streams) {
    if (place.exchange(0) != 0) --open_captures;
  }
}

bool wait_for_devices() {
  // A poisoned context would only say the same again.
  static std::atomic<bool> has_faulted{false};
  if (has_faulted || !is_set(setting::wait_for_devices)) return true;
  const DeviceError error = synchronize_devices();
  if (error.code == 0) return true;
  has_faulted = true;
  Text payload;
  send(Kind::device_error, (payload << static_cast<std::uint64_t>(error.code) << " " << error.text).view());
  return false;
}

}  // namespace sanrun::probe
