#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "binary/binary_info.hpp"
#include "binary/elf_file.hpp"
#include "binary/sanitizer_marks.hpp"
#include "os/files.hpp"

extern "C" int sanrun_function_to_find() { return 1; }
extern "C" int sanrun_other_function_to_find() { return 2; }

namespace sanrun {
namespace {

constexpr const char* this_program = "/proc/self/exe";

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

TEST(BinaryInfo, GivesTheAddressOfADefinedSymbolOnly) {
  const std::vector<std::string_view> names{"sanrun_function_to_find", "sanrun_other_function_to_find",
                                            "dladdr"};
  const auto addresses = symbol_addresses(this_program, names);
  EXPECT_EQ(addresses.at(names[1]) - addresses.at(names[0]),
            reinterpret_cast<std::uintptr_t>(&sanrun_other_function_to_find) -
                reinterpret_cast<std::uintptr_t>(&sanrun_function_to_find));
  EXPECT_FALSE(addresses.contains("dladdr"));
}

TEST(BinaryInfo, FindsConstantTextButNotSymbolNames) {
  const ElfFile file = ElfFile::open(this_program).value();  // NOLINT(bugprone-unchecked-optional-access)
  EXPECT_TRUE(file.has_constant_text("a text that only this test holds"));
  std::string symbol = "trats_nomg";  // reversed, or this test would put it there
  std::ranges::reverse(symbol);
  EXPECT_FALSE(file.has_constant_text(symbol));
}

TEST(BinaryInfo, ReadsAFileAgainOnceItHasChanged) {
  const ScratchFolder folder;
  const std::filesystem::path program = folder.path() / "program";
  write_file(program, "#!/bin/sh\n");
  EXPECT_FALSE(read_binary(program).is_elf);
  write_file(program, read_file("/bin/true", 1U << 20U));
  EXPECT_TRUE(read_binary(program).is_elf);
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
    const std::filesystem::path damaged = folder.path() / std::to_string(round);
    write_file(damaged, bytes);
    EXPECT_TRUE(read_binary(damaged).sanitizers.empty());
  }
  write_file(folder.path() / "empty", "");
  EXPECT_FALSE(read_binary(folder.path() / "empty").is_elf);
}

}  // namespace
}  // namespace sanrun
