// Gives a finding its place in the user's code and an id that survives a rebuild, moved lines, another
// directory, another compiler and another machine.
#pragma once

#include <string>
#include <string_view>

#include "findings/frames.hpp"
#include "model/finding.hpp"

namespace sanrun {

// The kinds that code asks for by name. A kind is part of an id, so none may change.
inline constexpr std::string_view leak_kind = "memory-leak";
inline constexpr std::string_view memory_fault_kind = "memory-fault";
inline constexpr std::string_view queue_abort_kind = "queue-abort";
inline constexpr std::string_view gpu_hang_kind = "gpu-hang";
inline constexpr std::string_view ecc_error_kind = "ecc-error";
inline constexpr std::string_view shared_memory_race_kind = "shared-memory-race";
inline constexpr std::string_view device_leak_kind = "device-leak";

// Sets is_user_code, function, file, line, signature and id from the tool, the kind and the stacks, and a
// leak's former ids. GCC prints the body of a test in an anonymous namespace as a bare "TestBody", which only
// its line tells from another. Call this again with the test's GoogleTest name, once known, for the id that
// Clang gives. A GPU finding with no stack is signed with its function, or else keeps its signature.
void identify(Finding& finding, std::string_view test_name = {});

// "Sizes/Gemm.Split/3" and "Sizes/Gemm/0.Split" are both "Gemm.Split".
std::string uninstantiated_test_name(std::string_view test_name);

// The class that GoogleTest makes of it.
std::string test_class(std::string_view test_name);

// From the stack alone: it reaches main, static initialisation, or a suite's or an environment's set-up
// without passing through a test. False for a stack that ends too early to tell.
bool allocated_outside_tests(const Finding& finding);

// Where a test or the program begins: which of these called a buggy function is no part of the bug.
bool is_entry_point(const FunctionName& function);

}  // namespace sanrun
