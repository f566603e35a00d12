#include <fmt/core.h>

#include <string_view>

#include "cli/interface.hpp"
#include "model/error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// Left as they are, groff would typeset these so that a command could not be pasted.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? R"(\&)" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += R"(\e)";
        break;
      case '-':
        escaped += R"(\-)";
        break;
      case '\'':
        escaped += R"(\(aq)";
        break;
      case '`':
        escaped += R"(\(ga)";
        break;
      case '^':
        escaped += R"(\(ha)";
        break;
      case '~':
        escaped += R"(\(ti)";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string roff_bold(std::string_view text) { return R"(\fB)" + roff(text) + R"(\fR)"; }
std::string roff_italic(std::string_view text) { return R"(\fI)" + roff(text) + R"(\fR)"; }

std::string roff_item(std::string_view term, std::string_view text) {
  return fmt::format(".TP\n{}\n{}\n", term, roff(text));
}

std::string roff_parameters(const std::vector<ParameterHelp>& parameters) {
  std::string text;
  for (const ParameterHelp& parameter : parameters) {
    std::vector<std::string> words;
    if (!parameter.names.empty()) words.push_back(roff_bold(join(parameter.names, ", ")));
    if (!parameter.placeholder.empty()) words.push_back(roff_italic(parameter.placeholder));
    if (parameter.repeats) words.emplace_back("...");
    text += roff_item(join(words, " "), parameter.help);
  }
  return text;
}

std::string roff_synopsis(const CommandHelp& command) {
  std::string text = roff_bold("sanrun " + command.name) + " [" + roff_italic("OPTIONS") + "]";
  for (const ParameterHelp& operand : command.operands) {
    const std::string word = roff_italic(operand.placeholder) + (operand.repeats ? "..." : "");
    text += operand.is_required ? " " + word : " [" + word + "]";
  }
  return text + "\n";
}

std::string roff_command(const CommandHelp& command) {
  std::string text = fmt::format(".SS \"sanrun {}\"\n{}.\n", roff(command.name), roff(command.description));
  text += roff_parameters(command.operands) + roff_parameters(command.flags);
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

std::string man_page(const Interface& interface) {
  std::string page =
      fmt::format(".TH SANRUN 1 \"\" \"sanrun {}\" \"User Commands\"\n.nh\n.ad l\n", interface.version);
  page += ".SH NAME\nsanrun \\- run tests that were built with sanitizers\n.SH SYNOPSIS\n.nf\n";
  for (const CommandHelp& command : interface.commands) page += roff_synopsis(command);
  page += ".fi\n.SH DESCRIPTION\n" + roff(interface.program.description) + "\n";
  page += ".SH OPTIONS\n" + roff_parameters(interface.program.flags);
  page += ".SH COMMANDS\n";
  for (const CommandHelp& command : interface.commands) page += roff_command(command);
  page += ".SH \"EXIT STATUS\"\n" + roff_exit_codes();
  return page + ".SH \"SEE ALSO\"\nThe manual, in " + roff_italic("share/doc/sanrun") +
         " under the installation's prefix.\n";
}

}  // namespace sanrun
