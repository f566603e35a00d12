// sanrun parse: the findings in saved logs.
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <cstdio>
#include <memory>

#include "app/commands.hpp"
#include "logs/saved_log.hpp"
#include "os/own_process.hpp"
#include "text/printable.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

[[noreturn]] void throw_unreadable_log(const std::string& name) {
  const std::string reason = last_error_text();
  throw UsageError(
      fmt::format("cannot read {}: {}; name a log file, or - for stdin", printable_line(name), reason));
}

// No report can be seen in these, which would pass for a clean log.
void refuse_what_is_no_log(std::string_view head, const std::string& name) {
  if (starts_with_any(head, {"\xFF\xFE", "\xFE\xFF"}))
    throw UsageError(printable_line(name) + " is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`");
  if (starts_with_any(head, {"\x1F\x8B", "PK\x03\x04", "\x28\xB5\x2F\xFD", "\3757zXZ", "BZh9"}))
    throw UsageError(printable_line(name) + " is compressed; unpack it first");
  if (head.starts_with("\177ELF"))
    throw UsageError(printable_line(name) + " is a program, not a log; run it with `sanrun run`");
  // Such as /dev/zero, which has no end. A terminal is a device too, but gives text.
  if (head.find('\0') != std::string_view::npos && std::filesystem::is_character_file(name))
    throw UsageError(printable_line(name) + " is a device, not a log; name a log file, or - for stdin");
}

SavedLog parse_log_stream(std::FILE* stream, const std::string& name) {
  SavedLogParser parser;
  std::string block(std::size_t{64} * 1024, '\0');
  for (bool first = true; std::feof(stream) == 0; first = false) {
    const std::string_view bytes(block.data(), std::fread(block.data(), 1, block.size(), stream));
    if (std::ferror(stream) != 0) throw_unreadable_log(name);
    if (first) refuse_what_is_no_log(bytes, name);
    parser.feed(bytes);
  }
  return parser.finish();
}

SavedLog parse_log_named(const std::string& name) {
  if (name == "-") return parse_log_stream(stdin, "stdin");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(name.c_str(), "rb"), std::fclose);
  if (!file) throw_unreadable_log(name);
  return parse_log_stream(file.get(), name);
}

}  // namespace

LogFindings parse_logs(const Settings& settings) {
  std::vector<std::string> names = settings.list(setting::logs);
  names.insert(names.end(), settings.arguments.begin(), settings.arguments.end());
  if (names.empty()) throw UsageError("no log given; name a log file, or - for stdin");
  std::vector<ParsedLog> logs;
  bool is_unchecked = false;
  for (const std::string& name : names) {
    SavedLog log = parse_log_named(name);
    logs.push_back(std::move(log.parsed));
    for (const auto& [title, remedy] : log.failures) {
      spdlog::error(printable_line(fmt::format("{}: {}", name, title)));
      spdlog::info("to mend it, {}", remedy);
      is_unchecked = true;
    }
  }
  return {tally_findings(logs), is_unchecked};
}

}  // namespace sanrun
