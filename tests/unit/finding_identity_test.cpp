#include <gtest/gtest.h>

#include "findings/frames.hpp"
#include "findings/identity.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

Finding finding_through(const std::vector<std::string>& places, std::string_view test_name = {}) {
  Finding finding{.tool = Tool::lsan, .kind = std::string(leak_kind), .stacks = {Stack{}}};
  for (const std::string& place : places) finding.stacks[0].frames.push_back(parse_place(place));
  identify(finding, test_name);
  return finding;
}

std::string signature_through(const std::vector<std::string>& places, std::string_view test_name = {}) {
  return join(finding_through(places, test_name).signature, " < ");
}

TEST(FrameParser, ReadsEveryForm) {
  const std::vector<std::pair<std::string, Frame>> forms{
      {"#0 0x1 in f(int, char) const /my dir/a.cpp:3:4", {"f(int, char) const", "/my dir/a.cpp", 3, 4}},
      {"#0 0x1 in void g<int>() src/a.cpp:3", {"void g<int>()", "src/a.cpp", 3}},
      {"#0 0x1 in f() a.cpp", {"f()", "a.cpp"}},
      {"#0 0x1 in f() (/x (2)/t+0x1f) (BuildId: ab)",
       {.function = "f()", .module = "/x (2)/t", .offset = 31}},
      {"#0 0x7f0123  (<unknown module>)", {.module = "<unknown module>", .offset = 0x123}},
      {"#0 f(int) <null> (t+0x2)", {.function = "f(int)", .module = "t", .offset = 2}},
      {"#0 <null> <null> (t+0x2)", {.module = "t", .offset = 2}},
      {"#0 0x1 in ?? at ??:0:0", {}},
      {"#0 0x1 in <unavailable>", {}},
  };
  for (const auto& [line, frame] : forms)
    EXPECT_EQ(parse_frame(line).value_or(FrameLine{.frame = {"none"}}).frame, frame) << line;
  EXPECT_FALSE(parse_frame("#1 of 3 (slow)"));
}

TEST(FunctionName, KeepsOnlyScopesAndName) {
  const std::vector<std::pair<std::string, std::string>> names{
      {"std::vector<int, std::allocator<int> > ns::make<int>(int const&)", "ns::make"},
      {"char const* ns::Pool<((1)>(2))>::name[abi:cxx11]() const &", "ns::Pool::name"},
      {"decltype(auto) run<main::$_0>(main::$_0&&)", "run"},
      {"(anonymous namespace)::fill(int) [clone .cold]", "fill"},
      {"fill.part.0", "fill"},
      {"bool operator< <int>(A<int>, A<int>)", "operator<"},
      {"A::operator->() const", "A::operator->"},
      {"operator new[](unsigned long)", "operator new[]"},
      {"A::operator()(int) const::{lambda()#1}::operator()() const", "A::operator()::operator()"},
      {"operators::apply(int)", "operators::apply"},
      {"broken<(", "broken"},
  };
  for (const auto& [demangled, qualified] : names)
    EXPECT_EQ(split_function_name(demangled).qualified, qualified);
}

TEST(FindingIdentity, WhereTheUnwinderLostItsWayIsNoPartOfALeaksId) {
  const auto id_through = [](const std::string& caller, std::uint64_t offset) {
    Finding leak = finding_through({"malloc (/lib/libasan.so.8+0x10)", caller});
    leak.objects = 1;
    leak.stacks[0].frames.push_back({.module = std::string(unknown_module), .offset = offset});
    identify(leak);
    return leak.id;
  };
  EXPECT_EQ(id_through("strdup (/lib/libc.so.6+0x20)", 1), id_through("strdup (/lib/libc.so.6+0x20)", 2));
  EXPECT_NE(id_through("(<unknown module>)", 1), id_through("(<unknown module>)", 2));
}

TEST(FindingIdentity, TheIdIsFixedForEveryMachineAndRelease) {
  EXPECT_EQ(finding_through({"leak_b() /w/a.cpp:1"}).id, "819914dbe632");
}

TEST(FindingIdentity, SkipsWhatIsNotTheUsersCode) {
  for (const std::string place : {
           "strdup (/w/t+0x1)",
           "on_malloc /w/runner/probe/tags.cpp:4",
           "(/w/libsanrun-probe.so+0x1)",
           "sanrun::probe::tag() (/w/t+0x1)",
           "allocate /usr/include/c++/12/bits/new_allocator.h:137",
           "void std::swap<int>(int&, int&) (/w/t+0x1)",
           "__vfprintf_internal stdio-common/vfprintf-internal.c:9",
           "testing::Message::Message() (/w/t+0x1)",
           "hipMalloc (/opt/rocm/lib/libamdhip64.so.7+0x1)",
       }) {
    EXPECT_EQ(signature_through({place, "mine() /w/a.cpp:1"}), "mine") << place;
  }
  for (const std::string place :
       {"free_list() (/w/t+0x1)", "mainLoop /w/a.c:1", "read /w/io.c:1", "testing::mine() /w/gtest/a.cpp:1",
        "gemm (/opt/rocm/lib/librocblas.so+0x1)"}) {
    EXPECT_TRUE(finding_through({place}).stacks[0].frames[0].is_user_code) << place;
  }
}

TEST(FindingIdentity, TheSignatureHasThreeFramesAndStopsBeforeTheTest) {
  EXPECT_EQ(signature_through({"a a.c:1", "a a.c:2", "b a.c:3", "c a.c:4", "d a.c:5"}), "a < b < c");
  EXPECT_EQ(signature_through({"a a.c:1", "S_T_Test::TestBody() a.c:2"}), "a");
  EXPECT_EQ(signature_through({"a a.c:1", "S::SetUp() a.c:2"}), "a");
  EXPECT_EQ(signature_through({"S::S() a.c:1", "S_T_Test::S_T_Test() a.c:2"}), "S::S");
  EXPECT_EQ(signature_through({"S_T_Test::TestBody() a.c:2", "main a.c:3"}), "S_T_Test::TestBody");
}

TEST(FindingIdentity, ATestsNameStandsInForTheClassThatGccOmits) {
  const std::string clang = signature_through({"(anonymous namespace)::S_T_Test<int>::TestBody() a.c:2"});
  for (const std::string_view name : {"S.T", "Sizes/S.T/3", "S/0.T", "Types/S/1.T"})
    EXPECT_EQ(signature_through({"TestBody a.c:2"}, name), clang) << name;
}

TEST(FindingIdentity, AnOffsetCountsOnlyWhereNoFrameHasAName) {
  EXPECT_EQ(signature_through({"(/w/libx.so.2+0x10)", "mine() a.c:1"}), "libx.so < mine");
  EXPECT_EQ(signature_through({"(/w/libx.so.2+0x10)"}), "libx.so+0x10");
  EXPECT_EQ(finding_through({"(/lib/libcuda.so.1+0x20)", "cuInit (/lib/libcuda.so.1+0x30)"}).function,
            "libcuda.so.1+0x20");
}

TEST(FindingIdentity, SeesAnAllocationOutsideTests) {
  const auto outside = [](std::vector<std::string> callers) {
    callers.insert(callers.begin(), "helper() a.c:1");
    return allocated_outside_tests(finding_through(callers));
  };
  for (const std::string caller :
       {"main", "__cxx_global_var_init.1", "S::SetUpTestSuite()", "GpuEnvironment::SetUp()",
        "testing::internal::UnitTestImpl::RunAllTests()"}) {
    EXPECT_TRUE(outside({caller})) << caller;
  }
  EXPECT_FALSE(outside({}));
  EXPECT_FALSE(outside({"S::SetUp()"}));
  EXPECT_FALSE(outside({"S_T_Test::TestBody()", "main"}));
  EXPECT_FALSE(outside({"S::S()", "testing::TestInfo::Run()", "main"}));
}

}  // namespace
}  // namespace sanrun
