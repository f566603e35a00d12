// What only this process can tell of the objects in a leak report.
#pragma once

namespace sanrun::probe {

// Beside the report: the phase that allocated each object, and the pointers between them.
void describe_leaked_objects(const char* report_path);

}  // namespace sanrun::probe
