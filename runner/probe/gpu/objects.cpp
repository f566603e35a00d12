// The device objects that are alive, each with the phase and the host stack that made it.
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "probe/address_table.hpp"
#include "probe/channel.hpp"
#include "probe/devices.hpp"
#include "probe/gpu/calls.hpp"
#include "probe/gpu/wait.hpp"
#include "probe/runtime.hpp"
#include "probe/settings.hpp"
#include "probe/tags.hpp"

namespace sanrun::probe {
namespace {

struct Record {
  std::uintptr_t handle;
  std::uint64_t bytes;
  std::uint32_t phase;
  int device;
  DeviceObject kind;
  int depth;
  std::array<void*, 32> stack;
};

// Dense, and in mapped memory, where its addresses keep nothing reachable.
class Records {
 public:
  void add(const Record& record) {
    remove(record.handle);
    if (count_ == capacity_ && !grow()) return;
    records_[count_++] = record;
    positions_.put(record.handle, count_);
  }

  void remove(std::uintptr_t handle) {
    const std::uint64_t position = positions_.get(handle);
    if (position == 0) return;
    records_[position - 1] = records_[--count_];
    positions_.put(records_[position - 1].handle, position);
    positions_.remove(handle);
  }

  std::size_t size() const { return count_; }
  const Record& operator[](std::size_t index) const { return records_[index]; }

 private:
  bool grow() {
    const std::size_t capacity = capacity_ == 0 ? 256 : 2 * capacity_;
    auto* larger = static_cast<Record*>(map_memory(capacity * sizeof(Record)));
    if (larger == nullptr) return false;
    if (count_ > 0) std::memcpy(larger, records_, count_ * sizeof(Record));
    unmap(records_, capacity_ * sizeof(Record));
    records_ = larger;
    capacity_ = capacity;
    return true;
  }

  AddressTable positions_;  // from 1
  Record* records_ = nullptr;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
};

SpinLock records_lock;
Records records;
bool follows_objects = false;
std::atomic<bool> has_made_any{false};
std::atomic<std::uint32_t> last_phase_out_of_memory{UINT32_MAX};
thread_local int device_of_thread = 0;

void note_out_of_memory(std::size_t bytes) {
  if (!in_test_process() || last_phase_out_of_memory.exchange(current_phase()) == current_phase()) return;
  Text size;
  send(Kind::device_out_of_memory, (size << bytes).view());
}

void write_frames(int file, void* address) {
  Dl_info module{};
  dladdr(address, &module);
  Text start;
  start << "frame\t" << reinterpret_cast<std::uintptr_t>(address) << "\t"
        << (module.dli_fname != nullptr ? module.dli_fname : "") << "\t"
        << reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(module.dli_fbase)
        << "\t";
  // One string for each inlined call, and an empty one after them.
  static std::array<char, 16384> frames;
  frames.fill(0);
  if (runtime().symbolize != nullptr)
    runtime().symbolize(address, "%l\t%s\t%f", frames.data(), frames.size() - 2);
  const char* frame = frames.data();
  do {
    write_all(file, start.view());
    write_all(file, frame);
    write_all(file, "\n");
    frame += std::strlen(frame) + 1;
  } while (*frame != '\0');
}

void write_record(int file, const Record& record, bool with_stack) {
  static AddressTable written;
  const char letter = static_cast<char>(record.kind);
  Text line;
  line << "object\t" << std::string_view(&letter, 1) << "\t" << record.phase << "\t" << record.bytes << "\t"
       << record.handle;
  // The first frame is made().
  for (int depth = 1; with_stack && depth < record.depth; ++depth) {
    const auto address = reinterpret_cast<std::uintptr_t>(record.stack[depth]);
    if (address == 0) break;
    line << "\t" << address;
    if (written.get(address) == 0) write_frames(file, record.stack[depth]);
    written.put(address, 1);
  }
  write_all(file, (line << "\n").view());
}

}  // namespace

[[gnu::noinline]] int made(int result, DeviceObject kind, void* const* handle, std::size_t bytes) {
  constexpr int out_of_memory = 2;
  const int saved_errno = errno;
  if (result == out_of_memory) note_out_of_memory(bytes);
  if (result == 0) has_made_any = true;
  if (result == 0 && follows_objects && *handle != nullptr && in_test_process()) {
    Record record{reinterpret_cast<std::uintptr_t>(*handle), bytes, current_phase(), device_of_thread, kind};
    record.depth = backtrace(record.stack.data(), static_cast<int>(record.stack.size()));
    records_lock.lock();
    records.add(record);
    records_lock.unlock();
  }
  errno = saved_errno;
  return result;
}

void* released(void* handle) {
  if (!follows_objects || handle == nullptr || !in_test_process()) return handle;
  records_lock.lock();
  records.remove(reinterpret_cast<std::uintptr_t>(handle));
  records_lock.unlock();
  return handle;
}

int chose_device(int result, int device) {
  if (result == 0) device_of_thread = device;
  return result;
}

int was_reset(int result) {
  if (result != 0 || !in_test_process()) return result;
  forget_captures();
  records_lock.lock();
  for (std::size_t index = records.size(); index > 0; --index) {
    if (records[index - 1].device == device_of_thread) records.remove(records[index - 1].handle);
  }
  records_lock.unlock();
  return result;
}

bool has_made_object() { return has_made_any; }

bool start_following_devices() {
  follows_objects = is_set(setting::follow_device_objects);
  // The first call loads the unwinder, which no test should be seen to do.
  void* frame = nullptr;
  if (follows_objects) backtrace(&frame, 1);
  return follows_objects;
}

void report_device_objects(CheckKind kind) {
  if (!follows_objects) return;
  const char letter = static_cast<char>(kind);
  Text payload;
  payload << std::string_view(&letter, 1);
  records_lock.lock();
  if (records.size() > 0) {
    const Text name = new_file_name();
    const int file = open_file(path_in_folder(name.view()).c_str(), O_WRONLY | O_CREAT);
    for (std::size_t index = 0; index < records.size(); ++index) {
      write_record(file, records[index], kind != CheckKind::boundary);
    }
    close_file(file);
    payload << name.view();
  }
  records_lock.unlock();
  send(Kind::device_objects, payload.view());
}

}  // namespace sanrun::probe
