#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "cli/commands.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

enum class OfferedPaths : std::uint8_t { none, folders, all };

struct Offer {
  std::vector<std::string> words;
  OfferedPaths paths = OfferedPaths::none;
};

// A placeholder says what to offer: its parts in lower case are words to be typed as they are.
Offer offer_for(const Setting& row) {
  Offer offer;
  for (const std::string_view choice : split(row.type.placeholder, '|')) {
    for (const std::string_view part : split(choice, ',')) {
      if (part == lower_case(part)) {
        offer.words.emplace_back(part);
      } else if (part == "DIR") {
        offer.paths = std::max(offer.paths, OfferedPaths::folders);
      } else if (part == "FILE" || part == "BINARY" || part == "COMMAND") {
        offer.paths = OfferedPaths::all;
      }
    }
  }
  return offer;
}

OfferedPaths operand_paths(const Subcommand& command) {
  OfferedPaths paths = OfferedPaths::none;
  for (const Setting* operand : command.operands()) paths = std::max(paths, offer_for(*operand).paths);
  return paths;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::vector<std::string> flag_names(const Subcommand& command) {
  std::vector<std::string> names;
  for (const Setting* flag : command.flags()) std::ranges::copy(flag->spellings(), std::back_inserter(names));
  return names;
}

std::string bash_case(std::string_view pattern, const Offer& offer) {
  std::string action = "words=" + shell_word(join(offer.words, " "));
  if (offer.paths == OfferedPaths::folders) action += " paths=dirnames";
  if (offer.paths == OfferedPaths::all) action += " paths=default";
  return fmt::format("    {}) {} ;;\n", pattern, action);
}

std::string bash_cases(const Subcommand& command) {
  std::string cases;
  for (const Setting* flag : command.flags()) {
    if (flag->type.placeholder.empty()) continue;
    for (const std::string& name : flag->spellings())
      cases += bash_case(fmt::format("{}:{}:*", command.name, name), offer_for(*flag));
  }
  return cases + bash_case(command.name + ":*:-", {.words = flag_names(command)}) +
         bash_case(command.name + ":*", {.paths = operand_paths(command)});
}

std::string zsh_action(const Offer& offer) {
  if (offer.paths == OfferedPaths::folders) return "_files -/";
  if (offer.paths == OfferedPaths::all) return "_files";
  return offer.words.empty() ? " " : "(" + join(offer.words, " ") + ")";
}

std::string zsh_flags(const Subcommand& command) {
  std::string text;
  for (const Setting* flag : command.flags()) {
    for (const std::string& name : flag->spellings()) {
      const bool takes_value = !flag->type.placeholder.empty();
      std::string spec = (flag->repeats ? "*" : "") + name;
      if (takes_value) spec += name.starts_with("--") ? "=" : "+";
      spec += "[" + with_backslashes(flag->help_for(command.id), R"(\[]:)") + "]";
      if (takes_value)
        spec += ":" + with_backslashes(flag->type.placeholder, ":") + ":" + zsh_action(offer_for(*flag));
      text += " \\\n      " + shell_word(spec);
    }
  }
  return text;
}

std::string fish_word(std::string_view text) { return "'" + with_backslashes(text, R"(\')") + "'"; }

std::string fish_offer(const Offer& offer) {
  if (offer.paths == OfferedPaths::all) return " -F";
  std::vector<std::string> words = offer.words;
  if (offer.paths == OfferedPaths::folders) words.emplace_back("(__fish_complete_directories)");
  return " -f -a " + fish_word(join(words, " "));
}

std::string fish_flags(std::string_view start, const Subcommand& command) {
  std::string text;
  for (const Setting* flag : command.flags()) {
    text += start;
    for (const std::string& name : flag->spellings())
      text += name.starts_with("--") ? " -l " + name.substr(2)
                                     : (name.size() > 2 ? " -o " : " -s ") + name.substr(1);
    if (!flag->type.placeholder.empty()) text += " -r" + fish_offer(offer_for(*flag));
    text += " -d " + fish_word(flag->help_for(command.id)) + "\n";
  }
  return text;
}

}  // namespace

std::string bash_completion() {
  Offer first_words;
  std::string cases;
  for (const Subcommand& command : all_commands()) {
    first_words.words.push_back(command.name);
    cases += bash_cases(command);
  }
  cases = bash_case(":*:-", {.words = flag_names(program())}) + bash_case(":*", first_words) + cases;
  return R"bash(# shellcheck shell=bash
_sanrun() {
  local typed=$2 previous=$3 command='' words='' paths='' word
  ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
  for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
    if [[ $word == -- ]]; then command=--; fi
  done
  case $command:$previous:${typed:0:1} in
    --:*) paths=default ;;
)bash" + cases +
         R"bash(  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
  if [[ $paths ]]; then compopt -o "$paths"; fi
}
complete -F _sanrun sanrun
)bash";
}

std::string zsh_completion() {
  std::string commands;
  std::string cases;
  for (const Subcommand& command : all_commands()) {
    commands += "  " + shell_word(command.name + ":" + command.description) + "\n";
    const std::string operands = "*:operand:" + zsh_action({.paths = operand_paths(command)});
    cases += fmt::format("  {})\n    _arguments{} \\\n      {} ;;\n", command.name, zsh_flags(command),
                         shell_word(operands));
  }
  return fmt::format(R"zsh(#compdef sanrun
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _arguments{} \
      '1:command:{{_describe command subcommands}}'
  return
fi
if ((${{words[(i)--]}} < CURRENT)); then
  _files
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)zsh",
                     commands, zsh_flags(program()), cases);
}

std::string fish_completion() {
  const std::string first = "complete -c sanrun -n __fish_use_subcommand";
  std::string text = "complete -c sanrun -n 'contains -- -- (commandline -opc)' -F\n";
  text += fish_flags(first, program());
  for (const Subcommand& command : all_commands()) {
    const std::string start =
        fmt::format("complete -c sanrun -n '__fish_seen_subcommand_from {}'", command.name);
    text += fmt::format("{} -f -a {} -d {}\n", first, command.name, fish_word(command.description));
    // Files are fish's default. To ask for them here would offer them after every flag too.
    if (const OfferedPaths paths = operand_paths(command); paths != OfferedPaths::all)
      text += start + fish_offer({.paths = paths}) + "\n";
    text += fish_flags(start, command);
  }
  return text;
}

}  // namespace sanrun
