#include "config/text_file.hpp"

#include <fmt/core.h>

#include <system_error>

#include "model/error.hpp"
#include "os/files.hpp"
#include "text/strings.hpp"

namespace sanrun {

std::string read_text_file(const std::filesystem::path& path, std::string_view origin, std::size_t most_mib) {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(fmt::format("{} {} {}", origin, path.string(), why));
  };
  const std::size_t limit = most_mib << 20U;
  std::string bytes;
  try {
    bytes = read_file(path, limit + 1);
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("{}: {}", origin, error.what()));
  }
  if (bytes.size() > limit) refuse(fmt::format("is over the limit of {} MiB", most_mib));
  if (bytes.find('\0') != std::string::npos) refuse("holds NUL bytes, as UTF-16 does; save it as UTF-8");
  if (contains(trim(bytes), "\r") && !contains(bytes, "\n"))
    refuse("ends its lines with CR alone; save it with LF or CRLF");
  std::string text;
  for (std::string_view rest = without_bom(bytes); !rest.empty();) text.append(take_line(rest)).append("\n");
  return text;
}

}  // namespace sanrun
