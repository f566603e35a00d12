#include "journal/run_id.hpp"

#include <fmt/core.h>

#include <chrono>

#include "os/random.hpp"

namespace sanrun {

std::string new_run_id() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{:016x}{:08x}", now.count(), random_number(32));
}

}  // namespace sanrun
