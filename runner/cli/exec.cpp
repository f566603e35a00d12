// sanrun exec: becomes one command, in the environment that a test binary would get.
#include <fmt/core.h>

#include <memory>

#include "cli/command.hpp"
#include "cli/environment_flags.hpp"
#include "cli/shell_environment.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"

namespace sanrun {
namespace {

class ExecCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.value("--for", "BINARY", binary_,
                "Work out the environment from this binary, not from the command");
    environment_flags_.declare(flags);
  }

  int execute(const std::vector<std::string>& trailing) override {
    if (trailing.empty()) throw UsageError("no command given; write sanrun exec -- COMMAND...");
    const EnvironmentRequest request = environment_flags_.request();
    const auto program = find_program(trailing.front(), user_variables(request));
    if (!program) {
      throw UsageError(
          fmt::format("{0}: not found on PATH; for a file in this folder, write ./{0}", trailing.front()));
    }
    require_executable(*program);
    replace_process(*program, trailing,
                    prepare_shell_environment(binary_.value_or(*program), request).variables);
  }

 private:
  std::optional<std::string> binary_;
  EnvironmentFlags environment_flags_;
};

}  // namespace

std::unique_ptr<Command> make_exec_command() { return std::make_unique<ExecCommand>(); }

}  // namespace sanrun
