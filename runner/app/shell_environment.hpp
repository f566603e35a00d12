// Where the files go that are used after sanrun has gone, as by `env`, `exec` and `rerun --print`.
#pragma once

#include <filesystem>

#include "model/environment.hpp"

namespace sanrun {

std::filesystem::path cache_folder(const Environment& variables);

}  // namespace sanrun
