#include "config/text_file.hpp"

#include <fmt/core.h>

#include <array>
#include <fstream>
#include <map>

#include "model/error.hpp"
#include "os/own_process.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// In blocks, so that a device or a pipe with no end is refused at its first fault.
std::string read_checked(const std::filesystem::path& path, std::string_view origin, std::size_t most_mib) {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(fmt::format("{} {} {}", origin, path.string(), why));
  };
  const auto require_room_for = [&](std::uintmax_t size) {
    if (size > most_mib << 20U)
      refuse(fmt::format("is over the limit of {} MiB; is it the right file?", most_mib));
  };
  std::string text;
  if (is_file(path)) {
    require_room_for(std::filesystem::file_size(path));
    text.reserve(std::filesystem::file_size(path) + 1);
  }
  std::ifstream file(path, std::ios::binary);
  for (std::array<char, 65536> block{}; file;) {
    file.read(block.data(), block.size());
    const std::string_view bytes(block.data(), static_cast<std::size_t>(file.gcount()));
    if (bytes.find('\0') != std::string_view::npos)
      refuse("holds NUL bytes, as UTF-16 does; save it as UTF-8");
    require_room_for(text.size() + bytes.size());
    text += bytes;
  }
  if (!file.eof()) refuse("cannot be read: " + last_error_text());
  if (contains(trim(text), "\r") && !contains(text, "\n"))
    refuse("ends its lines with CR alone; save it with LF or CRLF");
  return text;
}

std::string with_plain_lines(std::string text) {
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  if (!contains(text, "\r") && without_bom(text).size() == text.size()) return text;
  std::string plain;
  for (std::string_view rest = without_bom(text); !rest.empty();) plain.append(take_line(rest)).append("\n");
  return plain;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, std::string_view origin, std::size_t most_mib) {
  // A pipe, as from <(...), gives its text only once, and several tests may name it.
  static std::map<std::filesystem::path, std::string> pipes;
  if (const auto known = pipes.find(absolute_path(path)); known != pipes.end()) return known->second;
  std::string text = with_plain_lines(read_checked(path, origin, most_mib));
  if (!is_file(path)) pipes[absolute_path(path)] = text;
  return text;
}

}  // namespace sanrun
