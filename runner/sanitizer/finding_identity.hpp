// Gives a finding its place in the user's code and an id that survives a rebuild, moved lines, another
// directory, another compiler and another machine.
#pragma once

#include <string>
#include <string_view>

#include "model/finding.hpp"
#include "sanitizer/function_name.hpp"

namespace sanrun {

inline constexpr std::string_view leak_kind = "memory-leak";

// Sets is_user_code, function, file, line, signature and id from the tool, the kind and the stacks.
// GCC prints the body of a test in an anonymous namespace as a bare "TestBody", which only its line tells
// from another. Call this again with the test's GoogleTest name, once known, for the id that Clang gives.
// A GPU finding with no stack is signed with its function, or else keeps its signature.
void identify(Finding& finding, std::string_view test_name = {});

// "Sizes/Gemm.Split/3" and "Sizes/Gemm/0.Split" are both "Gemm.Split".
std::string uninstantiated_test_name(std::string_view test_name);

// From the stack alone: it reaches main, static initialisation, or a suite's or an environment's set-up
// without passing through a test. False for a stack that ends too early to tell.
bool allocated_outside_tests(const Finding& finding);

// Where a test or the program begins: which of these called a buggy function is no part of the bug.
bool is_entry_point(const FunctionName& function);

}  // namespace sanrun
