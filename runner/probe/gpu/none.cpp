#include "probe/devices.hpp"

namespace sanrun::probe {

bool start_following_devices() { return false; }
bool wait_for_devices() { return true; }
void report_device_objects(CheckKind /*kind*/) {}

}  // namespace sanrun::probe
