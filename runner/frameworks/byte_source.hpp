// Bytes that may not fit in memory, such as a listing of millions of tests, and a way to read them in order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace sanrun {

class ByteSource {
 public:
  using ReadAt = std::function<std::string(std::size_t offset, std::size_t size)>;

  ByteSource() : ByteSource(std::string()) {}
  explicit ByteSource(std::string text) : size_(text.size()) {
    read_at_ = [all = std::move(text)](std::size_t offset, std::size_t size) {
      return all.substr(offset, size);
    };
  }
  ByteSource(std::size_t size, ReadAt read_at) : size_(size), read_at_(std::move(read_at)) {}

  std::string read_at(std::size_t offset, std::size_t size) const {
    return offset < size_ ? read_at_(offset, std::min(size, size_ - offset)) : std::string();
  }
  std::string whole() const { return read_at(0, size_); }

 private:
  std::size_t size_;
  ReadAt read_at_;
};

// Holds only what has been read and not yet passed.
class ByteCursor {
 public:
  static constexpr std::size_t most_held_mib = 256;

  explicit ByteCursor(const ByteSource& source) : source_(&source) {}

  // Good until the next read_more().
  std::string_view ahead() const { return std::string_view(held_).substr(passed_); }
  void pass(std::size_t size) { passed_ += size; }

  // False at the end, or if too much is held. It at least doubles that, so searching it again stays linear.
  bool read_more() {
    constexpr std::size_t least_read = std::size_t{64} << 10U;
    held_.erase(0, std::exchange(passed_, 0));
    if (held_.size() >= most_held_mib << 20U) return false;
    const std::string more = source_->read_at(offset_, std::max(least_read, held_.size()));
    offset_ += more.size();
    held_ += more;
    return !more.empty();
  }

 private:
  const ByteSource* source_;
  std::string held_;
  std::size_t passed_ = 0;
  std::size_t offset_ = 0;
};

}  // namespace sanrun
