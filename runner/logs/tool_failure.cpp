#include "logs/tool_failure.hpp"

#include <fmt/core.h>

#include <array>

#include "text/scanning.hpp"

namespace sanrun {
namespace {

struct StartupMessage {
  std::string_view phrase;
  std::string_view cause;
  std::string_view remedy;
};

constexpr std::string_view layout_cause = "the sanitizer cannot lay out its memory";
constexpr std::string_view layout_remedy =
    "run `sysctl vm.mmap_rnd_bits=28`, start sanrun under `setarch -R`, or build with LLVM 18.1 or newer";
constexpr std::string_view limit_cause = "the sanitizer cannot map the memory it needs";
constexpr std::string_view limit_remedy =
    "lift `ulimit -v` and `ulimit -d`, and cap memory with the option hard_rss_limit_mb instead";
constexpr std::string_view options_cause = "the sanitizer's options are malformed";
constexpr std::string_view options_remedy =
    "write name=value items in ASAN_OPTIONS and its siblings, and quote a value that holds a space, a comma "
    "or a colon";
constexpr std::string_view runtime_cause = "an instrumented library found no matching sanitizer runtime";
constexpr std::string_view runtime_remedy =
    "link the program with the library's compiler and -fsanitize flags, or preload that compiler's runtime";

// The first match counts.
constexpr auto startup_messages = std::to_array<StartupMessage>({
    {"error while loading shared libraries: libclang_rt.", "the sanitizer runtime was not found",
     "add its folder to LD_LIBRARY_PATH, or name the ROCm tree that holds it with --rocm"},
    {"error while loading shared libraries: ", "a shared library cannot be loaded",
     "install it, or add its folder to LD_LIBRARY_PATH"},
    {"undefined symbol: __asan_", runtime_cause, runtime_remedy},
    {"undefined symbol: __ubsan_", runtime_cause, runtime_remedy},
    {"undefined symbol: __tsan_", runtime_cause, runtime_remedy},
    {"undefined symbol: __msan_", runtime_cause, runtime_remedy},
    {"undefined symbol: __sanitizer_", runtime_cause, runtime_remedy},
    {": symbol lookup error: ", "a shared library lacks a symbol",
     "put the libraries that the binary was built against first in LD_LIBRARY_PATH"},
    {"' not found (required by ", "a shared library is older than the binary needs",
     "run on the system that built the binary, or put newer libraries in LD_LIBRARY_PATH"},
    {"from LD_PRELOAD cannot be preloaded", "a library in LD_PRELOAD was not loaded",
     "correct the path; LD_PRELOAD splits on spaces and colons"},
    {"runtime does not come first in initial library list", "the ASan runtime is not the first library",
     "put the runtime first in LD_PRELOAD, or link the program with -fsanitize=address"},
    {"linked against incompatible ASan runtimes", "two ASan runtimes are in one process",
     "preload no runtime into a binary that has a static one, and build all parts with one compiler"},
    {"Shadow memory range interleaves with an existing memory mapping", layout_cause,
     "remove another compiler's runtime from LD_PRELOAD; if there is none, run `sysctl vm.mmap_rnd_bits=28`"},
    {"FATAL: ThreadSanitizer: unexpected memory mapping", layout_cause, layout_remedy},
    {"FATAL: ThreadSanitizer: memory layout is incompatible", layout_cause, layout_remedy},
    {"Sanitizer can not mmap the shadow memory", layout_cause, layout_remedy},
    {"unable to disable ASLR", layout_cause, layout_remedy},
    {"personality(old_personality | ADDR_NO_RANDOMIZE)", layout_cause, layout_remedy},
    {"ReserveShadowMemoryRange failed", limit_cause, limit_remedy},
    {"ERROR: AddressSanitizer failed to allocate", limit_cause, limit_remedy},
    {"ERROR: LeakSanitizer failed to allocate", limit_cause, limit_remedy},
    {"ERROR: ThreadSanitizer failed to allocate", limit_cause, limit_remedy},
    {"ERROR: MemorySanitizer failed to allocate", limit_cause, limit_remedy},
    {"Sanitizer setrlimit() failed", limit_cause, limit_remedy},
    {"Sanitizer: hard rss limit exhausted", "the process outgrew hard_rss_limit_mb",
     "raise hard_rss_limit_mb, or lower quarantine_size_mb"},
    {"ERROR: expected '='", options_cause, options_remedy},
    {"ERROR: unterminated string", options_cause, options_remedy},
    {"ERROR: Invalid value for ", options_cause,
     "give the option a value of the type that the message names"},
    {"ERROR: Flag parsing failed", options_cause, options_remedy},
    {"CHECK failed: sanitizer_flag_parser", options_cause, "remove the option names that this runtime lacks"},
    {"Failed to read options from '", "a file of sanitizer options cannot be read",
     "give include= the absolute path of a readable file"},
    {"ERROR: Can't open file: ", "the sanitizer cannot write its log",
     "give log_path an absolute path in a writable folder"},
    {"ERROR: Can't create directory: ", "the sanitizer cannot write its log",
     "give log_path an absolute path in a writable folder"},
    {"Sanitizer: failed to parse suppressions", "a suppression file is malformed",
     "pass it with --suppressions, which names the bad line and accepts CRLF and a BOM"},
    {"Sanitizer: failed to read suppressions file", "a suppression file cannot be read",
     "give the absolute path of a readable file"},
    {"isn't a known symbolizer", "the symbolizer's file name is not one that the runtime knows",
     "point ASAN_SYMBOLIZER_PATH or external_symbolizer_path at a file named llvm-symbolizer"},
    {"Unsupported specifier in stack frame format", "the runtime cannot print stack_trace_format",
     "remove stack_trace_format from the options"},
    {"with RTLD_DEEPBIND flag which is incompatible", "a library is opened with RTLD_DEEPBIND",
     "drop that flag from dlopen in sanitized builds"},
    {"Sanitizer: CHECK failed: ", "the sanitizer runtime failed a check of its own",
     "try without your own options (malloc_context_size is at most 255), or with a newer runtime"},
    {"Sanitizer CHECK failed: ", "the sanitizer runtime failed a check of its own",
     "try without your own options (malloc_context_size is at most 255), or with a newer runtime"},
});

// Without "==123==", so that the failure reads the same from every process.
std::string_view quotable_words(std::string_view line) {
  constexpr std::size_t longest = 500;
  line = trim(line);
  if (line.starts_with("==")) line.remove_prefix(line.substr(0, line.find(' ')).rfind("==") + 2);
  return line.substr(0, longest);
}

}  // namespace

std::optional<ToolFailure> startup_failure_in(std::string_view line) {
  for (const auto& [phrase, cause, remedy] : startup_messages) {
    if (contains(line, phrase))
      return ToolFailure{fmt::format("{}: {}", cause, quotable_words(line)), std::string(remedy)};
  }
  return std::nullopt;
}

std::optional<ToolFailure> leak_check_failure_in(std::string_view line) {
  if (!contains(line, "LeakSanitizer has encountered a fatal error")) return std::nullopt;
  return ToolFailure{
      "the leak check could not run: LeakSanitizer needs ptrace",
      "run outside gdb and strace, and let the container use ptrace (docker run --cap-add SYS_PTRACE); "
      "or set detect_leaks=0 to go without leak checks"};
}

ToolFailure endless_signal_failure() {
  return {fmt::format("{}: it prints DEADLYSIGNAL without end", layout_cause), std::string(layout_remedy)};
}

}  // namespace sanrun
