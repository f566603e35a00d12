// The libc functions behind the probe's wrappers.
#pragma once

#include <dlfcn.h>
#include <regex.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <atomic>
#include <csignal>
#include <cstdio>

namespace sanrun::probe {

// Found on first use: other libraries' constructors call wrappers before the probe's own has run.
template <typename Function>
class Next {
 public:
  constexpr explicit Next(const char* name) : name_(name) {}

  Function* operator()() {
    if (found_.load(std::memory_order_relaxed) == nullptr) found_ = dlsym(RTLD_NEXT, name_);
    return reinterpret_cast<Function*>(found_.load(std::memory_order_relaxed));
  }

 private:
  const char* name_;
  std::atomic<void*> found_{nullptr};
};

using Main = int(int, char**, char**);

namespace next {
inline constinit Next<int(int)> close{"close"};
inline constinit Next<int(unsigned, unsigned, int)> close_range{"close_range"};
inline constinit Next<void(int)> closefrom{"closefrom"};
inline constinit Next<int(int, int)> dup2{"dup2"};
inline constinit Next<int(int, int, int)> dup3{"dup3"};
inline constinit Next<int(int, const void*)> setrlimit{"setrlimit"};
inline constinit Next<int(int, const sockaddr*, socklen_t)> connect{"connect"};
inline constinit Next<void(void*)> cxa_finalize{"__cxa_finalize"};
inline constinit Next<int(const char*, char* const*)> execv{"execv"};
inline constinit Next<int(const char*, char* const*, char* const*)> execve{"execve"};
inline constinit Next<void(int)> exit{"exit"};
inline constinit Next<FILE*(const char*, const char*)> fopen{"fopen"};
inline constinit Next<FILE*(const char*, const char*)> fopen64{"fopen64"};
inline constinit Next<size_t(const void*, size_t, size_t, FILE*)> fwrite{"fwrite"};
inline constinit Next<char*(const char*)> getenv{"getenv"};
inline constinit Next<int(Main*, int, char**, void*, void*, void*, void*)> libc_start_main{
    "__libc_start_main"};
inline constinit Next<int(char*)> mkstemp{"mkstemp"};
inline constinit Next<int(int*)> pipe{"pipe"};
inline constinit Next<int(regex_t*, const char*, int)> regcomp{"regcomp"};
inline constinit Next<int(const char*)> remove{"remove"};
inline constinit Next<int(int, const struct sigaction*, struct sigaction*)> sigaction{"sigaction"};
inline constinit Next<sighandler_t(int, sighandler_t)> signal{"signal"};
inline constinit Next<ssize_t(int, const void*, size_t)> write{"write"};
inline constinit Next<ssize_t(int, const iovec*, int)> writev{"writev"};
}  // namespace next

}  // namespace sanrun::probe
