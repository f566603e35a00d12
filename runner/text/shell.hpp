// Words as a POSIX shell must be given them, so that a name stays text whatever it holds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

std::string shell_word(std::string_view word);
std::string shell_command(const std::vector<std::string>& words);

// The other way, with quotes and backslashes but no expansion. Throws UsageError.
std::vector<std::string> split_shell_words(const std::string& command);

}  // namespace sanrun
