#include "os/system_error.hpp"

#include <csignal>

namespace sanrun {
namespace {

const char* remedy_for(int number) {
  switch (number) {
    case ENOSPC:
    case EDQUOT:
      return "; make room there, or move it with --out or TMPDIR";
    case EFBIG:
      return "; raise ulimit -f";
    case EMFILE:
    case ENFILE:
      return "; raise ulimit -n, or lower -j";
    default:
      return "";
  }
}

}  // namespace

std::string with_remedy(const std::system_error& error) {
  return std::string(error.what()) + remedy_for(error.code().value());
}

bool is_shortage(const std::system_error& error) {
  const int number = error.code().value();
  return number == EMFILE || number == ENFILE || number == EAGAIN || number == ENOMEM;
}

// A handler, because the tests would inherit an ignored signal.
void fail_writes_instead_of(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

}  // namespace sanrun
