// The message is the only part of a UBSan report that GCC and LLVM both print under all options.

#include <array>

#include "logs/report_header.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

struct UbsanMessage {
  std::string_view phrase;
  std::string_view check;
};

// The first match counts.
constexpr auto ubsan_messages = std::to_array<UbsanMessage>({
    {"unsigned integer overflow", "unsigned-integer-overflow"},
    {"signed integer overflow", "signed-integer-overflow"},
    {"cast to an unsigned type to negate", "signed-integer-overflow"},
    {"negation of ", "unsigned-integer-overflow"},
    {" by -1 cannot be represented", "signed-integer-overflow"},
    {"division by zero", "integer-divide-by-zero"},
    {"shift exponent", "shift-exponent"},
    {"left shift of", "shift-base"},
    {"out of bounds for type", "bounds"},
    {"misaligned address", "alignment"},
    {"assumption of ", "alignment"},
    {"with insufficient space for an object", "object-size"},
    {"which does not point to an object of type", "vptr"},
    {"null pointer passed as argument", "nonnull-attribute"},
    {"null pointer returned from function", "returns-nonnull-attribute"},
    {"_Nonnull binding to null", "nullability-assign"},
    {"offset to null pointer", "pointer-overflow"},
    {"applying non-zero offset", "pointer-overflow"},
    {"pointer index expression with base", "pointer-overflow"},
    {" of unsigned offset ", "pointer-overflow"},
    {"null pointer of type", "null"},
    {"not a valid value for type 'bool'", "bool"},
    {"not a valid value for type '_Bool'", "bool"},
    {"not a valid value for type 'const bool'", "bool"},
    {"(aka 'bool')", "bool"},
    {"not a valid value for type", "enum"},
    {"outside the range of representable values", "float-cast-overflow"},
    {"variable length array bound", "vla-bound"},
    {"reached an unreachable program point", "unreachable"},
    {"reached the end of a value-returning function", "return"},
    {"through pointer to incorrect function type", "function"},
    {"passing zero to ", "builtin"},
    {"control flow integrity check", "cfi"},
    {"implicit conversion from type", "implicit-conversion"},
    // The minimal runtime.
    {"add-overflow", "signed-integer-overflow"},
    {"sub-overflow", "signed-integer-overflow"},
    {"mul-overflow", "signed-integer-overflow"},
    {"negate-overflow", "signed-integer-overflow"},
    {"divrem-overflow", "integer-divide-by-zero"},
    {"shift-out-of-bounds", "shift"},
    {"out-of-bounds", "bounds"},
    {"builtin-unreachable", "unreachable"},
    {"missing-return", "return"},
    {"vla-bound-not-positive", "vla-bound"},
    {"float-cast-overflow", "float-cast-overflow"},
    {"invalid-builtin", "builtin"},
    {"function-type-mismatch", "function"},
    {"implicit-conversion", "implicit-conversion"},
    {"nonnull-arg", "nonnull-attribute"},
    {"nonnull-return", "returns-nonnull-attribute"},
    {"pointer-overflow", "pointer-overflow"},
    {"alignment-assumption", "alignment"},
    {"cfi-check-fail", "cfi"},
});

}  // namespace

std::string_view ubsan_check_for(std::string_view message) {
  for (const auto& [phrase, check] : ubsan_messages) {
    if (contains(message, phrase)) return check;
  }
  return "undefined-behavior";
}

}  // namespace sanrun
