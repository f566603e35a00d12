#include "probe/leaked_objects.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <span>

#include "probe/plain.hpp"
#include "probe/protocol.hpp"
#include "probe/tags.hpp"

namespace sanrun::probe {
namespace {

struct Object {
  std::uint64_t address;
  std::uint64_t size;
};

class PairFile {
 public:
  PairFile(const char* report_path, std::string_view suffix)
      : file_(open_file((Text() << report_path << suffix).c_str(), O_WRONLY | O_CREAT | O_TRUNC)) {}
  PairFile(const PairFile&) = delete;
  PairFile& operator=(const PairFile&) = delete;
  ~PairFile() {
    flush();
    close_file(file_);
  }

  void add(ObjectFact fact) {
    block_[count_++] = fact;
    if (count_ == block_.size()) flush();
  }

 private:
  void flush() {
    write_all(file_, {reinterpret_cast<const char*>(block_.data()), count_ * sizeof(ObjectFact)});
    count_ = 0;
  }

  int file_;
  std::array<ObjectFact, 64> block_{};
  std::size_t count_ = 0;
};

// Their lines read "0x502000000010 (16 bytes)".
template <typename Visit>
void for_each_object(std::string_view report, Visit visit) {
  constexpr std::string_view start = "\n0x";
  for (auto at = report.find(start); at != std::string_view::npos; at = report.find(start, at + 1)) {
    const std::string_view line = first(after(report, at + start.size()), 48);
    visit(Object{leading_number(line, 16), leading_number(after(line, line.find('(') + 1), 10)});
  }
}

void write_pointers(std::span<Object> objects, PairFile& file) {
  std::ranges::sort(objects, {}, &Object::address);
  for (const Object& holder : objects) {
    const auto* const words = reinterpret_cast<const std::uintptr_t*>(holder.address);
    const std::size_t count = holder.size / sizeof *words;
    // A runtime may also report a GPU's memory.
    if (count == 0 || !is_readable(words)) continue;
    for (const std::uintptr_t word : std::span(words, count)) {
      if (word < objects.front().address) continue;
      const Object& held = *(std::ranges::upper_bound(objects, word, {}, &Object::address) - 1);
      if (&held != &holder && word - held.address < std::max<std::uint64_t>(held.size, 1))
        file.add({holder.address, held.address});
    }
  }
}

}  // namespace

void describe_leaked_objects(const char* report_path) {
  const std::string_view report = map_file(report_path);
  std::size_t count = 0;
  if (!report.empty()) {
    PairFile tags(report_path, tags_suffix);
    for_each_object(report, [&](const Object& object) {
      ++count;
      if (const std::uint64_t phase = phase_of(object.address); phase != 0) tags.add({object.address, phase});
    });
  }
  const std::size_t bytes = count * sizeof(Object);
  if (void* const memory = holds(report, "\nIndirect leak of ") ? map_memory(bytes) : nullptr) {
    const std::span objects(static_cast<Object*>(memory), count);
    for_each_object(report, [next = objects.begin()](const Object& object) mutable { *next++ = object; });
    PairFile pointers(report_path, pointers_suffix);
    write_pointers(objects, pointers);
    unmap(memory, bytes);
  }
  unmap(report.data(), report.size());
}

}  // namespace sanrun::probe
