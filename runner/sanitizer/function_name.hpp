// Takes a demangled function apart. GCC and Clang spell return types, template arguments, parameters,
// lambdas, ABI tags and clones differently, so none of those is kept.
#pragma once

#include <string>
#include <string_view>

namespace sanrun {

struct FunctionName {
  std::string qualified;  // "ns::Pool::grow"
  std::string owner;      // "Pool"
  std::string name;       // "grow"
  // Visibly private to its source file. GCC prints such a function with no scope at all.
  bool is_local = false;
  bool is_lambda = false;
};

FunctionName split_function_name(std::string_view demangled);

}  // namespace sanrun
