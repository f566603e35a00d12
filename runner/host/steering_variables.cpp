#include "host/steering_variables.hpp"

#include "text/regex.hpp"

namespace sanrun {

bool steers_tests(std::string_view name) {
  static const Regex steering(
      R"(\A((HSA|HIP|ROCR|AMDGPU)_\w+|\w+_VISIBLE_DEVICES|\w+SAN_(OPTIONS|SYMBOLIZER_PATH|RUNTIME_PATH))"
      R"(|AMD_(SERIALIZE_\w+|LOG_LEVEL|DIRECT_DISPATCH)|GPU_(DEVICE_ORDINAL|MAX_HW_QUEUES)|ROCM_PATH)"
      R"(|CUDA_(DEVICE_ORDER|LAUNCH_BLOCKING|MODULE_LOADING)|LD_PRELOAD|LD_LIBRARY_PATH|SANRUN_SYSROOT)\z)");
  // A project may name its own variables with one of those prefixes.
  static const Regex secret("(?i)TOKEN|SECRET|PASSW|CREDENTIAL|AUTH|KEY|_PAT\\b");
  return steering.found_in(name) && !secret.found_in(name);
}

Environment steering_variables(Environment environment) {
  std::erase_if(environment, [](const auto& variable) { return !steers_tests(variable.first); });
  return environment;
}

}  // namespace sanrun
