#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "binary/binary_info.hpp"
#include "binary/offload_bundle.hpp"
#include "binary/sanitizer_marks.hpp"
#include "os/files.hpp"

extern "C" int sanrun_function_to_find() { return 1; }
extern "C" int sanrun_other_function_to_find() { return 2; }

namespace sanrun {
namespace {

constexpr const char* this_program = "/proc/self/exe";

std::string bundle_of(const std::vector<std::string>& ids) {
  std::string bytes = "__CLANG_OFFLOAD_BUNDLE__";
  const auto add_number = [&](std::uint64_t number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  add_number(ids.size());
  for (const std::string& id : ids) {
    for (const std::uint64_t number : {std::size_t{512}, std::size_t{4}, id.size()}) add_number(number);
    bytes += id;
  }
  bytes.resize(512);
  return bytes + "code";
}

TEST(OffloadBundle, HoldsTheTargetsOfEveryTranslationUnit) {
  const std::string section =
      bundle_of({"host-x86_64-unknown-linux-gnu-", "hipv4-amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-"}) +
      std::string(100, '\0') + bundle_of({"hip-amdgcn-amd-amdhsa--gfx10-3-generic"});
  EXPECT_EQ(offload_targets(section), (std::set<std::string>{"gfx10-3-generic", "gfx942:sramecc+:xnack-"}));
}

TEST(OffloadBundle, CutShortHoldsNone) {
  const std::string whole = bundle_of({"hipv4-amdgcn-amd-amdhsa--gfx90a"});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_TRUE(offload_targets(whole.substr(0, size)).empty()) << size;
  }
}

TEST(SanitizerRuntime, IsKnownByItsFileName) {
  EXPECT_EQ(tool_of_runtime("/usr/lib/libasan.so.8"), Tool::asan);
  EXPECT_EQ(tool_of_runtime("libclang_rt.asan.so"), Tool::asan);
  EXPECT_EQ(tool_of_runtime("libclang_rt.tsan-x86_64.so"), Tool::tsan);
  EXPECT_EQ(tool_of_runtime("libclang_rt.ubsan_standalone-x86_64.so"), Tool::ubsan);
  for (const char* name : {"libasan_helper.so", "libasanity.so", "libgpu.so", "libclang_rt.memprof.so"}) {
    EXPECT_EQ(tool_of_runtime(name), std::nullopt) << name;
  }
}

TEST(BinaryInfo, FindsTheLibraryThatTheLoaderFound) {
  Dl_info libc{};
  ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc), 0);
  EXPECT_TRUE(std::ranges::any_of(
      read_binary(this_program).libraries,
      [&](const std::filesystem::path& path) { return std::filesystem::equivalent(path, libc.dli_fname); }));
}

TEST(BinaryInfo, GivesTheAddressOfADefinedFunctionOnly) {
  const auto first = function_address(this_program, "sanrun_function_to_find");
  const auto second = function_address(this_program, "sanrun_other_function_to_find");
  ASSERT_TRUE(first && second);
  EXPECT_EQ(*second - *first, reinterpret_cast<std::uintptr_t>(&sanrun_other_function_to_find) -
                                  reinterpret_cast<std::uintptr_t>(&sanrun_function_to_find));
  EXPECT_EQ(function_address(this_program, "elf_version"), std::nullopt);
}

TEST(BinaryInfo, FindsConstantTextButNotSymbolNames) {
  EXPECT_TRUE(contains_text(this_program, "a text that only this test holds"));
  std::string symbol = "ncstxen_fle";  // reversed, or this test would put it there
  std::ranges::reverse(symbol);
  EXPECT_FALSE(contains_text(this_program, symbol));
}

TEST(BinaryInfo, SurvivesDamagedFiles) {
  const ScratchFolder folder;
  const std::string whole = read_file("/bin/true", 1U << 20U);
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string bytes = whole.substr(0, round % 4 == 0 ? random() % whole.size() : whole.size());
    // The section headers are at the end.
    for (int count = 0; count < 20 && bytes.size() > 4096; ++count) {
      bytes[bytes.size() - 1 - (random() % 2048)] = static_cast<char>(random());
    }
    write_file(folder.path() / "damaged", bytes);
    EXPECT_TRUE(read_binary(folder.path() / "damaged").sanitizers.empty());
  }
  write_file(folder.path() / "empty", "");
  EXPECT_FALSE(read_binary(folder.path() / "empty").is_elf);
}

}  // namespace
}  // namespace sanrun
