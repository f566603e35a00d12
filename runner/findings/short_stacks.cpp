#include "findings/short_stacks.hpp"

#include <algorithm>
#include <span>

#include "findings/allocation_wrappers.hpp"
#include "findings/frames.hpp"
#include "findings/identity.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::span<const Frame> frames_of_leak(const Finding& finding) {
  if (finding.tool != Tool::lsan || finding.stacks.empty()) return {};
  return finding.stacks.front().frames;
}

bool holds_frame(std::span<const Frame> frames, const Frame& frame) {
  return std::ranges::any_of(frames, [&](const Frame& other) {
    return other.function == frame.function && other.line == frame.line && other.offset == frame.offset;
  });
}

// A finding may stand for several lines of one function.
bool holds_function(std::span<const Frame> frames, const Frame& frame) {
  return std::ranges::any_of(frames, [&](const Frame& other) {
    return other.function == frame.function && other.module == frame.module;
  });
}

}  // namespace

bool has_short_stack(const Finding& finding) {
  const std::span<const Frame> frames = frames_of_leak(finding);
  // A wrapper without a frame pointer hides its callers, and the stack goes on above them as if it were
  // whole.
  if (frames.size() > 1 && frames[1].is_user_code &&
      is_allocation_wrapper(split_function_name(frames[1].function)))
    return true;
  for (const Frame& frame : frames) {
    const FunctionName function = split_function_name(frame.function);
    if (is_entry_point(function) || function.name == "start_thread" ||
        contains(function.name, "thread_start") || function.name == "_M_run" ||
        function.name == "execute_native_thread_routine")
      return false;
    const FrameOrigin origin = origin_of(frame, function);
    // Only GoogleTest's test bodies are always known by their names.
    if (origin == FrameOrigin::framework && !function.qualified.starts_with("testing::")) return false;
    // A library without debug information seldom has frame pointers, and the gap does not show.
    if (frame.module == unknown_module || (contains(frame.module, ".so") && origin != FrameOrigin::sanitizer))
      return true;
  }
  return !frames.empty();
}

bool has_unloaded_frame(const Finding& finding) {
  const std::span<const Frame> frames = frames_of_leak(finding);
  // At the end of a stack it is where the unwinder lost its way, but for the allocator's own caller.
  for (std::size_t index = 1; index < frames.size(); ++index) {
    const bool is_followed = index + 1 < frames.size() && frames[index + 1].module != unknown_module;
    if (frames[index].module == unknown_module && (index == 1 || is_followed)) return true;
  }
  return false;
}

std::size_t likeness_of_stacks(const Finding& quick, const Finding& whole) {
  const std::span<const Frame> few = frames_of_leak(quick);
  const std::span<const Frame> all = frames_of_leak(whole);
  // The first two frames are right whatever the unwinder.
  if (few.size() < 2 || (few[1].module != unknown_module && !holds_function(all, few[1]))) return 0;
  const auto shared = std::ranges::count_if(few, [&](const Frame& frame) { return holds_frame(all, frame); });
  return (2 * static_cast<std::size_t>(shared)) + (quick.bytes == whole.bytes ? 1 : 0);
}

void mark_frames_missing_in(const Finding& quick, Finding& whole) {
  for (Frame& frame : whole.stacks.front().frames)
    frame.is_unseen_by_rules = !holds_function(frames_of_leak(quick), frame);
}

}  // namespace sanrun
