#include "gpu/code_fit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/targets.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using TargetIds = std::set<std::string>;

bool needs_xnack_on(std::string_view target) { return contains(target, ":xnack+"); }
bool needs_xnack_off(std::string_view target) { return contains(target, ":xnack-"); }

std::string listed_targets(const TargetIds& targets) { return join({targets.begin(), targets.end()}, ", "); }

// A driver that cannot turn XNACK on stays silent and leaves it off.
std::optional<bool> xnack_in_effect(std::string_view arch, std::optional<bool> asked) {
  const XnackSupport support = xnack_support(arch);
  if (support == XnackSupport::never) return false;
  if (support == XnackSupport::per_process) return asked;
  return support == XnackSupport::with_option && asked == false ? asked : std::nullopt;
}

class CodeFit {
 public:
  CodeFit(const GpuCode& code, std::string_view arch, std::optional<bool> xnack)
      : code_(code), arch_(processor_of(arch)), mode_(xnack_in_effect(arch, xnack)) {}

  std::vector<GpuAdvice> advice() const {
    if (code_.unreadable.empty() && !code_.targets.empty() && !fits(code_.targets)) {
      GpuAdvice fatal = misfit(code_.name, code_.targets);
      fatal.is_fatal = true;
      return {fatal};
    }
    std::vector<GpuAdvice> all;
    if (!code_.unreadable.empty()) all.push_back(unknown_fit());
    for (const auto& [file, targets] : code_.targets_by_file) {
      if (targets.empty() || fits(targets)) continue;
      all.push_back(misfit(file == code_.name ? file : fmt::format("{}: {}", code_.name, file), targets));
    }
    if (const auto unchecked = unchecked_kernels()) all.push_back(*unchecked);
    return all;
  }

 private:
  bool may_suit_processor(std::string_view target) const {
    // SPIR-V is compiled when it is loaded, and a GPU newer than the table may belong to any generic.
    if (!target.starts_with("gfx")) return true;
    if (contains(target, "-generic") && (!is_known_target(arch_) || targets_of_family(target).empty())) {
      return true;
    }
    return arch_matches(target, arch_);
  }

  bool fits(const TargetIds& targets) const {
    return std::ranges::any_of(targets, [&](const std::string& target) {
      const bool needs_other_mode = mode_ && (*mode_ ? needs_xnack_off(target) : needs_xnack_on(target));
      return may_suit_processor(target) && !needs_other_mode;
    });
  }

  GpuAdvice misfit(const std::string& subject, const TargetIds& targets) const {
    const bool only_mode_differs =
        std::ranges::any_of(targets, [&](const std::string& target) { return may_suit_processor(target); });
    if (!only_mode_differs || !supports_xnack(arch_)) {
      return {.text = fmt::format("{} has no GPU code for {}, only for {}", subject, arch_,
                                  listed_targets(targets)),
              .remedy = fmt::format("build it with --offload-arch={}, or run it on another GPU", arch_)};
    }
    const bool is_on = mode_ == true;
    return {.text = fmt::format("{} has no GPU code for {} with HSA_XNACK={:d}, only for {}", subject, arch_,
                                is_on, listed_targets(targets)),
            .remedy = fmt::format("pass --env HSA_XNACK={:d}, or build it with --offload-arch={}:xnack{}",
                                  !is_on, arch_, is_on ? '+' : '-')};
  }

  GpuAdvice unknown_fit() const {
    return {.text = fmt::format("{} has GPU code whose targets cannot be read, so it may not fit {}: {}",
                                code_.name, arch_, join(code_.unreadable, "; ")),
            .remedy = "if kernels fail to load, check the build's targets and set HSA_XNACK to match"};
  }

  std::optional<GpuAdvice> unchecked_kernels() const {
    if (!code_.has_asan || !code_.has_device_checks) return std::nullopt;
    const auto because = [&](std::string_view reason, std::string remedy) {
      return GpuAdvice{.text = fmt::format("{} is built for device ASan, but its kernels go unchecked: {}",
                                           code_.name, reason),
                       .remedy = std::move(remedy)};
    };
    const XnackSupport support = xnack_support(arch_);
    if (support == XnackSupport::never) {
      return because(fmt::format("{} has no XNACK", arch_), "run it on a GPU that has, such as gfx942");
    }
    const bool has_checked_code = std::ranges::any_of(code_.targets, [&](const std::string& target) {
      return needs_xnack_on(target) && may_suit_processor(target);
    });
    if (!has_checked_code && code_.unreadable.empty()) {
      return because(fmt::format("it has no xnack+ code for {}", arch_),
                     fmt::format("build it with --offload-arch={}:xnack+", arch_));
    }
    if (mode_ == false) return because("HSA_XNACK is 0", "pass --env HSA_XNACK=1");
    if (support != XnackSupport::with_option) return std::nullopt;
    return GpuAdvice{.text = fmt::format("{} is built for device ASan, which needs XNACK, and on {} the "
                                         "driver may refuse that in silence",
                                         code_.name, arch_),
                     .remedy = "if kernels fail to load, load amdgpu with noretry=0"};
  }

  const GpuCode& code_;
  std::string arch_;
  std::optional<bool> mode_;
};

}  // namespace

std::vector<GpuAdvice> check_gpu_code(const GpuCode& code, std::string_view device_arch,
                                      std::optional<bool> xnack) {
  if (!processor_of(device_arch).starts_with("gfx")) return {};
  return CodeFit(code, device_arch, xnack).advice();
}

std::optional<bool> preferred_xnack(const GpuCode& code) {
  const auto runs_only_with_xnack_off = [](const std::string& target) {
    const std::vector<std::string> members = targets_of_family(target);
    return needs_xnack_off(target) || (!members.empty() && xnack_support(members[0]) == XnackSupport::never);
  };
  if (std::ranges::any_of(code.targets, needs_xnack_on)) return true;
  if (std::ranges::any_of(code.targets, needs_xnack_off) &&
      std::ranges::all_of(code.targets, runs_only_with_xnack_off)) {
    return false;
  }
  return code.has_asan ? std::optional(true) : std::nullopt;
}

// Clang instruments only xnack+ code. Both modes of one GPU are what libraries build by default, also
// under host-only ASan, so they show no such intent.
bool implies_device_checks(const TargetIds& targets) {
  return std::ranges::any_of(targets, [&](const std::string& target) {
    return needs_xnack_on(target) && std::ranges::none_of(targets, [&](const std::string& other) {
             return needs_xnack_off(other) && processor_of(other) == processor_of(target);
           });
  });
}

}  // namespace sanrun
