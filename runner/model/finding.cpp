#include "model/finding.hpp"

#include "model/enum_names.hpp"

namespace sanrun {
namespace {
constexpr EnumNames<Tool, 6> tool_names{{"asan", "lsan", "ubsan", "tsan", "msan", "gpu"}};
}

std::string_view name_of(Tool tool) { return tool_names.name_of(tool); }
std::optional<Tool> tool_named(std::string_view name) { return tool_names.value_named(name); }

}  // namespace sanrun
