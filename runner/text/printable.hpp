// Makes any bytes safe to show. Test names and output can hold anything, and must stay text.
#pragma once

#include <string>
#include <string_view>

namespace sanrun {

// Valid UTF-8 that XML can hold. Control characters but for tab and newline are spelled out: "\x1b".
std::string visible_text(std::string_view bytes);

// The same for a terminal or a CI log, where no line of it can act as a workflow command.
std::string printable(std::string_view bytes);
// The same on one line.
std::string printable_line(std::string_view bytes);
// The same for JSON text, which keeps its meaning.
std::string printable_json(std::string json);

// For text that has to be printed exactly or not at all.
bool could_be_ci_command(std::string_view bytes);

}  // namespace sanrun
