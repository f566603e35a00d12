// Reads CTest's two JSON formats: the list of its tests, and a resource specification.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"
#include "plan/resources.hpp"

namespace sanrun {

struct CtestTest {
  Entry entry;
  std::vector<std::string> labels;
  bool is_disabled = false;
  std::vector<std::string> unused_properties;  // that mean something to ctest
};

// From --show-only=json-v1. These throw UsageError, which names `origin`.
std::vector<CtestTest> parse_ctest_listing(std::string_view json, const std::string& origin);
std::vector<Resource> parse_resource_spec(std::string_view json, const std::string& origin);

}  // namespace sanrun
