#include "findings/allocation_wrappers.hpp"

#include <algorithm>
#include <cctype>

#include "findings/identity.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

// "cJSON_NewItem2" is "c", "json", "new" and "item".
std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words(1);
  bool follows_small_letter = false;
  for (const unsigned char letter : name) {
    if (std::isalpha(letter) == 0 || (std::isupper(letter) != 0 && follows_small_letter))
      words.emplace_back();
    if (std::isalpha(letter) != 0) words.back() += static_cast<char>(std::tolower(letter));
    follows_small_letter = std::islower(letter) != 0;
  }
  return words;
}

template <typename Holds>
bool has_word(const FunctionName& function, Holds holds) {
  const std::vector<std::string> words = words_of_name(function.name);
  const auto is_of_a_test = [](const std::string& word) { return starts_with_any(word, {"test", "leak"}); };
  return !is_entry_point(function) && std::ranges::none_of(words, is_of_a_test) &&
         std::ranges::any_of(words, holds);
}

}  // namespace

bool is_allocation_wrapper(const FunctionName& function) {
  if (function.name.starts_with("operator new")) return true;
  return has_word(function, [&](std::string_view word) {
    if (word.starts_with("dealloc")) return false;
    return word.ends_with("alloc") || is_any(word, {"allocate", "mallocz", "mallocarray", "reallocarray"}) ||
           contains_any(word, {"memalign", "strdup", "strndup", "memdup"}) ||
           function.owner.ends_with("Allocator");
  });
}

bool is_named_like_a_constructor(const FunctionName& function) {
  return has_word(function, [](std::string_view word) { return is_any(word, {"new", "create", "init"}); });
}

}  // namespace sanrun
