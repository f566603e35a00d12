#include "options/policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "model/error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

struct ForcedOption {
  std::optional<Tool> tool;  // or every tool
  std::string_view key;
  std::string_view value;
  std::string_view harm;  // of another value; empty if that only changes the look
};

constexpr auto forced_options = std::to_array<ForcedOption>({
    {Tool::asan, "halt_on_error", "1", "lets a process with errors exit 0"},
    {Tool::asan, "leak_check_at_exit", "1", "skips the leak check"},
    {Tool::lsan, "leak_check_at_exit", "1", "skips the leak check"},
    {Tool::lsan, "max_leaks", "0", "leaves leaks out of the report"},
    {Tool::tsan, "report_bugs", "1", "hides every race"},
    {Tool::msan, "report_umrs", "1", "hides uninitialized reads"},
    {{}, "symbolize", "1", "leaves reports without names and stops suppressions from matching"},
    {{}, "print_summary", "1", ""},
    {{}, "print_suppressions", "1", ""},
});

struct DefaultOption {
  Tool tool;
  std::string_view key;
  std::string_view value;
  bool is_shared = false;  // it has one value in a process, whichever variable sets it
};

// Spelled out even where it is the runtime's own default, to beat what a binary has compiled in.
constexpr auto default_options = std::to_array<DefaultOption>({
    {Tool::asan, "detect_stack_use_after_return", "1"},
    {Tool::ubsan, "print_stacktrace", "1"},
    {Tool::ubsan, "report_error_type", "1"},
    {Tool::asan, "exitcode", "1", true},
    {Tool::asan, "detect_leaks", "1", true},
    {Tool::asan, "malloc_context_size", "30", true},
    {Tool::asan, "stack_trace_format", "DEFAULT", true},
    {Tool::lsan, "exitcode", "23", true},
    {Tool::lsan, "detect_leaks", "1", true},
    {Tool::lsan, "malloc_context_size", "30", true},
    {Tool::lsan, "stack_trace_format", "DEFAULT", true},
    {Tool::ubsan, "exitcode", "1", true},
    {Tool::tsan, "exitcode", "66", true},
    {Tool::msan, "exitcode", "1", true},
});

struct WeakeningOption {
  std::optional<Tool> tool;  // or shared by all
  std::string_view key;
  std::int64_t lowest;  // the range of values that weaken
  std::int64_t highest;
  std::string_view effect;
};

constexpr auto weakening_options = std::to_array<WeakeningOption>({
    {Tool::asan, "quarantine_size_mb", 0, 1, "most uses after free are missed"},
    {Tool::asan, "poison_heap", 0, 0, "heap errors are missed"},
    {Tool::asan, "poison_partial", 0, 0, "small overflows are missed"},
    {Tool::asan, "replace_str", 0, 0, "errors in string functions are missed"},
    {Tool::asan, "replace_intrin", 0, 0, "errors in memcpy and memset are missed"},
    {Tool::asan, "start_deactivated", 1, 1, "errors are missed until instrumented code is loaded"},
    {Tool::asan, "verify_asan_link_order", 0, 0, "a library opened without the runtime goes unchecked"},
    {Tool::asan, "detect_stack_use_after_return", 0, 0, "uses after return are missed"},
    {Tool::asan, "detect_container_overflow", 0, 0, "container overflows are missed"},
    {Tool::asan, "detect_odr_violation", 0, 0, "globals defined twice are missed"},
    {Tool::asan, "alloc_dealloc_mismatch", 0, 0, "mismatched new, delete and free are missed"},
    {Tool::asan, "new_delete_type_mismatch", 0, 0, "deletes of the wrong size are missed"},
    {Tool::lsan, "use_poisoned", 1, 1, "pointers in freed memory hide leaks"},
    {Tool::tsan, "detect_deadlocks", 0, 0, "lock order inversions are missed"},
    {Tool::tsan, "report_atomic_races", 0, 0, "races with atomics are missed"},
    {Tool::tsan, "report_thread_leaks", 0, 0, "leaked threads are missed"},
    {Tool::tsan, "report_signal_unsafe", 0, 0, "unsafe calls in signal handlers are missed"},
    {Tool::tsan, "ignore_interceptors_accesses", 1, 1, "races in libc calls are missed"},
    {Tool::msan, "poison_in_malloc", 0, 0, "reads of fresh heap memory are missed"},
    {{}, "handle_segv", 0, 0, "a segmentation fault gives no report"},
    {{}, "handle_sigbus", 0, 0, "a bus error gives no report"},
    {{}, "handle_sigfpe", 0, 0, "a division by zero gives no report"},
});

class OptionSettler {
 public:
  OptionSettler(OptionsByTool users, std::vector<Tool> read)
      : settled_{.options = std::move(users)}, read_(std::move(read)) {}

  SettledOptions settle() && {
    for (const Tool tool : sanitizer_tools) drop_harmful_values(tool);
    for (const ForcedOption& option : forced_options) force(option);
    for (const WeakeningOption& option : weakening_options) name_if_weakening(option);
    settle_leak_detection();
    add_defaults();
    return std::move(settled_);
  }

 private:
  Options& of(Tool tool) { return settled_.options[tool]; }
  bool is_read(Tool tool) const { return std::ranges::count(read_, tool) > 0; }

  std::optional<std::int64_t> number(Tool tool, std::string_view key) {
    const std::optional<std::string> value = of(tool).get(key);
    if (!value) return std::nullopt;
    // The runtime takes a word in exitcode for 0, complains, and exits with it.
    if (key != "exitcode") {
      if (value == "no" || value == "false") return 0;
      if (value == "yes" || value == "true") return 1;
      if (value == "exclusive") return 2;
    }
    if (const auto parsed = parse_integer<std::int64_t>(*value)) return parsed;
    throw UsageError(fmt::format("{}: '{}' is no value for {}; write a number (for a switch, 0 or 1)",
                                 options_variable(tool), *value, key));
  }

  // The variable that has the last word on a shared option.
  std::optional<Tool> last_to_set(std::string_view key) {
    std::optional<Tool> last;
    for (const Tool tool : read_) {
      if (of(tool).get(key)) last = tool;
    }
    return last;
  }

  void warn(Tool tool, std::string_view key, std::string_view text, std::string remedy = {}) {
    if (!is_read(tool)) return;
    settled_.warnings.push_back(
        {fmt::format("{} has {}={}{}", options_variable(tool), key, of(tool).get(key).value_or(""), text),
         std::move(remedy)});
  }

  void overrule(Tool tool, std::string_view key, std::string_view harm) {
    if (!harm.empty()) warn(tool, key, fmt::format(", which {}", harm), "sanrun overrides it");
    of(tool).erase(key);
  }

  void drop_harmful_values(Tool tool) {
    if (number(tool, "exitcode").value_or(1) % 256 == 0) {
      overrule(tool, "exitcode", "lets a process with errors exit 0");
    }
    const std::int64_t frames = number(tool, "malloc_context_size").value_or(2);
    if (frames < 2) overrule(tool, "malloc_context_size", "hides every leak");
    if (frames > 255) of(tool).set("malloc_context_size", "255");
    // Reports must keep the form that sanrun reads.
    of(tool).erase("stack_trace_format");
    of(tool).erase("symbolize_vs_style");
    of(tool).set("color", "never");
    if (tool == Tool::ubsan && number(tool, "leak_check_at_exit") == 0) {
      overrule(tool, "leak_check_at_exit", "skips the leak check");
    }
  }

  void force(const ForcedOption& option) {
    for (const Tool tool : sanitizer_tools) {
      if (option.tool.value_or(tool) != tool) continue;
      const auto asked = number(tool, option.key);
      if (asked && std::to_string(*asked) != option.value) overrule(tool, option.key, option.harm);
      of(tool).set(option.key, option.value);
    }
  }

  void name_if_weakening(const WeakeningOption& option) {
    const std::optional<Tool> tool = option.tool ? option.tool : last_to_set(option.key);
    if (!tool) return;
    const auto value = number(*tool, option.key);
    if (value && *value >= option.lowest && *value <= option.highest) {
      warn(*tool, option.key, fmt::format(": {}", option.effect));
    }
  }

  void settle_leak_detection() {
    if (!is_read(Tool::lsan)) return;
    const std::optional<Tool> tool = last_to_set("detect_leaks");
    settled_.detects_leaks = !tool || number(*tool, "detect_leaks") != 0;
    if (tool && !settled_.detects_leaks) warn(*tool, "detect_leaks", ": leaks are not checked");
  }

  void add_defaults() {
    for (const DefaultOption& option : default_options) {
      // Other runtimes read these two variables after their own, and would take the value for theirs.
      const bool is_read_by_others =
          option.is_shared && (option.tool == Tool::lsan || option.tool == Tool::ubsan);
      if (is_read_by_others && (read_.empty() || read_.front() != option.tool)) continue;
      if (!of(option.tool).get(option.key)) of(option.tool).set(option.key, option.value);
    }
  }

  SettledOptions settled_;
  std::vector<Tool> read_;
};

}  // namespace

SettledOptions settle_options(OptionsByTool users, const std::vector<Tool>& read) {
  return OptionSettler(std::move(users), read).settle();
}

void open_shadow_gap(SettledOptions& settled) {
  Options& options = settled.options[Tool::asan];
  const std::string value = options.get("protect_shadow_gap").value_or("0");
  options.set("protect_shadow_gap", value);
  if (value == "0" || value == "no" || value == "false") return;
  settled.warnings.push_back({fmt::format("ASAN_OPTIONS has protect_shadow_gap={}: CUDA cannot map its "
                                          "memory, so its calls fail, usually with "
                                          "'out of memory'",
                                          value),
                              "remove the option"});
}

}  // namespace sanrun
