#include "observe/leak_shares.hpp"

#include <cstring>

#include "os/files.hpp"
#include "probe/protocol.hpp"

namespace sanrun {

LeakShares::LeakShares(const std::filesystem::path& report_file) {
  const std::filesystem::path file = report_file.native() + std::string(probe::tags_suffix);
  has_tags_ = std::filesystem::is_regular_file(file);
  if (!has_tags_) return;
  const std::string bytes = read_file(file, std::filesystem::file_size(file));
  for (std::size_t at = 0; at + sizeof(probe::Tag) <= bytes.size(); at += sizeof(probe::Tag)) {
    probe::Tag tag{};
    std::memcpy(&tag, &bytes[at], sizeof tag);
    phases_[tag.address] = tag.phase;
  }
}

std::map<std::size_t, LeakShares::Share> LeakShares::of(const Report& leak) const {
  if (leak.objects.empty()) return {{0, {leak.finding.bytes, leak.finding.objects}}};
  std::map<std::size_t, Share> shares;
  for (const LeakedObject& object : leak.objects) {
    const auto tag = phases_.find(object.address);
    Share& share = shares[tag == phases_.end() ? 0 : tag->second];
    share.bytes += object.bytes;
    ++share.objects;
  }
  return shares;
}

Finding share_of(const Finding& leak, LeakShares::Share share, bool in_full) {
  Finding finding = in_full ? leak : Finding{.id = leak.id, .tool = leak.tool, .kind = leak.kind};
  finding.bytes = share.bytes;
  finding.objects = share.objects;
  return finding;
}

}  // namespace sanrun
