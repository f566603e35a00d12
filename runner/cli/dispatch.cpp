#include "cli/dispatch.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <map>

#include "cli/commands.hpp"
#include "cli/interface.hpp"
#include "cli/messages.hpp"
#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/system_error.hpp"
#include "os/terminal.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {

void Flags::toggle(const std::string& names, bool& target, const std::string& help) {
  app_->add_flag(names, target, help);
}

void Flags::value(const std::string& names, const std::string& placeholder,
                  std::optional<std::string>& target, const std::string& help) {
  app_->add_option_function<std::string>(
          names, [&target](const std::string& text) { target = text; }, help)
      ->type_name(placeholder)
      ->take_last();
}

void Flags::repeated(const std::string& names, const std::string& placeholder,
                     std::vector<std::string>& target, const std::string& help) {
  app_->add_option(names, target, help)->type_name(placeholder)->allow_extra_args(false);
}

void Flags::operand(const std::string& placeholder, std::string& target, const std::string& help) {
  app_->add_option(placeholder, target, help)->type_name("")->required();
}

void Flags::operands(const std::string& placeholder, std::vector<std::string>& target,
                     const std::string& help) {
  app_->add_option(placeholder, target, help)->type_name("");
}

namespace {

std::vector<std::string> dashed_names(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

CommandHelp help_of(const CLI::App& app, const std::vector<Example>& examples = {}) {
  CommandHelp command{.name = app.get_name(), .description = app.get_description(), .examples = examples};
  for (const CLI::Option* option : app.get_options()) {
    const bool is_operand = option->get_positional();
    const std::string value = option->get_items_expected_max() == 0 ? "" : option->get_type_name();
    (is_operand ? command.operands : command.flags)
        .push_back({.names = dashed_names(*option),
                    .placeholder = is_operand ? option->get_name() : value,
                    .help = option->get_description(),
                    .repeats = option->get_expected_max() > 1,
                    .is_required = option->get_required()});
  }
  return command;
}

Interface interface_of(const CLI::App& app, const std::vector<NamedCommand>& commands) {
  Interface interface{.version = SANRUN_VERSION, .program = help_of(app)};
  for (const NamedCommand& entry : commands)
    interface.commands.push_back(help_of(*app.get_subcommand(entry.name), entry.examples));
  return interface;
}

std::string examples_footer(const std::vector<Example>& examples) {
  std::string text = "Examples:";
  for (const Example& example : examples)
    text += fmt::format("\n  # {}\n  {}", example.purpose, example.command_line);
  return text;
}

std::string explain_parse_error(const CLI::ParseError& error, const CLI::App& app,
                                const std::vector<NamedCommand>& commands) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& scope = chosen.empty() || app.remaining_size() > 0 ? app : *chosen.front();
  const std::string help =
      &scope == &app ? "see sanrun --help" : fmt::format("see sanrun {} --help", scope.get_name());
  for (const std::string& word : scope.remaining()) {
    const bool is_flag = word.starts_with('-');
    if (!is_flag && &scope != &app) continue;
    std::vector<std::string> valid;
    if (is_flag) {
      for (const CLI::Option* option : scope.get_options()) {
        for (const std::string& name : option->get_lnames()) valid.push_back("--" + name);
      }
    } else {
      for (const NamedCommand& entry : commands) valid.push_back(entry.name);
    }
    return fmt::format(
        "{} ({})", unknown_name(is_flag ? "flag" : "command", word.substr(0, word.find('=')), valid), help);
  }
  return fmt::format("{}; {}", error.what(), help);
}

int parse_and_execute(const std::vector<std::string>& words) {
  CLI::App app("Runs sanitized tests in isolated batches, and pins each report on its test.", "sanrun");
  app.set_version_flag("--version", "sanrun " SANRUN_VERSION);
  app.require_subcommand(0, 1);
  const std::vector<NamedCommand> commands = all_commands();
  bool verbose = false;
  for (const NamedCommand& entry : commands) {
    Flags flags(*app.add_subcommand(entry.name, entry.description)->footer(examples_footer(entry.examples)));
    entry.command->declare(flags);
    flags.toggle("-v,--verbose", verbose, "Log what sanrun does to stderr");
  }

  app.footer("sanrun COMMAND --help shows a command's flags and examples.");

  // The build runs this command. An empty group hides it from the help.
  const std::map<std::string, std::string (*)(const Interface&)> generators{
      {"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
  std::string generated;
  CLI::App& generate =
      *app.add_subcommand("generate", "Print the man page or a shell's completions")->group("");
  generate.add_option("WHAT", generated)->required()->check(CLI::IsMember(generators));

  const auto separator = std::ranges::find(words, "--");
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(separator), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(explain_parse_error(error, app, commands));
  }
  if (generate.parsed()) {
    fmt::print("{}", generators.at(generated)(interface_of(app, commands)));
    return exit_code::passed;
  }
  if (verbose) spdlog::set_level(spdlog::level::debug);

  const std::vector<std::string> trailing(separator == words.end() ? separator : separator + 1, words.end());
  for (const NamedCommand& entry : commands) {
    if (app.got_subcommand(entry.name)) return entry.command->execute(trailing);
  }
  throw UsageError("no command given; see sanrun --help");
}

int execute_and_explain(const std::vector<std::string>& words) {
  try {
    const int code = parse_and_execute(words);
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw MachineError("cannot write to stdout");
    return code;
  } catch (const StoppedBySignal& stop) {
    return exit_code::signal_base + stop.signal;
  } catch (const UsageError& error) {
    // It quotes the input, which may be one line of megabytes.
    constexpr std::size_t longest_refusal = 4096;
    spdlog::error(head_and_tail(error.what(), longest_refusal));
    return exit_code::usage;
  } catch (const std::system_error& error) {
    spdlog::error(with_remedy(error));
    return exit_code::no_verdict;
  } catch (const std::exception& error) {
    spdlog::error(error.what());
    return exit_code::no_verdict;
  }
}

}  // namespace

int dispatch(const std::vector<std::string>& words) {
  reserve_standard_streams();
  fail_writes_instead_of(SIGXFSZ);
  start_messages();
  const int code = execute_and_explain(words);
  finish_messages(code);
  return code;
}

}  // namespace sanrun
