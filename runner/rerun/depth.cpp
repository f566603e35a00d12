#include "rerun/depth.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "findings/frames.hpp"
#include "findings/identity.hpp"
#include "os/self.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t frames_that_the_runtime_keeps = 30;

// Past a function without a frame pointer, the fast unwinder loses the callers.
bool is_cut_short(const Stack& stack) {
  if (stack.frames.size() >= frames_that_the_runtime_keeps) return false;
  for (const Frame& frame : stack.frames) {
    const FunctionName function = split_function_name(frame.function);
    if (is_entry_point(function) || function.name == "start_thread" ||
        contains(function.name, "thread_start") || function.name == "execute_native_thread_routine") {
      return false;
    }
    // A library without debug information seldom has frame pointers, and the gap does not show.
    if (contains(frame.module, ".so") && origin_of(frame, function) != FrameOrigin::sanitizer) return true;
    // Only GoogleTest's test bodies are known by their names.
    if (origin_of(frame, function) == FrameOrigin::framework &&
        !function.qualified.starts_with("testing::")) {
      return false;
    }
  }
  return true;
}

// A test is named by its id.
std::set<Place> places_of(const FindingResult& found, const Results& results) {
  std::set<Place> places;
  const auto add = [&](TestIndex index) {
    const TestResult& test = results.tests[index];
    places.insert({.test = test_id(results.binaries[test.binary()].name, test.name())});
  };
  std::ranges::for_each(found.tests, add);
  for (const FindingSighted& sighting : found.allocated_during) {
    if (sighting.test) add(*sighting.test);
  }
  for (const FindingSighted& sighting : found.outside_tests) places.insert(sighting.place);
  return places;
}

}  // namespace

void Depth::add(const Depth& more) {
  unwinds_slowly |= more.unwinds_slowly;
  keeps_libraries |= more.keeps_libraries;
}

std::string Depth::describe() const {
  if (!keeps_libraries) return "the slow unwinder";
  return unwinds_slowly ? "the slow unwinder and libraries kept loaded" : "libraries kept loaded";
}

std::vector<std::string> Depth::assignments(const Environment& variables) const {
  std::vector<std::string> words;
  if (unwinds_slowly)
    words = {"ASAN_OPTIONS=fast_unwind_on_malloc=0", "LSAN_OPTIONS=fast_unwind_on_malloc=0"};
  if (keeps_libraries) {
    const auto others = value_of(variables, "LD_PRELOAD");
    words.push_back(fmt::format("LD_PRELOAD={}{}",
                                (installation_root() / "lib/sanrun/libsanrun-keep-loaded.so").string(),
                                others ? ":" + *others : ""));
  }
  return words;
}

Depth depth_for(const Finding& finding) {
  if (finding.tool != Tool::lsan || finding.stacks.empty()) return {};
  const Stack& stack = finding.stacks.front();
  return {.unwinds_slowly = is_cut_short(stack),
          .keeps_libraries = std::ranges::count(stack.frames, unknown_module, &Frame::module) > 0};
}

std::vector<const Finding*> successors_of(const FindingResult& found, const Results& earlier,
                                          const Results& later) {
  if (found.finding.tool != Tool::lsan) return {};
  const std::set<Place> places = places_of(found, earlier);
  std::vector<const Finding*> successors;
  for (const FindingResult& other : later.findings) {
    if (other.finding.tool != Tool::lsan || earlier.finding(other.finding.id) != nullptr) continue;
    if (std::ranges::any_of(places_of(other, later),
                            [&](const Place& place) { return places.contains(place); })) {
      successors.push_back(&other.finding);
    }
  }
  return successors;
}

}  // namespace sanrun
