// The frameworks that sanrun knows.
#pragma once

#include <memory>

#include "frameworks/adapter.hpp"

namespace sanrun {

std::unique_ptr<Adapter> gtest_adapter();
std::unique_ptr<Adapter> catch2_adapter(bool is_version_2);
std::unique_ptr<Adapter> doctest_adapter();
std::unique_ptr<Adapter> boost_adapter();

}  // namespace sanrun
