#include "observe/device_objects.hpp"

#include <fmt/core.h>

#include <fstream>
#include <map>
#include <string>

#include "gpu_faults/gpu_reports.hpp"
#include "probe/protocol.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using FramesByAddress = std::map<std::uint64_t, std::vector<Frame>>;

std::uint64_t take_number(std::string_view& fields) {
  return parse_integer<std::uint64_t>(take_until(fields, '\t')).value_or(0);
}

std::string known_text(std::string_view text) { return text == "<null>" ? "" : std::string(text); }

std::string_view words_for(probe::DeviceObject kind) {
  switch (kind) {
    case probe::DeviceObject::managed:
      return "managed memory";
    case probe::DeviceObject::pinned:
      return "pinned host memory";
    case probe::DeviceObject::array:
      return "an array";
    case probe::DeviceObject::stream:
      return "a stream";
    case probe::DeviceObject::event:
      return "an event";
    case probe::DeviceObject::memory:
      break;
  }
  return "device memory";
}

void read_frame_line(std::string_view fields, const NameFrame& name_frame, FramesByAddress& frames) {
  const std::uint64_t address = take_number(fields);
  Frame frame;
  frame.module = take_until(fields, '\t');
  frame.offset = take_number(fields);
  frame.line = static_cast<int>(take_number(fields));
  frame.file = known_text(take_until(fields, '\t'));
  frame.function = known_text(fields);
  if (frame.function.empty() && name_frame) name_frame(frame);
  frames[address].push_back(std::move(frame));
}

Finding leak_with_stack(probe::DeviceObject kind, std::string_view addresses, FramesByAddress& frames) {
  Stack stack{.title = "allocated from"};
  while (!addresses.empty()) {
    const std::vector<Frame>& calls = frames[take_number(addresses)];
    stack.frames.insert(stack.frames.end(), calls.begin(), calls.end());
  }
  Finding leak{.tool = Tool::gpu,
               .kind = std::string(device_leak_kind),
               .summary = fmt::format("{} was never released", words_for(kind))};
  leak.stacks.push_back(std::move(stack));
  return leak;
}

std::string text_of_leak(const Finding& leak) {
  std::string text =
      fmt::format("Device leak of {} in {} ({}), allocated from:\n", count_of(leak.bytes, "byte"),
                  count_of(leak.objects, "object"), leak.summary);
  std::size_t number = 0;
  for (const Frame& frame : leak.stacks.front().frames) {
    text += fmt::format("    #{} {} {}\n", number++, frame.function,
                        frame.file.empty() ? fmt::format("({}+{:#x})", frame.module, frame.offset)
                                           : fmt::format("{}:{}", frame.file, frame.line));
  }
  return text;
}

}  // namespace

std::vector<DeviceObjects> read_device_objects(const std::filesystem::path& file,
                                               const NameFrame& name_frame) {
  FramesByAddress frames;
  std::map<std::pair<std::size_t, std::string>, DeviceObjects> groups;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    std::string_view fields = line;
    if (consume(fields, "frame\t")) read_frame_line(fields, name_frame, frames);
    if (!consume(fields, "object\t") || fields.find('\t') != 1) continue;
    const auto kind = static_cast<probe::DeviceObject>(take_until(fields, '\t').front());
    const std::size_t phase = take_number(fields);
    const std::uint64_t bytes = take_number(fields);
    const std::uint64_t handle = take_number(fields);
    DeviceObjects& group = groups[{phase, std::string(fields)}];
    if (group.handles.empty()) group = {phase, leak_with_stack(kind, fields, frames)};
    group.handles.push_back(handle);
    group.leak.bytes += bytes;
    ++group.leak.objects;
  }
  std::vector<DeviceObjects> objects;
  for (auto& [key, group] : groups) {
    group.leak.text = text_of_leak(group.leak);
    objects.push_back(std::move(group));
  }
  return objects;
}

}  // namespace sanrun
