#include <algorithm>
#include <boost/core/demangle.hpp>
#include <optional>
#include <utility>

#include "findings/frames.hpp"
#include "findings/identity.hpp"
#include "gpu_faults/readers.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

// A map of nearby memory and the progress of a core dump lie between the lines of one fault.
constexpr int lines_within_one_fault = 50;
constexpr std::size_t fault_text_limit = std::size_t{64} * 1024;

struct FaultWording {
  std::string_view start;
  std::string_view also;    // must follow, so that a mention of the words is no fault
  std::string_view reason;  // precedes the cause; empty if the line gives none
  std::string_view kind;
};

constexpr auto fault_wordings = std::to_array<FaultWording>({
    {"Memory access fault by GPU node-", "(Agent handle: ", "Reason: ", memory_fault_kind},
    {"Memory critical error by agent node-", "(Agent handle: ", "Reason: ", memory_fault_kind},
    {"Memory Fault Error [", "GPU index: ", "", memory_fault_kind},
    {"HW Exception by GPU node-", "(Agent handle: ", "reason :", gpu_hang_kind},
    {"Callback: Queue ", "borting with error :", "with error :", queue_abort_kind},
    {"Device::callbackQueue ", "borting with error :", "with error :", queue_abort_kind},
    {"Queue error", " HSA_STATUS_ERROR", " ", queue_abort_kind},
    {"Queue at 0x", " inactivated due to async error", "async error:", queue_abort_kind},
});

std::string reason_of_fault(std::string_view line, const FaultWording& wording) {
  if (wording.reason.empty()) return {};
  if (const auto status = line.find("HSA_STATUS_ERROR"); status != std::string_view::npos)
    return std::string(line.substr(status, line.find_first_of(": ", status) - status));
  return std::string(trim(text_before(text_after(line, wording.reason).value_or(""), ".")));
}

// "[host: h, GPU index: 0, kernel: NAME]"
std::string kernel_of_fault(std::string_view line) {
  std::string_view name = text_after(line, ", kernel: ").value_or("");
  name = trim(name.substr(0, name.rfind(']')));
  consume_back(name, ".kd");
  if (is_any(lower_case(name), {"unknown", "<unknown>", "(null)", "n/a"})) return {};
  const std::string printed(name);
  return split_function_name(name.starts_with("_Z") ? boost::core::demangle(printed.c_str()) : printed)
      .qualified;
}

std::optional<Finding> fault_in(std::string_view line) {
  for (const FaultWording& wording : fault_wordings) {
    const auto start = line.find(wording.start);
    if (start == std::string_view::npos || !contains(line.substr(start), wording.also)) continue;
    line = trim(line.substr(start));
    Finding fault{.tool = Tool::gpu,
                  .kind = std::string(wording.kind),
                  .summary = reason_of_fault(line, wording),
                  .function = kernel_of_fault(line),
                  .text = std::string(line) + "\n"};
    if (contains(fault.summary, "ECC")) fault.kind = ecc_error_kind;
    if (contains(fault.summary, "hang recovery")) fault.kind = gpu_hang_kind;
    return fault;
  }
  return std::nullopt;
}

bool tells_more(const Finding& line, const Finding& fault) {
  if (line.kind == fault.kind) return fault.summary.empty();
  return std::ranges::find(rocm_fault_kinds, line.kind) < std::ranges::find(rocm_fault_kinds, fault.kind);
}

void add_to_fault(const Finding& line, Finding& fault) {
  if (fault.function.empty()) fault.function = line.function;
  const bool leads = tells_more(line, fault);
  if (leads) std::tie(fault.kind, fault.summary) = std::tie(line.kind, line.summary);
  if (fault.text.size() < fault_text_limit) fault.text.insert(leads ? 0 : fault.text.size(), line.text);
}

bool name_different_kernels(const Finding& one, const Finding& other) {
  return !one.function.empty() && !other.function.empty() && one.function != other.function;
}

}  // namespace

void RocmFaultReader::read(const LabelledLine& line) {
  const auto open = open_.find(line.label);
  auto fault = fault_in(line.text);
  if (!fault) {
    if (open == open_.end()) return;
    if (++open->second.lines_since > lines_within_one_fault || contains(line.text, "[ RUN      ]"))
      open_.erase(open);
  } else if (open == open_.end() || name_different_kernels(*fault, faults_[open->second.index])) {
    open_[line.label] = {.index = faults_.size()};
    faults_.push_back(std::move(*fault));
  } else {
    open->second.lines_since = 0;
    add_to_fault(*fault, faults_[open->second.index]);
  }
}

std::vector<Finding> RocmFaultReader::finish() {
  open_.clear();
  for (Finding& fault : faults_) identify(fault);
  return std::exchange(faults_, {});
}

}  // namespace sanrun
