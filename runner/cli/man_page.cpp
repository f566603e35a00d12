#include <fmt/core.h>

#include <map>
#include <string_view>

#include "cli/commands.hpp"
#include "model/error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// Left as they are, groff would typeset these so that a command could not be pasted.
std::string roff(std::string_view text) {
  static const std::map<char, std::string_view> escapes{{'\\', R"(\e)"},  {'-', R"(\-)"},   {'\'', R"(\(aq)"},
                                                        {'`', R"(\(ga)"}, {'^', R"(\(ha)"}, {'~', R"(\(ti)"}};
  std::string escaped = text.starts_with('.') ? R"(\&)" : "";
  for (const char letter : text)
    escaped += escapes.contains(letter) ? escapes.at(letter) : std::string_view(&letter, 1);
  return escaped;
}

std::string roff_bold(std::string_view text) { return R"(\fB)" + roff(text) + R"(\fR)"; }
std::string roff_italic(std::string_view text) { return R"(\fI)" + roff(text) + R"(\fR)"; }

std::string roff_item(std::string_view term, std::string_view text) {
  return fmt::format(".TP\n{}\n{}\n", term, roff(text));
}

std::string roff_parameters(const Subcommand& command) {
  std::string text;
  const auto add = [&](const std::string& term, const Setting& row) {
    text += roff_item(row.repeats ? term + " ..." : term, row.help_for(command.id));
  };
  for (const Setting* row : command.operands()) add(roff_italic(row->names), *row);
  for (const Setting* row : command.flags()) {
    const std::string_view placeholder = row->type.placeholder;
    add(roff_bold(join(row->spellings(), ", ")) + (placeholder.empty() ? "" : " " + roff_italic(placeholder)),
        *row);
  }
  return text;
}

std::string roff_synopsis(const Subcommand& command) {
  std::string text = roff_bold("sanrun " + command.name) + " [" + roff_italic("OPTIONS") + "]";
  for (const Setting* operand : command.operands()) {
    const std::string word = roff_italic(operand->names) + (operand->repeats ? "..." : "");
    text += operand->repeats ? " [" + word + "]" : " " + word;
  }
  return text + "\n";
}

std::string roff_command(const Subcommand& command) {
  std::string text = fmt::format(".SS \"sanrun {}\"\n{}.\n", roff(command.name), roff(command.description));
  text += roff_parameters(command);
  for (const Example& example : command.examples) {
    text += fmt::format(".PP\n{}:\n.IP\n.EX\n{}\n.EE\n", roff(example.purpose), roff(example.command_line));
  }
  return text;
}

std::string roff_exit_codes() {
  const auto item = [](int code, std::string_view text) { return roff_item(std::to_string(code), text); };
  return item(exit_code::passed, "Every selected test is accounted for, and nothing that gates is red.") +
         item(exit_code::failed, "A red test or a finding gates.") +
         item(exit_code::usage, "The command, a file or the selection is wrong.") +
         item(exit_code::no_verdict, "No verdict: the tests cannot start, or results are missing.") +
         roff_item(fmt::format("{}+n", exit_code::signal_base),
                   "Stopped by signal n. The reports are still written.");
}

}  // namespace

std::string man_page() {
  std::string page =
      fmt::format(".TH SANRUN 1 \"\" \"sanrun {}\" \"User Commands\"\n.nh\n.ad l\n", SANRUN_VERSION);
  page += ".SH NAME\nsanrun \\- run tests that were built with sanitizers\n.SH SYNOPSIS\n.nf\n";
  for (const Subcommand& command : all_commands()) page += roff_synopsis(command);
  page += ".fi\n.SH DESCRIPTION\n" + roff(program().description) + "\n";
  page += ".SH OPTIONS\n" + roff_parameters(program());
  page += ".SH COMMANDS\n";
  for (const Subcommand& command : all_commands()) page += roff_command(command);
  page += ".SH \"EXIT STATUS\"\n" + roff_exit_codes();
  return page + ".SH \"SEE ALSO\"\nThe manual, in " + roff_italic("share/doc/sanrun") +
         " under the installation's prefix.\n";
}

}  // namespace sanrun
