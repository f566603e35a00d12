// --shard auto: the shard that a CI engine or a cluster gave this job.
#pragma once

#include <optional>

#include "config/selection_settings.hpp"

namespace sanrun {

// `count` is from "auto/N". Throws UsageError for variables that are malformed or disagree.
Setting<Shard> shard_from_engine(const Environment& environment, std::optional<std::size_t> count);

}  // namespace sanrun
