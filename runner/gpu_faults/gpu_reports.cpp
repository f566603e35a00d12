#include "gpu_faults/gpu_reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "findings/identity.hpp"
#include "gpu/vendors.hpp"
#include "gpu_faults/readers.hpp"
#include "text/regex.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

struct GpuErrorCode {
  int code;
  std::string_view kind;
};

// HIP gives an error the number that CUDA does.
constexpr auto gpu_error_codes = std::to_array<GpuErrorCode>({
    {2, "out-of-memory"},
    {214, ecc_error_kind},
    {700, memory_fault_kind},
    {702, gpu_hang_kind},
    {710, "device-assert"},
    {714, "stack-overflow"},
    {715, "illegal-instruction"},
    {716, memory_fault_kind},  // misaligned
    {717, memory_fault_kind},  // in the wrong address space
    {718, "illegal-instruction"},
    {719, "launch-failure"},
});

template <typename Reader>
std::vector<Finding> distinct_findings_in(std::string_view text) {
  Reader reader;
  LineSplitter lines;
  while (const auto line = lines.next(text)) reader.read(without_log_prefixes(*line));
  reader.read(without_log_prefixes(lines.rest()));
  std::vector<Finding> findings;
  std::map<std::string, std::size_t> places;
  for (Finding& finding : reader.finish()) {
    const auto [place, is_new] = places.emplace(finding.id, findings.size());
    if (is_new) {
      findings.push_back(std::move(finding));
    } else {
      findings[place->second].bytes += finding.bytes;
      findings[place->second].objects += finding.objects;
    }
  }
  return findings;
}

}  // namespace

std::vector<Finding> find_gpu_faults(std::string_view output) {
  const std::vector<Finding> faults = distinct_findings_in<RocmFaultReader>(output);
  std::vector<Finding> ordered;
  for (const std::string_view kind : rocm_fault_kinds) {
    std::ranges::copy_if(faults, std::back_inserter(ordered),
                         [kind](const Finding& fault) { return fault.kind == kind; });
  }
  return ordered;
}

Finding gpu_error_finding(GpuVendor vendor, int code, std::string_view text) {
  const auto* const known = std::ranges::find(gpu_error_codes, code, &GpuErrorCode::code);
  Finding finding{.tool = Tool::gpu,
                  .kind = std::string(known == gpu_error_codes.end() ? "gpu-error" : known->kind)};
  finding.summary = fmt::format("{} error {}", traits_of(vendor).api, code);
  if (!trim(text).empty()) finding.summary += fmt::format(", {}", trim(text));
  finding.text = fmt::format("Waiting for the device returned {}\n", finding.summary);
  identify(finding);
  return finding;
}

void sign_with_test(Finding& finding, std::string_view test_name) {
  if (finding.tool != Tool::gpu || finding.kind == gpu_hang_kind || test_name.empty()) return;
  if (!finding.function.empty() || !finding.stacks.empty()) return;
  finding.signature = {uninstantiated_test_name(test_name)};
  identify(finding);
}

bool mentions_gpu_out_of_memory(std::string_view output) {
  if (contains_any(output, {"hipErrorOutOfMemory", "hipErrorMemoryAllocation", "HIP_ERROR_OUT_OF_MEMORY",
                            "HSA_STATUS_ERROR_OUT_OF_RESOURCES", "Insufficient device memory",
                            "rocblas_status_memory_error", "BLAS_STATUS_ALLOC_FAILED",
                            "cudaErrorMemoryAllocation", "CUDA_ERROR_OUT_OF_MEMORY"})) {
    return true;
  }
  // Both runtimes word it as the host does, so the line must name a GPU as well.
  while (!output.empty()) {
    const std::string_view line = take_line(output);
    if (!contains_any(line, {"ut of memory", "ut Of Memory"}) || contains(line, "Sanitizer")) continue;
    static const Regex gpu_word(R"(\b(?:[Hh]ip(?:[A-Z]|\b)|HIP|[Cc]uda|CUDA|ROCm|GPU\b))");
    if (gpu_word.found_in(line)) return true;
  }
  return false;
}

std::vector<Finding> parse_compute_sanitizer(std::string_view log) {
  std::vector<Finding> findings = distinct_findings_in<ComputeSanitizerReader>(log);
  // In a later piece of a log, the closing total counts the reports of the earlier pieces.
  if (!contains(log, "COMPUTE-SANITIZER"))
    std::erase_if(findings, [](const Finding& finding) { return contains(finding.summary, " SUMMARY: "); });
  return findings;
}

}  // namespace sanrun
