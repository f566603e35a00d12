// Tells the probe of each line that a program prints, before the program goes on. It is a library of its own,
// so that only programs whose cases end in a line have these calls wrapped.
#include <stdio_ext.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdarg>
#include <cstddef>
#include <cstdio>

#include "probe/next.hpp"

extern "C" [[gnu::weak, gnu::visibility("default")]] void sanrun_probe_line_printed();

namespace {

using sanrun::probe::Next;

constinit Next<int(FILE*, const char*, va_list)> next_vfprintf{"vfprintf"};
constinit Next<int(FILE*, int, const char*, va_list)> next_vfprintf_chk{"__vfprintf_chk"};
constinit Next<int(const char*)> next_puts{"puts"};
constinit Next<int(const char*, FILE*)> next_fputs{"fputs"};
constinit Next<int(int, FILE*)> next_fputc{"fputc"};
constinit Next<int(FILE*)> next_fflush{"fflush"};

bool holds_whole_line(FILE* stream) {
  flockfile(stream);
  const char* letter = stream->_IO_write_base;
  while (letter < stream->_IO_write_ptr && *letter != '\n') ++letter;
  const bool holds = letter < stream->_IO_write_ptr;
  funlockfile(stream);
  return holds;
}

template <typename Result>
Result written_to(int fd, Result result) {
  if ((fd == STDOUT_FILENO || fd == STDERR_FILENO) && sanrun_probe_line_printed != nullptr)
    sanrun_probe_line_printed();
  return result;
}

// What has already left the buffer may have been a line too.
template <typename Result>
Result printed_to(FILE* stream, Result result) {
  if (stream != stdout && stream != stderr) return result;
  return __fpending(stream) == 0 || holds_whole_line(stream) ? written_to(STDOUT_FILENO, result) : result;
}

// These may next be called where the loader cannot run: in a signal handler.
[[gnu::constructor]] void find_output_calls() {
  sanrun::probe::next::write();
  sanrun::probe::next::writev();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// A call of a name that a sanitizer intercepts would check the arguments twice, so each goes to the next one.
#define SANRUN_WITH_ARGUMENTS(stream, call) \
  va_list arguments;                        \
  va_start(arguments, format);              \
  const int result = call;                  \
  va_end(arguments);                        \
  return printed_to(stream, result)

int printf(const char* format, ...) {
  SANRUN_WITH_ARGUMENTS(stdout, next_vfprintf()(stdout, format, arguments));
}
int fprintf(FILE* stream, const char* format, ...) {
  SANRUN_WITH_ARGUMENTS(stream, next_vfprintf()(stream, format, arguments));
}
int __printf_chk(int level, const char* format, ...) {
  SANRUN_WITH_ARGUMENTS(stdout, next_vfprintf_chk()(stdout, level, format, arguments));
}
int __fprintf_chk(FILE* stream, int level, const char* format, ...) {
  SANRUN_WITH_ARGUMENTS(stream, next_vfprintf_chk()(stream, level, format, arguments));
}
int vprintf(const char* format, va_list arguments) {
  return printed_to(stdout, next_vfprintf()(stdout, format, arguments));
}
int vfprintf(FILE* stream, const char* format, va_list arguments) {
  return printed_to(stream, next_vfprintf()(stream, format, arguments));
}
int __vprintf_chk(int level, const char* format, va_list arguments) {
  return printed_to(stdout, next_vfprintf_chk()(stdout, level, format, arguments));
}
int __vfprintf_chk(FILE* stream, int level, const char* format, va_list arguments) {
  return printed_to(stream, next_vfprintf_chk()(stream, level, format, arguments));
}
int puts(const char* text) { return printed_to(stdout, next_puts()(text)); }
int fputs(const char* text, FILE* stream) { return printed_to(stream, next_fputs()(text, stream)); }
int putchar(int letter) { return printed_to(stdout, next_fputc()(letter, stdout)); }
int putc(int letter, FILE* stream) { return printed_to(stream, next_fputc()(letter, stream)); }
int fputc(int letter, FILE* stream) { return printed_to(stream, next_fputc()(letter, stream)); }
int fflush(FILE* stream) { return printed_to(stream, next_fflush()(stream)); }
size_t fwrite(const void* items, size_t size, size_t count, FILE* stream) {
  return printed_to(stream, sanrun::probe::next::fwrite()(items, size, count, stream));
}
ssize_t write(int fd, const void* bytes, size_t size) {
  return written_to(fd, sanrun::probe::next::write()(fd, bytes, size));
}
ssize_t writev(int fd, const iovec* parts, int count) {
  return written_to(fd, sanrun::probe::next::writev()(fd, parts, count));
}

// std::ios_base::sync_with_stdio, with which std::cout would keep lines in a buffer of its own.
bool stay_in_sync_with_stdio(bool wanted) __asm__("_ZNSt8ios_base15sync_with_stdioEb");
bool stay_in_sync_with_stdio(bool /*wanted*/) { return true; }
}
#pragma GCC visibility pop
