// sanrun env: prints a binary's environment for a shell to eval.
#include <fmt/core.h>

#include <memory>

#include "cli/command.hpp"
#include "cli/environment_flags.hpp"
#include "cli/shell_environment.hpp"
#include "model/error.hpp"
#include "text/shell.hpp"

namespace sanrun {
namespace {

class EnvCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.operand("BINARY", binary_, "The test binary");
    environment_flags_.declare(flags);
  }

  int execute(const std::vector<std::string>& trailing) override {
    if (!trailing.empty()) throw UsageError("env runs nothing; use sanrun exec -- COMMAND...");
    const TestEnvironment environment = prepare_shell_environment(binary_, environment_flags_.request());
    for (const auto& [name, value] : environment.changed)
      fmt::print("export {}={}\n", name, shell_word(value));
    return exit_code::passed;
  }

 private:
  std::string binary_;
  EnvironmentFlags environment_flags_;
};

}  // namespace

std::unique_ptr<Command> make_env_command() { return std::make_unique<EnvCommand>(); }

}  // namespace sanrun
