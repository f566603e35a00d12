#include <vector>

#include "findings/frames.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

// Removes the bracketed group at the front of `text`. Within parentheses < and > may be operators.
void skip_group(std::string_view& text) {
  int round = 0;
  int other = 0;
  do {
    const char letter = text.front();
    text.remove_prefix(1);
    if (letter == '(') ++round;
    if (letter == ')') --round;
    if (round > 0) continue;
    if (letter == '<' || letter == '[' || letter == '{') ++other;
    if (letter == '>' || letter == ']' || letter == '}') --other;
  } while (!text.empty() && (round > 0 || other > 0));
}

// What follows the word "operator". The target of a conversion is a type, which has many spellings.
std::string_view operator_symbol(std::string_view text) {
  for (const std::string_view symbol : {"()", "[]", " new[]", " new", " delete[]", " delete"}) {
    if (text.starts_with(symbol)) return symbol;
  }
  if (text.starts_with(' ')) return " cast";
  for (const std::string_view symbol : {"<<=", "<=>", "<<", "<=", "<"}) {
    if (text.starts_with(symbol)) return symbol;
  }
  return text.substr(0, text.find_first_not_of("+-*/%^&|~!=>,"));
}

bool consume_qualifier(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" :*", 1));
  return is_any(word, {" const", " volatile", " &", " &&"}) && consume(text, word);
}

// The scopes and the name, outermost first.
std::vector<std::string> name_parts(std::string_view text) {
  std::vector<std::string> parts(1);
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of("(<[{: "));
    if (word.starts_with("operator") && word.find_first_of("+-*/%^&|~!=>,", 8) == 8) {
      parts.back() = "operator" + std::string(operator_symbol(text.substr(8)));
      break;
    }
    parts.back() += word;
    text.remove_prefix(word.size());
    if (word == "operator") {
      parts.back() += operator_symbol(text);
      // Only a lambda's or a local class's own scopes can follow.
      const auto inner = text.rfind("::operator()");
      if (inner == std::string_view::npos || !contains_any(text.substr(0, inner), {")::", "const::"})) break;
      text.remove_prefix(inner);
    } else if (consume(text, "::") || consume(text, ":")) {
      if (!parts.back().empty()) parts.emplace_back();
    } else if (text.starts_with(' ')) {
      if (consume_qualifier(text)) continue;
      text.remove_prefix(1);
      if (!starts_with_any(text, {"[", "<"})) parts.assign(1, {});  // it was the return type
    } else if (!text.empty()) {
      skip_group(text);
    }
  }
  return parts;
}

}  // namespace

FunctionName split_function_name(std::string_view demangled) {
  std::vector<std::string> parts = name_parts(text_before(text_before(demangled, " [clone "), " (."));
  if (parts.size() > 1 && parts.back().empty()) parts.pop_back();
  // "grow.part.0" and "grow.cold" are pieces of grow.
  if (const auto dot = parts.back().find('.', 1); dot != std::string::npos) parts.back().resize(dot);
  FunctionName function{.qualified = join(parts, "::"), .name = parts.back()};
  if (parts.size() > 1) function.owner = parts[parts.size() - 2];
  function.is_local = contains_any(
      demangled, {"(anonymous namespace)", "$_", "{lambda", "'lambda", "<lambda", ")::", ") const::"});
  // GCC prints a lambda and a local function object alike.
  function.is_lambda = is_any(function.name, {"operator()", "_FUN", "__invoke"}) &&
                       (function.is_local || function.owner.empty());
  return function;
}

}  // namespace sanrun
