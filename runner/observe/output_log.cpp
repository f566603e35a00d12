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
// A tail waits in memory, while a head goes to disk.
constexpr std::size_t longest_tail = std::size_t{64} << 20U;

}  // namespace

OutputLog::OutputLog(const std::filesystem::path& path, std::size_t kept_per_stretch)
    : file_(Descriptor::create(path)),
      kept_of_tail_(std::min(kept_per_stretch / 2, longest_tail)),
      kept_of_head_(kept_per_stretch - kept_of_tail_) {}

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
  const std::string_view head =
      bytes.substr(0, kept_of_head_ - std::min(kept_of_head_, size_ - stretch_begin_));
  append(head);
  tail_ += bytes.substr(head.size());
  if (tail_.size() > 2 * kept_of_tail_) {
    has_cut_ = true;
    bytes_cut_ += tail_.size() - kept_of_tail_;
    tail_.erase(0, tail_.size() - kept_of_tail_);
  }
}

LogSpan OutputLog::end_stretch() {
  if (bytes_cut_ > 0) append(cut_mark(std::exchange(bytes_cut_, 0)));
  append(std::exchange(tail_, {}));
  if (size_ > large_log) kept_of_head_ = kept_of_tail_ = half_in_large_log;
  return {std::exchange(stretch_begin_, size_), size_};
}

void OutputLog::flush() {
  file_.write_all(unwritten_);
  unwritten_.clear();
}

ByteSource OutputLog::source() {
  flush();
  return {size_, [this](std::size_t offset, std::size_t size) { return file_.read_at(offset, size); }};
}

std::string OutputLog::read(LogSpan span, std::size_t limit) {
  flush();
  const std::size_t size = span.end - span.begin;
  if (size <= limit) return file_.read_at(span.begin, size);
  const std::size_t half = limit / 2;
  return file_.read_at(span.begin, half) + cut_mark(size - (2 * half)) + file_.read_at(span.end - half, half);
}

}  // namespace sanrun
