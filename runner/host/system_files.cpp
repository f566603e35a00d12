#include "host/system_files.hpp"

#include <fmt/core.h>

#include "os/access.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {

std::filesystem::path system_path(const Environment& environment, std::string_view path) {
  return absolute_path(value_of(environment, "SANRUN_SYSROOT").value_or("/")) / path;
}

std::string_view field_of(std::string_view lines, std::string_view key, char separator) {
  while (!lines.empty()) {
    std::string_view line = take_line(lines);
    if (take_until(line, separator) == key) return trim(line);
  }
  return {};
}

std::string denial_of(const std::filesystem::path& device_file) {
  const std::error_code error = read_write_error(device_file);
  if (!error) return {};
  if (error != std::errc::permission_denied) {
    return fmt::format("{} cannot be opened ({}); give the container or the job that device",
                       device_file.string(), error.message());
  }
  return fmt::format(
      "this user may not open {0}; join its group (sudo usermod -aG {1} $USER, then log in again), or start "
      "the container with --group-add {1}",
      device_file.string(), owning_group(device_file));
}

}  // namespace sanrun
