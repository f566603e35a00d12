#include "findings/false_alarms.hpp"

#include "text/scanning.hpp"

namespace sanrun {
namespace {

bool freed_by_libcxx(const Finding& finding) {
  if (finding.stacks.empty() || !contains(finding.summary, "operator new vs free")) return false;
  for (const Frame& frame : finding.stacks.front().frames) {
    if (frame.is_user_code) return false;
    if (last_path_part(frame.module).starts_with("libc++") || contains(frame.file, "libcxxabi/")) return true;
  }
  return false;
}

}  // namespace

std::string_view hint_for(const Finding& finding) {
  if (finding.kind == "container-overflow") {
    return "a false alarm if code built without ASan also changes this container: "
           "then set ASAN_OPTIONS=detect_container_overflow=0";
  }
  if (finding.kind == "odr-violation") {
    return "often one library linked into two modules: "
           "ASAN_OPTIONS=detect_odr_violation=1 reports only definitions whose sizes differ";
  }
  if (finding.kind == "alloc-dealloc-mismatch" && freed_by_libcxx(finding)) {
    return "a false alarm of libc++ as Debian and Ubuntu build it: set ASAN_OPTIONS=alloc_dealloc_mismatch=0";
  }
  return {};
}

}  // namespace sanrun
