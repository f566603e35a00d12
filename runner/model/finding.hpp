// A finding is one bug that a tool reported, however many tests hit it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/source.hpp"

namespace sanrun {

enum class Tool : std::uint8_t { asan, lsan, ubsan, tsan, msan, gpu };

std::string_view name_of(Tool tool);
std::optional<Tool> tool_named(std::string_view name);

// Unknown parts are empty or 0.
struct Frame {
  std::string function;
  std::string file;
  int line = 0;
  int column = 0;
  std::string module;
  std::uint64_t offset = 0;
  bool is_user_code = false;        // not a sanitizer runtime, libc, the C++ library or a test framework
  bool is_unseen_by_rules = false;  // it took the slow unwinder, or a library that was kept loaded
  bool operator==(const Frame&) const = default;
};

struct Stack {
  std::string title;  // such as "freed by thread T0 here"
  std::vector<Frame> frames;
  bool operator==(const Stack&) const = default;
};

// One stack of a leak: that of the lost objects, or of memory that they hold.
struct LeakPart {
  std::string former_id;  // as a finding of release 0.1.0, which baselines and suites may hold
  std::string function;
  std::uint64_t bytes = 0;
  std::uint64_t objects = 0;
  bool is_held = false;
  bool awaits_test_name = false;  // which that id rests on
  bool operator==(const LeakPart&) const = default;
};

struct Finding {
  std::string id;  // 12 hex digits, computed from tool, kind and signature
  Tool tool = Tool::asan;
  std::string kind;     // such as "heap-use-after-free" or "memory-leak"
  std::string summary;  // one line of detail, such as "READ of size 4"
  // The first frame in the user's code; for a leak, above any allocation wrappers.
  std::string function;
  std::string file;
  int line = 0;
  std::vector<std::string> signature;  // the normalised frames
  std::vector<Stack> stacks;
  std::uint64_t bytes = 0;  // leaks only
  std::uint64_t objects = 0;
  std::vector<LeakPart> parts;  // the lost objects first
  std::string quick_id;         // if its stack was short and has been replaced; not stored
  std::string text;             // the report as the tool printed it
  bool is_advisory = false;     // it is reported, but makes nothing red
  SourceLines source;           // around `line`, where the file was found
  bool operator==(const Finding&) const = default;
};

inline bool is_leak(const Finding& finding) { return finding.objects > 0; }

}  // namespace sanrun
