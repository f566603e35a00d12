#include "findings/frames.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

// Clang links its runtime into the executable, where an interceptor has the libc function's name, no line
// and no module of its own. Each name here has a space on both sides.
constexpr std::string_view intercepted_functions =
    " malloc calloc realloc reallocarray free cfree memalign aligned_alloc posix_memalign valloc pvalloc"
    " malloc_usable_size mmap mmap64 munmap memcpy memmove memset memcmp memchr memrchr memmem bcmp bcopy "
    "bzero"
    " strcpy strncpy stpcpy strcat strncat strlen strnlen strcmp strncmp strcasecmp strncasecmp strdup "
    "strndup"
    " strchr strrchr index strstr strcasestr strspn strcspn strpbrk strtok strtol strtoll strxfrm atoi atol "
    "atoll"
    " wcslen wcsnlen wcscat wcsdup printf fprintf sprintf snprintf asprintf vprintf vfprintf vsprintf "
    "vsnprintf"
    " vasprintf scanf fscanf sscanf vsscanf puts fputs fgets fread fwrite fopen fclose fflush getline "
    "getdelim"
    " read write pread pwrite pread64 pwrite64 readv writev open close pipe send recv sendto recvfrom sendmsg"
    " recvmsg realpath getcwd opendir getaddrinfo qsort qsort_r bsearch sleep usleep nanosleep signal "
    "sigaction"
    " raise kill abort exit fork dlopen dlclose longjmp printf_common scanf_common MemcmpInterceptorCommon"
    " StrstrCheck start_thread clone clone3 _start call_init asan_thread_start ";

bool in_sanitizer(const Frame& frame, const FunctionName& function) {
  return starts_with_any(function.qualified, {"__asan", "__lsan", "__ubsan", "__tsan", "__msan", "__hwasan",
                                              "__sanitizer", "__interceptor_", "___interceptor_",
                                              "__interception", "sanrun::probe::", "_sub_I_0", "_sub_D_0"}) ||
         starts_with_any(frame.function, {"asan.module_", "tsan.module_", "msan.module_"}) ||
         starts_with_any(last_path_part(frame.module), {"libasan.so", "liblsan.so", "libubsan.so",
                                                        "libtsan.so", "libclang_rt.", "libsanrun-probe"}) ||
         contains_any(frame.file, {"libsanitizer/", "compiler-rt/lib/", "runner/probe/"}) ||
         (frame.line == 0 &&
          starts_with_any(frame.file, {"asan_", "lsan_", "ubsan_", "tsan_", "msan_", "sanitizer_"}) &&
          frame.file.ends_with(".o"));
}

// glibc's debug information names its sources from the top of its own tree.
bool in_libc_source(std::string_view file) {
  if (contains_any(file, {"/sysdeps/", "/glibc-2", "/eglibc-", "-linux-gnu/bits/", "/usr/include/bits/"}))
    return true;
  consume(file, "./");
  consume(file, "../");
  const std::string_view folder = take_until(file, '/');
  return file.ends_with(".c") &&
         is_any(folder, {"csu", "nptl", "elf", "dlfcn", "libio", "stdio-common", "stdlib", "malloc", "string",
                         "assert", "posix", "intl", "iconv", "nss"});
}

bool in_system(const Frame& frame, const FunctionName& function) {
  if (starts_with_any(function.qualified,
                      {"std::", "__gnu_cxx::", "__cxxabiv1::", "__cxa_", "__libc_", "__GI_", "__pthread_",
                       "__gthread_", "_dl_", "_IO_", "_Unwind_"})) {
    return true;
  }
  if (frame.line == 0 && !function.qualified.empty() &&
      (starts_with_any(function.qualified, {"operator new", "operator delete", "pthread_", "__isoc"}) ||
       contains(intercepted_functions, " " + function.qualified + " "))) {
    return true;
  }
  return starts_with_any(last_path_part(frame.module),
                         {"libc.so", "libc-2.", "libm.so", "libdl.so", "librt.so", "libpthread", "ld-linux",
                          "ld-2.", "ld-musl", "libstdc++.so", "libc++.so", "libc++abi.so", "libgcc_s.so",
                          "libunwind.so", "libgomp.so", "libomp.so", "linux-vdso"}) ||
         contains_any(frame.file,
                      {"/include/c++/", "libstdc++-v3/", "/libcxx/", "/libcxxabi/", "/libgcc/"}) ||
         in_libc_source(frame.file);
}

bool in_framework(const Frame& frame, const FunctionName& function) {
  // Users put code in namespace testing too, so where the source is known it decides.
  if (frame.line == 0 && starts_with_any(function.qualified, {"testing::", "RUN_ALL_TESTS"})) return true;
  return starts_with_any(function.qualified, {"Catch::", "doctest::", "boost::unit_test::",
                                              "boost::execution_monitor", "boost::detail::function::"}) ||
         starts_with_any(last_path_part(frame.module),
                         {"libgtest", "libgmock", "libCatch2", "libcmocka", "libboost_unit_test"}) ||
         contains_any(frame.file, {"include/gtest/", "include/gmock/", "googletest/src/gtest",
                                   "googlemock/src/gmock", "/catch2/", "/boost/test/"}) ||
         is_any(last_path_part(frame.file),
                {"gtest.h", "gtest.cc", "gtest-all.cc", "gmock-gtest-all.cc", "gtest_main.cc",
                 "gtest-death-test.cc", "catch.hpp", "catch_amalgamated.cpp", "doctest.h", "cmocka.c"});
}

// compute-sanitizer names the toolkit's inlined headers with no folder.
bool in_cuda_intrinsics(std::string_view file) {
  const std::string_view name = last_path_part(file);
  return (name.starts_with("sm_") && contains_any(name, {"_intrinsics.h", "_atomic_functions.h", "_rt.h"})) ||
         is_any(name,
                {"device_functions.hpp", "device_atomic_functions.hpp", "cuda_fp16.hpp", "cuda_bf16.hpp"});
}

// NVIDIA's maths libraries come only as binaries. AMD's are often the code under test.
bool in_gpu_runtime(const Frame& frame, const FunctionName& function) {
  return starts_with_any(last_path_part(frame.module), {"libamdhip64",
                                                        "libhsa-runtime",
                                                        "libhsakmt",
                                                        "libamd_comgr",
                                                        "libamdocl",
                                                        "libhiprtc",
                                                        "librocprofiler-register",
                                                        "libdrm",
                                                        "libcuda.so",
                                                        "libcudart",
                                                        "libnvidia-",
                                                        "libsanitizer-",
                                                        "libnvrtc",
                                                        "libOpenCL.so",
                                                        "libcublas",
                                                        "libcusparse",
                                                        "libcusolver",
                                                        "libcufft",
                                                        "libcurand",
                                                        "libcudnn"}) ||
         starts_with_any(function.qualified, {"rocr::", "amd::roc::", "__hip", "__cuda", "__device_stub_",
                                              "__wrapper__device_stub_", "libcudart_static_"}) ||
         contains_any(frame.file,
                      {"/hipamd/", "/rocclr/", "/hsa-runtime/", "/libhsakmt/", "/include/hip/"}) ||
         is_any(last_path_part(frame.file), {"cuda_runtime.h", "cuda_runtime_api.h"}) ||
         in_cuda_intrinsics(frame.file);
}

}  // namespace

bool is_test_body(const FunctionName& function) {
  return is_any(function.name, {"TestBody", "test_method"}) ||
         starts_with_any(function.name, {"CATCH2_INTERNAL_TEST_", "C_A_T_C_H_T_E_S_T_",
                                         "____C_A_T_C_H____T_E_S_T____", "DOCTEST_ANON_FUNC_"});
}

FrameOrigin origin_of(const Frame& frame, const FunctionName& function) {
  if (is_test_body(function)) return FrameOrigin::user;
  if (in_sanitizer(frame, function)) return FrameOrigin::sanitizer;
  if (in_system(frame, function)) return FrameOrigin::system;
  if (in_framework(frame, function)) return FrameOrigin::framework;
  if (in_gpu_runtime(frame, function)) return FrameOrigin::gpu_runtime;
  const bool says_nothing = frame.function.empty() && frame.file.empty() && frame.module.empty();
  return says_nothing ? FrameOrigin::system : FrameOrigin::user;
}

}  // namespace sanrun
