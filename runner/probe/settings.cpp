#include "probe/settings.hpp"

#include <sys/stat.h>

#include "probe/protocol.hpp"
#include "probe/variables.hpp"

namespace sanrun::probe {
namespace {

std::string_view settings;
int test_process = 0;

bool is_running(const char* executable) {
  struct stat wanted{};
  struct stat own{};
  return stat(executable, &wanted) == 0 && stat("/proc/self/exe", &own) == 0 && wanted.st_dev == own.st_dev &&
         wanted.st_ino == own.st_ino;
}

}  // namespace

bool load_settings() {
  char* const* entry = find_variable(settings_variable);
  if (entry == nullptr) return false;
  settings = map_file(*entry + settings_variable.size() + 1);
  if (setting_value(setting::version) != protocol_version ||
      !is_running((Text() << setting_value(setting::target)).c_str())) {
    unmap(settings.data(), settings.size());
    settings = {};
    return false;
  }
  test_process = process_id();
  return true;
}

bool in_test_process() { return test_process != 0 && test_process == process_id(); }

std::string_view all_settings() { return settings; }

std::string_view next_value(std::string_view& rest, std::string_view key) {
  // The filter, which can be many megabytes, is the last record, and is never walked.
  while (!rest.empty()) {
    const bool is_filter =
        rest.starts_with(setting::filter) && after(rest, setting::filter.size()).starts_with('=');
    const std::string_view record = first(rest, is_filter ? rest.size() - 1 : rest.find('\0'));
    rest = after(rest, record.size() + 1);
    if (record.starts_with(key) && after(record, key.size()).starts_with('='))
      return after(record, key.size() + 1);
  }
  return {};
}

std::string_view setting_value(std::string_view key) {
  std::string_view rest = settings;
  return next_value(rest, key);
}

Text path_in_folder(std::string_view name) {
  Text path;
  path << setting_value(setting::folder) << "/" << name;
  return path;
}

}  // namespace sanrun::probe
