#include "report/finding_json.hpp"

#include <nlohmann/json.hpp>

#include "findings/false_alarms.hpp"

namespace sanrun {
namespace {

nlohmann::ordered_json public_frame_json(const Frame& frame) {
  return {{"function", frame.function}, {"file", frame.file},     {"line", frame.line},
          {"column", frame.column},     {"module", frame.module}, {"offset", frame.offset},
          {"user", frame.is_user_code}};
}

nlohmann::ordered_json public_stack_json(const Stack& stack) {
  auto frames = nlohmann::ordered_json::array();
  for (const Frame& frame : stack.frames) frames.push_back(public_frame_json(frame));
  return {{"title", stack.title}, {"frames", std::move(frames)}};
}

}  // namespace

nlohmann::ordered_json finding_json(const Finding& finding) {
  auto stacks = nlohmann::ordered_json::array();
  for (const Stack& stack : finding.stacks) stacks.push_back(public_stack_json(stack));
  auto held = nlohmann::ordered_json::array();
  for (const LeakPart& part : finding.parts) {
    if (part.is_held)
      held.push_back({{"function", part.function}, {"bytes", part.bytes}, {"objects", part.objects}});
  }
  return {{"id", finding.id},           {"tool", name_of(finding.tool)},
          {"kind", finding.kind},       {"function", finding.function},
          {"file", finding.file},       {"line", finding.line},
          {"bytes", finding.bytes},     {"objects", finding.objects},
          {"holds", std::move(held)},   {"summary", finding.summary},
          {"hint", hint_for(finding)},  {"signature", finding.signature},
          {"stacks", std::move(stacks)}};
}

void add_excuse(nlohmann::ordered_json& record, const std::optional<Excuse>& excuse) {
  if (excuse) record["excuse"] = {{"kind", excuse_kinds.name_of(excuse->kind)}, {"reason", excuse->reason}};
}

}  // namespace sanrun
