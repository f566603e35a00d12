#include "logs/leak_folding.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>

namespace sanrun {
namespace {

std::span<const Frame> frames_of_block(const Report& block) {
  return block.finding.stacks.empty() ? std::span<const Frame>() : block.finding.stacks.front().frames;
}

// Direct leaks first. In a cycle, the holder is likely the one whose constructor made the others.
std::vector<std::size_t> likeliest_holders_first(const std::vector<Report>& blocks) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    if (is_leak(blocks[index].finding)) order.push_back(index);
  }
  std::ranges::sort(order, {}, [&](std::size_t index) {
    const Report& block = blocks[index];
    return std::tuple(block.indirect, frames_of_block(block).size(), std::string_view(block.finding.id),
                      index);
  });
  return order;
}

LeakPart held_part_of(const Report& block, std::uint64_t bytes, std::uint64_t objects) {
  LeakPart part = block.finding.parts.front();
  part.is_held = true;
  part.bytes = bytes;
  part.objects = objects;
  return part;
}

class PointerGraph {
 public:
  PointerGraph(std::vector<Report>& blocks, LeakPointers pointers)
      : blocks_(&blocks), pointers_(std::move(pointers)) {
    std::ranges::sort(pointers_);
    for (const std::size_t block : likeliest_holders_first(blocks)) {
      for (const LeakedObject& object : blocks[block].objects) {
        if (by_address_.emplace(object.address, nodes_.size()).second) nodes_.push_back({object, block});
      }
    }
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (!nodes_[node].holder) claim_all_below(node);
    }
  }

  // Returns the addresses of the objects that are held.
  std::vector<std::uint64_t> fold() {
    std::vector<Report>& blocks = *blocks_;
    std::map<std::pair<std::size_t, std::size_t>, LeakPart> held;  // by the holder's node and the own block
    std::vector<std::vector<LeakedObject>> lost(blocks.size());
    std::vector<std::uint64_t> addresses;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      const Node& node = nodes_[index];
      const std::size_t holder = last_holder_of(index);
      if (holder == index) {
        lost[node.block].push_back(node.object);
        continue;
      }
      const auto [part, is_new] = held.try_emplace({holder, node.block});
      if (is_new) part->second = held_part_of(blocks[node.block], 0, 0);
      part->second.bytes += node.object.bytes;
      ++part->second.objects;
      addresses.push_back(node.object.address);
    }
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      if (blocks[index].indirect && !blocks[index].objects.empty())
        keep_only(blocks[index], std::move(lost[index]));
    }
    for (auto& [key, part] : held) {
      Report& holder = blocks[nodes_[key.first].block];
      add_held_leak(holder.finding, part);
      holder.held.emplace_back(nodes_[key.first].object.address, std::move(part));
    }
    return addresses;
  }

 private:
  struct Node {
    LeakedObject object;
    std::size_t block = 0;
    std::optional<std::size_t> holder;  // itself if it is lost
  };

  static void keep_only(Report& block, std::vector<LeakedObject> objects) {
    block.objects = std::move(objects);
    LeakPart& own = block.finding.parts.front();
    own.objects = block.finding.objects = block.objects.size();
    own.bytes = 0;
    for (const LeakedObject& object : block.objects) own.bytes += object.bytes;
    block.finding.bytes = own.bytes;
  }

  void claim_all_below(std::size_t root) {
    nodes_[root].holder = root;
    for (std::vector<std::size_t> open{root}; !open.empty();) {
      const std::uint64_t address = nodes_[open.back()].object.address;
      open.pop_back();
      for (const auto& [from, to] :
           std::ranges::equal_range(pointers_, address, {}, &LeakPointers::value_type::first)) {
        const auto found = by_address_.find(to);
        if (found == by_address_.end() || !(*blocks_)[nodes_[found->second].block].indirect) continue;
        std::optional<std::size_t>& holder = nodes_[found->second].holder;
        if (!holder) open.push_back(found->second);
        // What was taken for a cycle's holder may hang on a later one.
        if (!holder || *holder == found->second) holder = root;
      }
    }
  }

  std::size_t last_holder_of(std::size_t node) {
    std::size_t last = node;
    while (nodes_[last].holder != last) last = nodes_[last].holder.value_or(last);
    while (node != last) node = std::exchange(nodes_[node].holder, last).value_or(last);
    return last;
  }

  std::vector<Report>* blocks_;
  LeakPointers pointers_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, std::size_t> by_address_;
};

// Whether `other` passes through the function that allocated `holder`, by the same callers.
bool is_from_same_call(const Report& holder, const Report& other) {
  const std::span<const Frame> own = frames_of_block(holder);
  const std::span<const Frame> others = frames_of_block(other);
  const auto place = std::ranges::find_if(own, [&](const Frame& frame) {
    return frame.line != 0 && frame.line == holder.finding.line && frame.file == holder.finding.file;
  });
  if (place == own.end() || holder.leak_check != other.leak_check) return false;
  // GCC names the bodies of all tests in unnamed namespaces alike.
  const auto same = std::find_if(others.rbegin(), others.rend(), [&](const Frame& frame) {
    return frame.function == place->function && frame.file == place->file &&
           (frame.function != "TestBody" || frame.line == place->line);
  });
  if (same == others.rend()) return false;
  const auto [own_end, others_end] = std::mismatch(place + 1, own.end(), same.base(), others.end());
  return own_end == own.end() || others_end == others.end();
}

void fold_by_stacks(std::vector<Report>& blocks) {
  std::vector<std::size_t> holders;
  for (const std::size_t index : likeliest_holders_first(blocks)) {
    Report& block = blocks[index];
    const auto holder = std::ranges::find_if(
        holders, [&](std::size_t one) { return block.indirect && is_from_same_call(blocks[one], block); });
    if (holder == holders.end()) {
      holders.push_back(index);
      continue;
    }
    add_held_leak(blocks[*holder].finding, held_part_of(block, block.finding.bytes, block.finding.objects));
    block.finding.objects = 0;
  }
}

}  // namespace

void add_held_leak(Finding& holder, const LeakPart& held) {
  holder.bytes += held.bytes;
  holder.objects += held.objects;
  const auto same = std::ranges::find_if(
      holder.parts, [&](const LeakPart& part) { return part.is_held && part.former_id == held.former_id; });
  if (same == holder.parts.end()) return holder.parts.push_back(held);
  same->bytes += held.bytes;
  same->objects += held.objects;
}

void fold_leaks(ParsedLog& log, std::optional<LeakPointers> pointers) {
  if (std::ranges::none_of(log.reports, &Report::indirect)) return;
  if (pointers) {
    log.held_addresses = PointerGraph(log.reports, std::move(*pointers)).fold();
  } else {
    fold_by_stacks(log.reports);
  }
  std::erase_if(log.reports, [](const Report& report) {
    return report.indirect && !report.finding.parts.empty() && report.finding.objects == 0;
  });
}

}  // namespace sanrun
