// Turns what GPU runtimes and NVIDIA's compute-sanitizer say into findings of the tool `gpu`. A test can
// print the same words, so parse_reports() ignores them, and the caller decides when they are believed.
#pragma once

#include <string_view>
#include <vector>

#include "findings/identity.hpp"
#include "model/device.hpp"
#include "model/finding.hpp"

namespace sanrun {

// ROCm's fatal messages, the most telling fault first. Several lines about one fault are one finding. It
// has no stack; the kernel's name, where printed, is its function and its signature.
std::vector<Finding> find_gpu_faults(std::string_view output);

// A wait for the device returned the error `code`, which the runtime words as `text`.
Finding gpu_error_finding(GpuVendor vendor, int code, std::string_view text);

// A GPU finding with no frame and no kernel has nothing to tell it from another bug, so this rests its id
// on the test's name, less its instantiation and parameter. A hang, which any process on the device can
// cause, and all other findings stay as they are.
void sign_with_test(Finding& finding, std::string_view test_name);

bool mentions_gpu_out_of_memory(std::string_view output);

// Any of its four tools. Many threads at one place are one finding; an unknown kind is still one.
// `log` may be a piece of a log, cut between reports. See also compute_sanitizer_failure().
std::vector<Finding> parse_compute_sanitizer(std::string_view log);

}  // namespace sanrun
