#include "observe/output_log.hpp"

#include <algorithm>
#include <utility>

#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t write_size = std::size_t{256} << 10U;
// Past this size a log keeps only a little of each further stretch.
constexpr std::size_t large_log = std::size_t{256} << 20U;
constexpr std::size_t half_in_large_log = 2048;

}  // namespace

void OutputLog::append(std::string_view bytes) {
  size_ += bytes.size();
  if (unwritten_.size() + bytes.size() < write_size) {
    unwritten_ += bytes;
  } else {
    flush();
    file_.write_all(bytes);
  }
}

void OutputLog::write(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, half_ - std::min(half_, size_ - stretch_begin_));
  append(head);
  tail_ += bytes.substr(head.size());
  if (tail_.size() > 2 * half_) {
    has_cut_ = true;
    bytes_cut_ += tail_.size() - half_;
    tail_.erase(0, tail_.size() - half_);
  }
}

LogSpan OutputLog::end_stretch() {
  if (bytes_cut_ > 0) append(cut_mark(std::exchange(bytes_cut_, 0)));
  append(std::exchange(tail_, {}));
  if (size_ > large_log) half_ = half_in_large_log;
  return {std::exchange(stretch_begin_, size_), size_};
}

void OutputLog::flush() {
  file_.write_all(unwritten_);
  unwritten_.clear();
}

std::string OutputLog::read(LogSpan span, std::size_t limit) {
  flush();
  const std::size_t size = span.end - span.begin;
  if (size <= limit) return file_.read_at(span.begin, size);
  const std::size_t half = limit / 2;
  return file_.read_at(span.begin, half) + cut_mark(size - (2 * half)) + file_.read_at(span.end - half, half);
}

}  // namespace sanrun
