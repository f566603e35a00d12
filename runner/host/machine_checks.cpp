#include "host/machine_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "os/kernel.hpp"
#include "os/self.hpp"

namespace sanrun {
namespace {

bool reserves_shadow(const TestEnvironment& environment) {
  const std::optional<Tool> tool = environment.binary.main_tool();
  return tool && tool != Tool::ubsan;
}

// Whether its runtime copes with more than 28 random bits. GCC's does not show its age.
std::optional<bool> bears_random_bits(const TestEnvironment& environment) {
  const BinaryInfo& binary = environment.binary;
  if (!reserves_shadow(environment)) return true;
  if (binary.has_gcc_runtime || binary.clang_version == 0) return std::nullopt;
  return binary.clang_version >= (binary.main_tool() == Tool::asan ? 17 : 18);
}

class MachineChecker {
 public:
  MachineChecker(const Environment& variables, std::vector<const TestEnvironment*> binaries)
      : kernel_(kernel_settings(variables)), binaries_(std::move(binaries)) {}

  Check address_space() const {
    constexpr std::uint64_t shadow_bytes = std::uint64_t{21} << 40U;  // ASan's; TSan and MSan take more
    const std::uint64_t limit = address_space_limit();
    if (limit == std::numeric_limits<std::uint64_t>::max())
      return {.topic = "address space", .text = "no limit"};
    const std::string text = fmt::format("the address space is limited to {} MiB", limit >> 20U);
    if (limit >= shadow_bytes) return {.topic = "address space", .text = text};
    return fault(
        reserves_shadow, "address space", text + ", and a sanitizer reserves terabytes",
        "lift `ulimit -v` and `ulimit -d`, and cap memory with the option hard_rss_limit_mb instead");
  }

  Check overcommit() const {
    const auto mode = kernel_.overcommit_memory;
    if (mode != 2) return as_read("overcommit", "vm.overcommit_memory", mode);
    return fault(reserves_shadow, "overcommit",
                 "vm.overcommit_memory is 2, which refuses the terabytes that a sanitizer reserves",
                 "run `sysctl vm.overcommit_memory=0` on the host");
  }

  Check random_bits(bool may_guess) const {
    const auto bits = kernel_.mmap_rnd_bits;
    const bool may_suffer = binaries_.empty() || any([&](const TestEnvironment& each) {
                              return !bears_random_bits(each).value_or(!may_guess);
                            });
    if (bits.value_or(0) <= 28 || !kernel_.randomizes_addresses || !may_suffer)
      return as_read("aslr", "vm.mmap_rnd_bits", bits);
    return {CheckLevel::warning, "aslr",
            fmt::format("vm.mmap_rnd_bits is {}, at which runtimes from before 2024 crash or hang at random",
                        *bits),
            "run `sysctl vm.mmap_rnd_bits=28`, start sanrun under `setarch -R`, or build with LLVM 18.1 or "
            "newer"};
  }

  Check ptrace() const {
    const auto checks_leaks = [](const TestEnvironment& each) { return each.checks_leaks; };
    const auto scope = kernel_.ptrace_scope;
    if (scope == 3 || (scope == 2 && !kernel_.may_always_ptrace)) {
      return fault(
          checks_leaks, "ptrace",
          fmt::format("kernel.yama.ptrace_scope is {}, and the leak check needs ptrace", *scope),
          scope == 3 ? "set it to 1 in /etc/sysctl.d, and reboot"
                     : "run `sysctl kernel.yama.ptrace_scope=1`, or give the container --cap-add SYS_PTRACE");
    }
    if (kernel_.is_traced) {
      Check traced = fault(checks_leaks, "ptrace",
                           "sanrun is being traced, and the leak check fails in a traced process",
                           "run outside gdb and strace");
      traced.level = std::min(traced.level, CheckLevel::warning);  // the tracer may leave children alone
      return traced;
    }
    return {.topic = "ptrace", .text = "no tracer, and no kernel setting forbids it"};
  }

 private:
  template <typename Predicate>
  bool any(Predicate holds) const {
    return std::ranges::any_of(binaries_, [&](const TestEnvironment* each) { return holds(*each); });
  }

  template <typename Predicate>
  Check fault(Predicate suffers, std::string topic, std::string text, std::string remedy) const {
    if (!binaries_.empty() && !any(suffers)) {
      return {.topic = std::move(topic), .text = text + "; no binary given depends on that"};
    }
    return {binaries_.empty() ? CheckLevel::warning : CheckLevel::error, std::move(topic), std::move(text),
            std::move(remedy)};
  }

  static Check as_read(std::string topic, std::string_view name, std::optional<unsigned> value) {
    return {
        .topic = std::move(topic),
        .text = value ? fmt::format("{} is {}", name, *value) : fmt::format("{} cannot be read here", name)};
  }

  KernelSettings kernel_;
  std::vector<const TestEnvironment*> binaries_;
};

}  // namespace

std::vector<Check> check_machine(const Environment& variables,
                                 const std::vector<const TestEnvironment*>& binaries, bool may_guess) {
  const MachineChecker checker(variables, binaries);
  std::vector<Check> checks = {checker.address_space(), checker.overcommit(), checker.random_bits(may_guess),
                               checker.ptrace()};
  if (const auto mode = value_of(variables, "HSA_XNACK"); mode && mode != "0" && mode != "1") {
    checks.push_back({CheckLevel::warning, "xnack",
                      fmt::format("HSA_XNACK is '{}', which ROCm ignores", *mode),
                      "set it to 0 or 1, or unset it"});
  }
  return checks;
}

std::vector<Advice> machine_warnings(const TestEnvironment& environment) {
  std::vector<Advice> warnings;
  for (const Check& check : check_machine(environment.variables, {&environment}, false)) {
    if (check.level != CheckLevel::ok) warnings.push_back({check.text, check.remedy});
  }
  return warnings;
}

}  // namespace sanrun
