// A program may set the level, stream or format of Boost.Test's logs, one of which tells the runner about the
// tests. Where Boost.Test is a shared library, these wrappers pass each such call on, and then put that log
// back.
#include <dlfcn.h>

#include "probe/log_file.hpp"
#include "probe/symbols.hpp"

#define LOG_METHOD(name) "_ZN5boost9unit_test15unit_test_log_t" name
#define SET_LEVEL LOG_METHOD("19set_threshold_levelENS0_9log_levelE")
#define SET_LEVEL_OF LOG_METHOD("19set_threshold_levelENS0_13output_formatENS0_9log_levelE")
#define SET_STREAM LOG_METHOD("10set_streamERSo")
#define SET_STREAM_OF LOG_METHOD("10set_streamENS0_13output_formatERSo")
#define SET_FORMAT LOG_METHOD("10set_formatENS0_13output_formatE")
#define SET_FORMATTER LOG_METHOD("13set_formatterEPNS0_23unit_test_log_formatterE")

namespace sanrun::probe {
namespace {

// From Boost's output_format and log_level.
constexpr int readable_format = 1;
constexpr int custom_format = 4;
constexpr int level_of_test_units = 1;

Dl_info module_of(const void* address) {
  Dl_info module{};
  dladdr(address, &module);
  return module;
}

// The log lies in Boost's library, which a plug-in may have loaded for itself alone.
void* find_method(const void* log, const char* name) {
  void* method = dlsym(RTLD_NEXT, name);
  if (method != nullptr) return method;
  if (void* library = dlopen(module_of(log).dli_fname, RTLD_LAZY | RTLD_NOLOAD))
    method = dlsym(library, name);
  free_look_up_errors();
  return method;
}

// A method that this version lacks does nothing.
template <typename Result = void, typename... Arguments>
Result call(const char* name, void* log, Arguments... arguments) {
  auto* const method = reinterpret_cast<Result (*)(void*, Arguments...)>(find_method(log, name));
  return method != nullptr ? method(log, arguments...) : Result();
}

void* stream_of(void* log, int format) {
  return call<void*>("_ZNK5boost9unit_test15unit_test_log_t10get_streamENS0_13output_formatE", log, format);
}

class KeptLog {
 public:
  // Boost's own calls set that log up, and take it down.
  KeptLog(void* log, const void* caller) : log_(log) {
    if (captures_a_log() && module_of(caller).dli_fbase != module_of(find_method(log, SET_FORMAT)).dli_fbase)
      stream_ = stream_of(log, readable_format);
  }
  KeptLog(const KeptLog&) = delete;
  KeptLog& operator=(const KeptLog&) = delete;

  ~KeptLog() {
    if (stream_ == nullptr) return;
    call(LOG_METHOD("10add_formatENS0_13output_formatE"), log_, readable_format);
    call(SET_LEVEL_OF, log_, readable_format, level_of_test_units);
    call(SET_STREAM_OF, log_, readable_format, stream_);
  }

  // A new formatter has taken the log's stream, and its place among the active ones.
  void part_from_custom_log() const {
    if (stream_ == nullptr) return;
    if (void* const standard_output = address_of("_ZSt4cout"))
      call(SET_STREAM_OF, log_, custom_format, standard_output);
    call(LOG_METHOD("10add_formatENS0_13output_formatE"), log_, readable_format);
    call(LOG_METHOD("9configureEv"), log_);
  }

 private:
  void* log_;
  void* stream_ = nullptr;
};

}  // namespace

#pragma GCC visibility push(default)
int set_level(void* log, int level) asm(SET_LEVEL);
int set_level_of(void* log, int format, int level) asm(SET_LEVEL_OF);
void set_stream(void* log, void* stream) asm(SET_STREAM);
void set_stream_of(void* log, int format, void* stream) asm(SET_STREAM_OF);
void set_format(void* log, int format) asm(SET_FORMAT);
void set_formatter(void* log, void* formatter) asm(SET_FORMATTER);
#pragma GCC visibility pop

int set_level(void* log, int level) {
  const KeptLog kept(log, __builtin_return_address(0));
  return call<int>(SET_LEVEL, log, level);
}

int set_level_of(void* log, int format, int level) {
  const KeptLog kept(log, __builtin_return_address(0));
  return call<int>(SET_LEVEL_OF, log, format, level);
}

void set_stream(void* log, void* stream) {
  const KeptLog kept(log, __builtin_return_address(0));
  call(SET_STREAM, log, stream);
}

void set_stream_of(void* log, int format, void* stream) {
  const KeptLog kept(log, __builtin_return_address(0));
  call(SET_STREAM_OF, log, format, stream);
}

void set_format(void* log, int format) {
  const KeptLog kept(log, __builtin_return_address(0));
  call(SET_FORMAT, log, format);
}

void set_formatter(void* log, void* formatter) {
  const KeptLog kept(log, __builtin_return_address(0));
  call(SET_FORMATTER, log, formatter);
  kept.part_from_custom_log();
}

}  // namespace sanrun::probe
