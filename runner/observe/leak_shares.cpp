#include "observe/leak_shares.hpp"

#include "logs/leak_folding.hpp"
#include "probe/protocol.hpp"

namespace sanrun {

LeakShares::LeakShares(const ReportFolder& folder, std::string_view report_file) {
  const auto tags = folder.facts_beside(report_file, probe::tags_suffix);
  has_tags_ = tags.has_value();
  if (tags) phases_.insert(tags->begin(), tags->end());
}

std::map<std::size_t, LeakShares::Share> LeakShares::of(const Report& leak) const {
  const std::vector<LeakPart>& parts = leak.finding.parts;
  if (leak.objects.empty())
    return {{0, {parts.front().bytes, parts.front().objects, {parts.begin() + 1, parts.end()}}}};
  std::map<std::size_t, Share> shares;
  const auto share_at = [&](std::uint64_t address) -> Share& {
    const auto tag = phases_.find(address);
    return shares[tag == phases_.end() ? 0 : tag->second];
  };
  for (const LeakedObject& object : leak.objects) {
    Share& share = share_at(object.address);
    share.bytes += object.bytes;
    ++share.objects;
  }
  for (const auto& [holder, part] : leak.held) share_at(holder).held.push_back(part);
  return shares;
}

Finding share_of(const Finding& leak, const LeakShares::Share& share, bool in_full) {
  Finding finding = in_full ? leak : Finding{.id = leak.id, .tool = leak.tool, .kind = leak.kind};
  finding.parts = {leak.parts.front()};
  finding.bytes = finding.parts.front().bytes = share.bytes;
  finding.objects = finding.parts.front().objects = share.objects;
  for (const LeakPart& part : share.held) add_held_leak(finding, part);
  return finding;
}

}  // namespace sanrun
