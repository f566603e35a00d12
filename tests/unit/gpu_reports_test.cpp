#include "gpu_faults/gpu_reports.hpp"

#include <gtest/gtest.h>

#include "findings/frames.hpp"
#include "logs/report_parser.hpp"
#include "suppressions/lint.hpp"
#include "suppressions/rules.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string access_fault(const std::string& reason = "Page not present or supervisor privilege") {
  return "Memory access fault by GPU node-2 (Agent handle: 0x55aa) on address (nil). Reason: " + reason +
         ".\n";
}

std::string queue_callback(const std::string& ending = "") {
  return ":0:rocdevice.cpp :3018: 12 us:  Callback: Queue 0x7f00 aborting with error : "
         "HSA_STATUS_ERROR_EXCEPTION: An exception. code: 0x1016" +
         ending + "\n";
}

std::string hardware_exception(const std::string& reason) {
  return "HW Exception by GPU node-1 (Agent handle: 0x1a) reason :" + reason + "\n";
}

std::string faults_in(const std::string& output) {
  std::vector<std::string> faults;
  for (const Finding& fault : find_gpu_faults(output))
    faults.push_back(fault.kind + "|" + fault.function + "|" + fault.summary);
  return join(faults, "\n");
}

TEST(GpuFaults, EachMessageHasItsKind) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"half a line" + access_fault("Unknown"), "memory-fault||Unknown"},
      {access_fault("SRAM ECC failure"), "ecc-error||SRAM ECC failure"},
      {access_fault("Generic hang recovery"), "gpu-hang||Generic hang recovery"},
      {hardware_exception("GPU Hang"), "gpu-hang||GPU Hang"},
      {hardware_exception("ECC"), "ecc-error||ECC"},
      {queue_callback(), "queue-abort||HSA_STATUS_ERROR_EXCEPTION"},
      {queue_callback(" [host: a, GPU index: 0, kernel: _ZN2ns4gemmIfEEvPT_.kd]"),
       "queue-abort|ns::gemm|HSA_STATUS_ERROR_EXCEPTION"},
      {"Device::callbackQueue aborting with error : HSA_STATUS_ERROR_INVALID_ISA: No. code: 0x100f",
       "queue-abort||HSA_STATUS_ERROR_INVALID_ISA"},
      {"Callback: Queue 0x7f Aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES: No. Code: 0x1008",
       "queue-abort||HSA_STATUS_ERROR_OUT_OF_RESOURCES"},
      {"Warning: Queue error - HSA_STATUS_ERROR_MEMORY_FAULT\r\n",
       "queue-abort||HSA_STATUS_ERROR_MEMORY_FAULT"},
      {"Queue at 0x7f inactivated due to async error:", "queue-abort||"},
      {"Memory Fault Error [GPU index: 1, faulting addr: 0x10, kernel: f]", "memory-fault|f|"},
      {"expecting no Memory access fault by GPU node-1\nQueue error: full\nGPU core dump failed\n", ""},
  };
  for (const auto& [output, expected] : cases) {
    EXPECT_EQ(faults_in(output), expected) << output;
    EXPECT_TRUE(parse_reports(output).reports.empty()) << output;
  }
}

TEST(GpuFaults, LinesAboutOneFaultAreOneFinding) {
  const std::string output = queue_callback(" [host: a, GPU index: 0, kernel: void scale<int>(int*)]") +
                             "Nearby memory map:\n" + access_fault("Unknown") +
                             hardware_exception("GPU Hang");
  EXPECT_EQ(faults_in(output), "memory-fault|scale|Unknown");
  Finding fault = find_gpu_faults(output).at(0);
  EXPECT_TRUE(fault.text.starts_with("Memory access fault"));
  EXPECT_EQ(split(fault.text, '\n').size(), 3);
  identify(fault, "Suite.Test");
  EXPECT_EQ(fault.signature, std::vector<std::string>{"scale"});
}

TEST(GpuFaults, SeparateFaultsStayApartAndTheMostTellingIsFirst) {
  for (const std::string& between : {std::string("[ RUN      ] A.B\n"), std::string(51, '\n')}) {
    EXPECT_EQ(faults_in(hardware_exception("GPU Hang") + between + access_fault("Unknown")),
              "memory-fault||Unknown\ngpu-hang||GPU Hang");
  }
  EXPECT_EQ(find_gpu_faults("1: " + queue_callback() + "2: " + access_fault()).size(), 2);
  EXPECT_EQ(find_gpu_faults(queue_callback(" [GPU index: 0, kernel: f]") +
                            queue_callback(" [GPU index: 1, kernel: g]"))
                .size(),
            2);
}

std::string id_in_test(Finding finding, std::string_view test_name) {
  sign_with_test(finding, test_name);
  identify(finding, test_name);
  return finding.id;
}

TEST(GpuFaults, OneWithNoPlaceIsSignedWithItsTest) {
  const Finding waited = gpu_error_finding(GpuVendor::amd, 700, "an illegal memory access was encountered");
  const std::string id = id_in_test(waited, "Gemm.Split");
  EXPECT_EQ(id_in_test(waited, "Sizes/Gemm.Split/3"), id);
  EXPECT_EQ(id_in_test(waited, "Types/Gemm/0.Split"), id);
  EXPECT_EQ(id_in_test(find_gpu_faults(access_fault()).at(0), "Gemm.Split"), id);
  EXPECT_NE(id_in_test(waited, "Gemm.Whole"), id);
  for (const std::string& output :
       {hardware_exception("GPU Hang"), queue_callback(" [GPU index: 0, kernel: f]")}) {
    const Finding fault = find_gpu_faults(output).at(0);
    EXPECT_EQ(id_in_test(fault, "Gemm.Split"), fault.id) << output;
  }
}

TEST(GpuErrors, AreNamedByTheirCode) {
  EXPECT_EQ(gpu_error_finding(GpuVendor::nvidia, 710, "").kind, "device-assert");
  const Finding unknown = gpu_error_finding(GpuVendor::nvidia, 12345, "strange");
  EXPECT_EQ(unknown.kind, "gpu-error");
  EXPECT_EQ(unknown.summary, "CUDA error 12345, strange");
}

TEST(GpuErrors, OutOfMemoryIsToldFromTheHosts) {
  for (const char* const output :
       {"status hipErrorOutOfMemory", "a\nHIP error: out of memory\nb", "hipMalloc: out of memory",
        "Insufficient device memory to allocate (9 GB)", "rocblas_status_memory_error", "CUDA out of memory.",
        "CUBLAS_STATUS_ALLOC_FAILED", "error : HSA_STATUS_ERROR_OUT_OF_RESOURCES: "}) {
    EXPECT_TRUE(mentions_gpu_out_of_memory(output)) << output;
  }
  for (const char* const output : {"CUDA 13\nout of memory", "chip ownership: out of memory",
                                   "==1==ERROR: AddressSanitizer: out of memory in cudaMalloc"}) {
    EXPECT_FALSE(mentions_gpu_out_of_memory(output)) << output;
  }
}

Finding device_leak_below(const std::string& wrapper) {
  Finding leak{
      .tool = Tool::gpu, .kind = std::string(device_leak_kind), .stacks = {{}}, .bytes = 8, .objects = 1};
  for (const std::string& place :
       {wrapper, std::string("gemm::pool(int) /src/pool.cpp:7"), std::string("(/lib/libgemm.so+0x10)")})
    leak.stacks.front().frames.push_back(parse_place(place));
  identify(leak);
  return leak;
}

TEST(DeviceLeak, IsPlacedBelowTheProbesWrapper) {
  for (const char* const wrapper :
       {"hipMalloc (/opt/libsanrun-probe-hip.so+0x12)", "cudaMalloc /src/runner/probe/cuda.cpp:3"})
    EXPECT_EQ(device_leak_below(wrapper).function, "gemm::pool") << wrapper;
}

TEST(DeviceLeak, IsHiddenOnlyByRulesOfItsOwnKind) {
  Finding leak = device_leak_below("hipMalloc (/opt/libsanrun-probe-hip.so+0x12)");
  for (const std::string pattern : {"^gemm::pool(", "pool.cpp$", "lib*mm.so"}) {
    const auto rules = parse_suppressions("leak:*\ndevice-leak:^pool\nDevice-Leak : " + pattern, "f");
    EXPECT_EQ(own_rule_for(leak, rules), &rules.back()) << pattern;
    EXPECT_TRUE(rules.back().counted);
    EXPECT_EQ(lint_rule(rules.back()), std::nullopt);
    EXPECT_EQ(suppression_file_for(Tool::lsan, rules), "leak:*\n");
  }
  leak.kind = leak_kind;
  EXPECT_EQ(own_rule_for(leak, parse_suppressions("device-leak:*", "f")), nullptr);
}

TEST(DeviceLeak, ARuleThatHidesEverythingIsNamed) {
  for (const std::string pattern : {"*", "main", "hipMalloc", "Malloc", "libsanrun", "testing::"})
    EXPECT_TRUE(contains(lint_rule({.rule = "device-leak:" + pattern}).value_or(""), "would hide"))
        << pattern;
}

}  // namespace
}  // namespace sanrun
