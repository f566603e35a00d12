#include "findings/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "findings/allocation_wrappers.hpp"
#include "findings/frames.hpp"
#include "text/hash.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

constexpr std::size_t signature_frames = 3;

struct KnownFrame {
  const Frame* frame;
  FunctionName function;
  FrameOrigin origin;
};
using KnownStack = std::vector<KnownFrame>;
using Signature = std::vector<std::string>;

KnownStack classify(Stack& stack) {
  // Frame 0 of these is the allocator, also where no symbol says so.
  bool is_allocator = contains_any(stack.title, {"allocated from", "allocated by thread", "freed by thread"});
  KnownStack known;
  for (Frame& frame : stack.frames) {
    FunctionName function = split_function_name(frame.function);
    const FrameOrigin origin =
        is_allocator && frame.line == 0 ? FrameOrigin::sanitizer : origin_of(frame, function);
    is_allocator = false;
    frame.is_user_code = origin == FrameOrigin::user;
    known.push_back({&frame, std::move(function), origin});
  }
  return known;
}

bool is_static_initialiser(const FunctionName& function) {
  return starts_with_any(
      function.name, {"__cxx_global_var_init", "__static_initialization_and_destruction", "_GLOBAL__sub_I"});
}

bool is_suite_hook(const FunctionName& function) {
  return is_any(function.name, {"SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase", "TearDownTestCase"});
}

bool is_fixture_hook(const FunctionName& function) {
  return is_any(function.name, {"SetUp", "TearDown"}) || is_suite_hook(function);
}

std::string module_name(const Frame& frame, bool with_offset) {
  std::string name(last_path_part(frame.module));
  if (const auto version = name.find(".so."); version != std::string::npos) name.resize(version + 3);
  return with_offset ? fmt::format("{}+{:#x}", name, frame.offset) : name;
}

// Only what both compilers print. GCC gives a static function no namespace, and nothing in Clang's frame
// says that it is static; so a scope is kept only if it is spelt like a class.
std::string portable_name(const KnownFrame& known, std::string_view test_name) {
  const FunctionName& function = known.function;
  const std::string_view file = last_path_part(known.frame->file);
  if (function.name == "TestBody") {
    if (!function.owner.empty()) return function.owner + "::TestBody";
    if (!test_name.empty()) return test_class(test_name) + "::TestBody";
    return fmt::format("TestBody at {}:{}", file, known.frame->line);
  }
  // Catch2 and doctest number the test bodies of each file anew.
  if (is_test_body(function) && function.owner.empty()) return fmt::format("{} in {}", function.name, file);
  if (is_static_initialiser(function)) return fmt::format("static initialisation in {}", file);
  if (function.is_lambda) return fmt::format("lambda in {}", file);
  if (function.is_local || function.owner.empty())
    return is_fixture_hook(function) ? fmt::format("{} in {}", function.name, file) : function.name;
  const bool in_class = function.owner.front() >= 'A' && function.owner.front() <= 'Z';
  return in_class ? function.owner + "::" + function.name : function.name;
}

std::string signature_name(const KnownFrame& known, bool with_offset, std::string_view test_name) {
  if (!known.function.name.empty()) return portable_name(known, test_name);
  if (known.frame->module.empty()) return std::string(last_path_part(known.frame->file));
  return module_name(*known.frame, with_offset);
}

const KnownFrame* first_frame_of(const KnownStack& stack, FrameOrigin origin) {
  const auto found = std::ranges::find(stack, origin, &KnownFrame::origin);
  return found == stack.end() ? nullptr : &*found;
}

Signature user_signature(const KnownStack& stack, std::string_view test_name) {
  const bool has_names = std::ranges::any_of(stack, [](const KnownFrame& known) {
    return known.origin == FrameOrigin::user && !known.function.name.empty() && !known.function.is_lambda;
  });
  Signature signature;
  for (const KnownFrame& known : stack) {
    if (known.origin == FrameOrigin::framework && !signature.empty()) break;
    if (known.origin != FrameOrigin::user) continue;
    // A lambda has no name under GCC, and an unknown module is often the unwinder's mistake.
    if (has_names && (known.function.is_lambda || known.frame->module == unknown_module)) continue;
    const bool is_entry = is_entry_point(known.function);
    if (is_entry && !signature.empty()) break;
    std::string name = signature_name(known, !has_names, test_name);
    if (std::ranges::find(signature, name) == signature.end()) signature.push_back(std::move(name));
    if (is_entry || signature.size() == signature_frames) break;
  }
  return signature;
}

// Which of the two accesses TSan sees first is chance.
Signature race_signature(std::span<const KnownStack> accesses, std::string_view test_name) {
  Signature signature;
  for (const KnownStack& access : accesses) {
    if (const Signature own = user_signature(access, test_name); !own.empty())
      signature.push_back(own.front());
  }
  std::ranges::sort(signature);
  return signature;
}

// "index 5 out of bounds for type 'int[3]'" becomes "index out of bounds for type".
std::string without_values(std::string_view message) {
  std::vector<std::string> words;
  for (const std::string_view word : split(text_before(message, "'"), ' ')) {
    if (word.find_first_of(decimal_digits) == std::string_view::npos) words.emplace_back(word);
  }
  return join(words, " ");
}

void place_at(const Frame& frame, Finding& finding) {
  finding.function = split_function_name(frame.function).qualified;
  if (frame.function.empty() && !frame.module.empty()) {
    finding.function = frame.module == unknown_module
                           ? frame.module
                           : fmt::format("{}+{:#x}", last_path_part(frame.module), frame.offset);
  }
  if (frame.line == 0 && finding.line != 0) return;  // UBSan knows the line without debug information
  finding.file = frame.file;
  finding.line = frame.line;
}

Signature place_and_sign(const std::vector<KnownStack>& stacks, Finding& finding,
                         std::string_view test_name) {
  if (finding.kind == "odr-violation") return {finding.summary};  // its stacks show only the loader
  if (finding.tool == Tool::gpu && stacks.empty())
    return finding.function.empty() ? finding.signature : Signature{finding.function};
  for (const KnownStack& stack : stacks) {
    const KnownFrame* const first = first_frame_of(stack, FrameOrigin::user);
    if (first == nullptr) continue;
    place_at(*first->frame, finding);
    const bool is_race = (finding.kind.starts_with("data race") || finding.kind == shared_memory_race_kind) &&
                         stacks.size() > 1;
    Signature signature = is_race ? race_signature(std::span(stacks).first(2), test_name) : Signature();
    if (signature.empty()) signature = user_signature(stack, test_name);
    // Where in a cycle of calls the stack runs out is chance too.
    if (finding.kind == "stack-overflow") std::ranges::sort(signature);
    return signature;
  }
  if (finding.tool == Tool::ubsan)
    return {std::string(last_path_part(finding.file)), without_values(finding.summary)};
  for (const FrameOrigin origin : {FrameOrigin::gpu_runtime, FrameOrigin::framework, FrameOrigin::system}) {
    const KnownFrame* const first = stacks.empty() ? nullptr : first_frame_of(stacks.front(), origin);
    if (first == nullptr) continue;
    if (origin == FrameOrigin::gpu_runtime) place_at(*first->frame, finding);
    return {signature_name(*first, true, test_name)};
  }
  return {};
}

std::string id_of(const Finding& finding, const Signature& signature) {
  const std::string key =
      fmt::format("{}\n{}\n{}", name_of(finding.tool), finding.kind, join(signature, "\n"));
  return fmt::format("{:012x}", stable_hash(key) >> 16U);
}

void sign(const std::vector<KnownStack>& stacks, Finding& finding, std::string_view test_name) {
  finding.signature = place_and_sign(stacks, finding, test_name);
  std::erase(finding.signature, "");
  finding.id = id_of(finding, finding.signature);
}

// The finding is still signed with all its frames, as release 0.1.0 did it.
void note_former_ids(Finding& leak, std::string_view test_name) {
  if (leak.parts.empty()) leak.parts.push_back({.bytes = leak.bytes, .objects = leak.objects});
  LeakPart& own = leak.parts.front();
  own.former_id = leak.id;
  own.awaits_test_name = leak.signature.size() == 1 && leak.signature.front().starts_with("TestBody at ");
  for (LeakPart& part : leak.parts) {
    if (!test_name.empty() && std::exchange(part.awaits_test_name, false))
      part.former_id = id_of(leak, {test_class(test_name) + "::TestBody"});
  }
}

// A stack of nothing but wrappers keeps them. Returns the constructor, if one was passed over too.
std::optional<KnownFrame> pass_over_wrappers(KnownStack& stack) {
  const auto next_of_user = [&](KnownStack::iterator from) {
    return std::find_if(from, stack.end(), [](const KnownFrame& known) {
      return known.origin == FrameOrigin::user && !known.function.name.empty();
    });
  };
  const auto first = std::ranges::find(stack, FrameOrigin::user, &KnownFrame::origin);
  auto caller = first;
  while (caller != stack.end() && is_allocation_wrapper(caller->function)) caller = next_of_user(caller + 1);
  if (caller == first || caller == stack.end()) return std::nullopt;
  // A library's constructor stands on its allocator, and gives the test an object to release.
  const auto above = next_of_user(caller + 1);
  std::optional<KnownFrame> constructor;
  if (is_named_like_a_constructor(caller->function) && above != stack.end() &&
      is_entry_point(above->function))
    constructor = *std::exchange(caller, above);
  stack.erase(stack.begin(), caller);
  return constructor;
}

// Beyond the allocator's own caller, a last frame in no module is whatever the quick unwinder found there.
void drop_unwinders_mistakes(KnownStack& stack) {
  while (stack.size() > 2 && stack.back().frame->module == unknown_module &&
         stack[1].frame->module != unknown_module)
    stack.pop_back();
}

bool runs_a_test(const Frame& frame, const FunctionName& function) {
  return is_test_body(function) || function.name == "CreateTest" ||
         is_any(function.qualified,
                {"testing::Test::Run", "testing::TestInfo::Run", "Catch::RunContext::runTest",
                 "doctest::Context::run", "boost::execution_monitor::execute"}) ||
         contains_any(frame.function,
                      {"IfSupported<testing::Test,", "IfSupported<testing::internal::TestFactoryBase,"});
}

bool runs_outside_tests(const FunctionName& function) {
  const bool of_environment = function.owner.ends_with("Environment") || function.owner.ends_with("Env");
  return is_static_initialiser(function) || is_suite_hook(function) ||
         (of_environment && is_fixture_hook(function)) || function.qualified == "main" ||
         is_any(function.name, {"RunAllTests", "SetUpEnvironment", "TearDownEnvironment", "RunSetUpTestSuite",
                                "RunTearDownTestSuite"});
}

}  // namespace

bool is_entry_point(const FunctionName& function) {
  const bool constructs_test =
      function.name.ends_with("_Test") && (function.owner.empty() || function.name.ends_with(function.owner));
  return is_test_body(function) || is_fixture_hook(function) || constructs_test ||
         is_static_initialiser(function) || function.qualified == "main";
}

void identify(Finding& finding, std::string_view test_name) {
  std::vector<KnownStack> stacks;
  stacks.reserve(finding.stacks.size());
  for (Stack& stack : finding.stacks) stacks.push_back(classify(stack));
  sign(stacks, finding, test_name);
  if (!is_leak(finding)) return;
  note_former_ids(finding, test_name);
  if (stacks.empty()) return;
  drop_unwinders_mistakes(stacks.front());
  const std::optional<KnownFrame> constructor = pass_over_wrappers(stacks.front());
  sign(stacks, finding, test_name);
  finding.parts.front().function = finding.function;
  // Each program has a main of its own.
  if (finding.signature == Signature{"main"} && !finding.file.empty()) {
    finding.signature = {fmt::format("main in {}", last_path_part(finding.file))};
  }
  // Another constructor in the same test is another bug, perhaps its own.
  if (constructor)
    finding.signature.insert(finding.signature.begin(), portable_name(*constructor, test_name));
  finding.id = id_of(finding, finding.signature);
}

std::string uninstantiated_test_name(std::string_view test_name) {
  if (!contains(test_name, ".")) return std::string(test_name);
  std::vector<std::string_view> suite = split(take_until(test_name, '.'), '/');
  if (suite.size() > 1 && parse_integer<int>(suite.back())) suite.pop_back();
  return fmt::format("{}.{}", suite.empty() ? "" : suite.back(), text_before(test_name, "/"));
}

std::string test_class(std::string_view test_name) {
  std::string name = uninstantiated_test_name(test_name);
  std::ranges::replace(name, '.', '_');
  return name + "_Test";
}

bool allocated_outside_tests(const Finding& finding) {
  if (finding.stacks.empty()) return false;
  bool outside = false;
  for (const Frame& frame : finding.stacks.front().frames) {
    const FunctionName function = split_function_name(frame.function);
    if (runs_a_test(frame, function)) return false;
    outside = outside || runs_outside_tests(function);
  }
  return outside;
}

}  // namespace sanrun
