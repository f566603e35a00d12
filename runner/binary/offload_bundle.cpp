#include "binary/offload_bundle.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

#include "text/strings.hpp"

namespace sanrun {
namespace {

template <typename Record>
std::optional<Record> take_bundle_record(std::string_view& bytes) {
  Record record{};
  if (bytes.size() < sizeof record) return std::nullopt;
  std::memcpy(&record, bytes.data(), sizeof record);  // NOLINT(bugprone-suspicious-stringview-data-usage)
  bytes.remove_prefix(sizeof record);
  return record;
}

struct BundleEntry {
  std::uint64_t offset;  // of the code, from the start of the bundle
  std::uint64_t size;
  std::uint64_t id_size;
};

// Returns the size of the bundle at the start of `bytes`, or 0 if there is none.
std::size_t read_bundle(std::string_view bytes, std::set<std::string>& targets) {
  std::string_view rest = bytes;
  if (!consume(rest, "__CLANG_OFFLOAD_BUNDLE__")) return 0;
  std::size_t end = 0;
  for (auto count = take_bundle_record<std::uint64_t>(rest).value_or(0); count > 0; --count) {
    const auto entry = take_bundle_record<BundleEntry>(rest);
    if (!entry || entry->id_size > rest.size()) return 0;
    if (entry->offset > bytes.size() || entry->size > bytes.size() - entry->offset) return 0;
    // "hipv4-amdgcn-amd-amdhsa--gfx10-3-generic": the target holds dashes too.
    const std::string_view id = rest.substr(0, entry->id_size);
    if (const auto dash = id.find("-gfx"); dash != std::string_view::npos)
      targets.emplace(id.substr(dash + 1));
    rest.remove_prefix(id.size());
    end = std::max<std::size_t>(end, entry->offset + entry->size);
  }
  return std::max(end, bytes.size() - rest.size());
}

}  // namespace

std::set<std::string> offload_targets(std::string_view section) {
  std::set<std::string> targets;
  while (const std::size_t size = read_bundle(section, targets)) {
    section.remove_prefix(std::min(section.size(), section.find_first_not_of('\0', size)));
  }
  return targets;
}

}  // namespace sanrun
