#include "cli/dispatch.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands.hpp"
#include "model/error.hpp"
#include "os/errands.hpp"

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

int parse_and_execute(const std::vector<std::string>& words) {
  CLI::App app("Runs sanitized tests in isolated batches, and pins each report on its test.", "sanrun");
  app.set_version_flag("--version", "sanrun " SANRUN_VERSION);
  app.require_subcommand(0, 1);
  const std::vector<NamedCommand> commands = all_commands();
  bool verbose = false;
  for (const NamedCommand& entry : commands) {
    Flags flags(*app.add_subcommand(entry.name, entry.description));
    entry.command->declare(flags);
    flags.toggle("-v,--verbose", verbose, "Log what sanrun does to stderr");
  }

  const auto separator = std::ranges::find(words, "--");
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(separator), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see --help");
  }
  if (verbose) spdlog::set_level(spdlog::level::debug);

  const std::vector<std::string> trailing(separator == words.end() ? separator : separator + 1, words.end());
  for (const NamedCommand& entry : commands) {
    if (app.got_subcommand(entry.name)) return entry.command->execute(trailing);
  }
  throw UsageError("no command given; see sanrun --help");
}

}  // namespace

int dispatch(const std::vector<std::string>& words) {
  spdlog::set_default_logger(spdlog::stderr_logger_st("sanrun"));
  spdlog::set_pattern("sanrun: %l: %v");
  try {
    return parse_and_execute(words);
  } catch (const StoppedBySignal& stop) {
    return exit_code::signal_base + stop.signal;
  } catch (const UsageError& error) {
    spdlog::error(error.what());
    return exit_code::usage;
  } catch (const std::exception& error) {
    spdlog::error(error.what());
    return exit_code::no_verdict;
  }
}

}  // namespace sanrun
