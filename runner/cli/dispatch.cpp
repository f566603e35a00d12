#include "cli/dispatch.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <map>

#include "app/messages.hpp"
#include "cli/commands.hpp"
#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/own_process.hpp"
#include "os/self.hpp"
#include "os/system_error.hpp"
#include "os/terminal.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

constexpr EnumNames<HelpGroup, 8> help_titles{
    {"Options", "Suites and binaries", "CTest", "Shards", "Verdicts", "Environment", "GPUs", "Processes"}};

// Such as ctest's -LE. CLI11 cannot declare one, so it is given the row's other name.
bool has_long_name_with_one_dash(const Setting& row) {
  return !row.is_operand() && !row.flag().starts_with("--") && row.flag().size() > 2;
}

std::vector<std::string> with_names_for_cli11(std::vector<std::string> words) {
  for (const Setting& row : all_settings()) {
    if (has_long_name_with_one_dash(row)) std::ranges::replace(words, row.flag(), row.spellings().back());
  }
  return words;
}

CLI::Option* declare_flag(CLI::App& app, const Setting& row, std::string help, Settings& settings) {
  std::string names(row.names);
  if (has_long_name_with_one_dash(row)) {
    names = row.spellings().back();
    help += fmt::format(" (also {})", row.flag());
  }
  // CLI11 gives a flag that has no value this one.
  if (row.type.has_optional_value) {
    return app.add_flag(names)->description(help)->each(
        [&](const std::string& text) { settings.add(row, text == "true" ? "" : text); });
  }
  if (row.type.kind == ValueType::Kind::toggle)
    return app.add_flag_callback(names, [&] { settings.add(row, "on"); }, help);
  const auto add = [&](const std::string& text) { settings.add(row, text); };
  const auto add_each = [add](const std::vector<std::string>& texts) { std::ranges::for_each(texts, add); };
  CLI::Option* const option = row.repeats
                                  ? app.add_option_function<std::vector<std::string>>(names, add_each, help)
                                  : app.add_option_function<std::string>(names, add, help);
  if (row.is_operand()) return option->type_name("")->required(!row.repeats);
  option->type_name(std::string(row.type.placeholder));
  return row.repeats ? option->allow_extra_args(false) : option->take_last();
}

void declare_flags(CLI::App& app, const Subcommand& entry, Settings& settings) {
  for (const Setting* row : entry.operands()) declare_flag(app, *row, row->help_for(entry.id), settings);
  for (const Setting* row : entry.flags()) {
    if (row == &setting::help) continue;  // CLI11 has its own
    declare_flag(app, *row, row->help_for(entry.id), settings)
        ->group(std::string(help_titles.name_of(row->group)));
  }
}

std::string examples_footer(const std::vector<Example>& examples) {
  std::string text = "Examples:";
  for (const Example& example : examples)
    text += fmt::format("\n  # {}\n  {}", example.purpose, example.command_line);
  return text;
}

std::string explain_parse_error(const CLI::ParseError& error, const CLI::App& app,
                                const std::vector<Subcommand>& commands) {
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
      for (const Subcommand& entry : commands) valid.push_back(entry.name);
    }
    return fmt::format(
        "{} ({})", unknown_name(is_flag ? "flag" : "command", word.substr(0, word.find('=')), valid), help);
  }
  return fmt::format("{}; {}", error.what(), help);
}

int parse_and_execute(const std::vector<std::string>& words) {
  CLI::App app(program().description, program().name);
  app.set_version_flag(setting::version.flag(), "sanrun " SANRUN_VERSION);
  app.require_subcommand(0, 1);
  const std::vector<Subcommand> commands = all_commands();
  Settings settings;
  settings.inherited = inherited_environment();
  for (const Subcommand& entry : commands)
    declare_flags(*app.add_subcommand(entry.name, entry.description)->footer(examples_footer(entry.examples)),
                  entry, settings);

  app.footer("sanrun COMMAND --help shows a command's flags and examples.");

  // The build runs this command. An empty group hides it from the help.
  const std::map<std::string, std::string (*)()> generators{
      {"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
  std::string generated;
  CLI::App& generate =
      *app.add_subcommand("generate", "Print the man page or a shell's completions")->group("");
  generate.add_option("WHAT", generated)->required()->check(CLI::IsMember(generators));

  const auto separator = std::ranges::find(words, "--");
  try {
    app.parse(with_names_for_cli11({std::make_reverse_iterator(separator), words.rend()}));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(explain_parse_error(error, app, commands));
  }
  if (generate.parsed()) {
    fmt::print("{}", generators.at(generated)());
    return exit_code::passed;
  }
  if (settings.is_on(setting::verbose)) spdlog::set_level(spdlog::level::debug);

  if (separator != words.end()) settings.arguments.assign(separator + 1, words.end());
  for (const Subcommand& entry : commands) {
    if (!app.got_subcommand(entry.name)) continue;
    if (!settings.arguments.empty() && !entry.refusal_of_arguments.empty())
      throw UsageError(entry.refusal_of_arguments);
    return entry.execute(settings);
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
  prepare_own_process();
  start_messages();
  const int code = execute_and_explain(words);
  finish_messages(code);
  return code;
}

}  // namespace sanrun
