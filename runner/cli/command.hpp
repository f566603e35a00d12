// One subcommand. It declares its flags through Flags, which keeps CLI11's heavy header to one file.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming): the library's own name
class App;
}

namespace sanrun {

class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(&app) {}

  void toggle(const std::string& names, bool& target, const std::string& help);
  // Given twice, the last one counts.
  void value(const std::string& names, const std::string& placeholder, std::optional<std::string>& target,
             const std::string& help);
  void repeated(const std::string& names, const std::string& placeholder, std::vector<std::string>& target,
                const std::string& help);
  void operand(const std::string& placeholder, std::string& target, const std::string& help);
  void operands(const std::string& placeholder, std::vector<std::string>& target, const std::string& help);

 private:
  CLI::App* app_;
};

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual void declare(Flags& flags) = 0;
  // `trailing` holds the words after "--". Returns the exit code, or throws UsageError or MachineError.
  virtual int execute(const std::vector<std::string>& trailing) = 0;
};

}  // namespace sanrun
