#include "gpu/devices.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "host/machine_checks.hpp"
#include "model/error.hpp"
#include "os/files.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

class StandInMachine : public testing::Test {
 protected:
  void put(const std::string& name, std::string_view text = "") const {
    std::filesystem::create_directories((root_.path() / name).parent_path());
    write_file(root_.path() / name, text);
  }

  void add_amd_gpus(unsigned count) const {
    put("dev/kfd");
    put("sys/class/kfd/kfd/topology/nodes/0/properties", "simd_count 0\n");
    for (unsigned gpu = 0; gpu < count; ++gpu) {
      put(fmt::format("dev/dri/renderD{}", 128 + gpu));
      put(fmt::format("sys/class/kfd/kfd/topology/nodes/{}/properties", gpu + 1),
          fmt::format("simd_count 4\ngfx_target_version 90010\ndrm_render_minor {}\nunique_id {}\n",
                      128 + gpu, 0xfab0000000000000U + gpu));
    }
  }

  void add_nvidia_gpus(unsigned count) const {
    put("dev/nvidiactl");
    for (unsigned gpu = 0; gpu < count; ++gpu) {
      put(fmt::format("dev/nvidia{}", gpu));
      put(fmt::format("proc/driver/nvidia/gpus/0000:{:02x}:00.0/information", 8 + gpu),
          fmt::format("Model: \t H100\nGPU UUID: \t GPU-{0}abc-def\nDevice Minor: \t {0}\n", gpu));
    }
  }

  Environment with(Environment variables) const {
    variables["SANRUN_SYSROOT"] = root_.path();
    return variables;
  }

  std::string pinned(GpuVendor vendor, const Environment& variables) const {
    Environment environment;
    pin_devices(environment, find_devices(vendor, with(variables)).devices);
    return environment.empty() ? "none" : environment.begin()->second;
  }

 private:
  ScratchFolder root_;
};

TEST_F(StandInMachine, AmdLayersNarrowOneAnother) {
  add_amd_gpus(12);
  const std::string rocr = "ROCR_VISIBLE_DEVICES";
  const std::string hip = "HIP_VISIBLE_DEVICES";
  const std::string cuda = "CUDA_VISIBLE_DEVICES";
  const std::vector<std::pair<Environment, std::string>> cases = {
      {{{rocr, "11,2"}}, "11,2"},
      {{{rocr, " 2, 5,\r"}}, "2,5"},
      {{{rocr, "2,2,5"}}, "2"},
      {{{rocr, "2,12,5"}}, "2"},
      {{{rocr, "gpu-FAB000000000000A"}}, "10"},
      {{{rocr, "GPU-fab"}}, "none"},
      {{{rocr, ""}}, "none"},
      {{{hip, "2,2,5"}}, "2,5"},
      {{{hip, "2, 5"}}, "2"},
      {{{hip, "-1"}}, "none"},
      {{{hip, "GPU-fab0000000000003"}}, "3"},
      {{{rocr, "4,5,6"}, {hip, "2,0"}}, "6,4"},
      {{{rocr, "4,5,6"}, {cuda, "1"}}, "5"},
      {{{hip, "1"}, {cuda, "2"}}, "1"},
      {{{hip, ""}, {cuda, "2"}}, "none"},
  };
  for (const auto& [variables, expected] : cases) {
    EXPECT_EQ(pinned(GpuVendor::amd, variables), expected) << testing::PrintToString(variables);
  }
}

TEST_F(StandInMachine, APinnedProcessSeesExactlyItsDevices) {
  add_amd_gpus(5);
  add_nvidia_gpus(5);
  std::mt19937 random(7);
  int pins = 0;
  for (int round = 0; round < 150; ++round) {
    Environment environment = with({});
    for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
      for (auto items = random() % 4; items > 0; --items)
        environment[name] += fmt::format("{},", random() % 5);
    }
    const GpuVendor vendor = round % 2 == 0 ? GpuVendor::amd : GpuVendor::nvidia;
    FoundDevices survey = find_devices(vendor, environment);
    EXPECT_NE(survey.devices.empty(), !survey.why_none);
    if (survey.devices.empty()) continue;
    if (survey.devices.size() > 1) survey.devices.erase(survey.devices.begin());
    pin_devices(environment, survey.devices);
    EXPECT_EQ(find_devices(vendor, environment).devices, survey.devices) << round;
    ++pins;
  }
  EXPECT_GT(pins, 100);
}

TEST_F(StandInMachine, OverrideForOneNodeBeatsTheGeneralOne) {
  add_amd_gpus(2);
  const auto devices =
      find_devices(GpuVendor::amd,
                   with({{"HSA_OVERRIDE_GFX_VERSION", "11.0.0"}, {"HSA_OVERRIDE_GFX_VERSION_2", "9.0.12"}}))
          .devices;
  ASSERT_EQ(devices.size(), 2U);
  EXPECT_EQ(devices[0].arch, "gfx1100");
  EXPECT_EQ(devices[1].arch, "gfx90c");
  EXPECT_TRUE(contains(find_devices(GpuVendor::amd, with({{"HSA_OVERRIDE_GFX_VERSION", "9.0.a"}}))
                           .why_none.value_or(Advice{})
                           .remedy,
                       "9.0.10"));
}

TEST_F(StandInMachine, NvidiaDevicesArePinnedByTheUsersOwnKindOfName) {
  add_nvidia_gpus(4);
  const auto pin = [&](const char* list) {
    return pinned(GpuVendor::nvidia, {{"CUDA_VISIBLE_DEVICES", list}});
  };
  EXPECT_EQ(pin("3,1,9,0"), "3,1");
  EXPECT_EQ(pin("GPU-2a"), "GPU-2abc-def");
  EXPECT_EQ(pin("GPU-7"), "none");
  EXPECT_EQ(pin(""), "none");
  EXPECT_EQ(pin("MIG-aa,MIG-bb"), "MIG-aa,MIG-bb");
  const auto instances =
      find_devices(GpuVendor::nvidia, with({{"CUDA_VISIBLE_DEVICES", "MIG-aa,MIG-bb"}})).devices;
  EXPECT_EQ(choose_devices(instances, "1").at(0).selector, "MIG-bb");
}

TEST(ChooseDevices, TakesIndicesAndUuidsAndNamesTheAllowedOnes) {
  const std::vector<Device> allowed = {
      {.index = 2, .uuid = "GPU-a"}, {.index = 5, .uuid = "GPU-b"}, {.index = 6, .uuid = "GPU-b"}};
  EXPECT_EQ(choose_devices(allowed, " All "), allowed);
  EXPECT_EQ(choose_devices(allowed, "5, 2,5,"), (std::vector{allowed[1], allowed[0]}));
  EXPECT_EQ(choose_devices(allowed, "gpu-B"), (std::vector{allowed[1], allowed[2]}));
  for (const char* list : {"0", "", " , ", "2,x", "-1", "4294967298"}) {
    try {
      choose_devices(allowed, list);
      ADD_FAILURE() << list;
    } catch (const UsageError& error) {
      EXPECT_TRUE(contains(error.what(), "2 (GPU-a), 5 (GPU-b)")) << error.what();
    }
  }
}

TEST_F(StandInMachine, WarningsNameOnlyWhatHarmsTheBinary) {
  TestEnvironment asan{.binary = {.sanitizers = {Tool::asan, Tool::lsan}, .clang_version = 19},
                       .variables = with({}),
                       .checks_leaks = true};
  const auto warnings = [&] {
    std::string all;
    for (const Advice& warning : machine_warnings(asan)) all += warning.message();
    return all;
  };
  put("proc/sys/vm/mmap_rnd_bits", "32\n");
  put("proc/sys/kernel/yama/ptrace_scope", "2\n");
  put("proc/self/status", "TracerPid:\t0\nCapEff:\t0000000000080000\n");
  EXPECT_EQ(warnings(), "");
  asan.binary.clang_version = 14;
  EXPECT_TRUE(contains(warnings(), "vm.mmap_rnd_bits=28"));
  asan.binary.has_gcc_runtime = true;
  EXPECT_EQ(warnings(), "");

  put("proc/self/status", "TracerPid:\t0\nCapEff:\t0000000000000000\n");
  put("proc/sys/vm/overcommit_memory", "2\n");
  EXPECT_TRUE(contains(warnings(), "ptrace_scope=1"));
  EXPECT_TRUE(contains(warnings(), "overcommit_memory=0"));
  EXPECT_TRUE(machine_warnings({.variables = with({})}).empty());
}

}  // namespace
}  // namespace sanrun
