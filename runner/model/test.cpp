#include "model/test.hpp"

#include "model/enum_names.hpp"

namespace sanrun {
namespace {
constexpr EnumNames<Status, 6> status_names{{"passed", "skipped", "not-run", "failed", "crashed", "timeout"}};
}

std::string_view name_of(Status status) { return status_names.name_of(status); }
std::optional<Status> status_named(std::string_view name) { return status_names.value_named(name); }

}  // namespace sanrun
