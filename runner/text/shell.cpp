#include "text/shell.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>
#include <cctype>

#include "model/error.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("_-+=%@:,./", {&letter, 1});
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'" + boost::replace_all_copy(std::string(word), "'", "'\\''");
  // Empty quotes change nothing for the shell, and keep a CI system from seeing a command.
  boost::replace_all(quoted, "##[", "##''[");
  boost::replace_all(quoted, "##vso[", "##''vso[");
  if (could_be_ci_command(quoted)) boost::replace_all(quoted, "::", ":'':");
  return quoted + "'";
}

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

std::vector<std::string> split_shell_words(const std::string& command) {
  using Separator = boost::escaped_list_separator<char>;
  try {
    const boost::tokenizer<Separator> pieces(command, Separator("\\", " \t", "\"'"));
    std::vector<std::string> words(pieces.begin(), pieces.end());
    std::erase(words, "");
    return words;
  } catch (const boost::escaped_list_error&) {
    throw UsageError("cannot split '" + command + "' into words; write a backslash twice");
  }
}

}  // namespace sanrun
