#include "engine/target.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
#include "os/self.hpp"
#include "probe/protocol.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

std::string last_parts(const fs::path& path, std::size_t count) {
  const std::vector<fs::path> parts(path.begin(), path.end());
  fs::path tail;
  for (std::size_t index = parts.size() - std::min(count, parts.size()); index < parts.size(); ++index) {
    tail /= parts[index];
  }
  return tail;
}

// The file's name, with as few of its folders as set it apart from the others.
std::string unique_name(const fs::path& path, const std::vector<fs::path>& all) {
  for (std::size_t count = 1;; ++count) {
    std::string name = last_parts(path, count);
    if (std::ranges::none_of(
            all, [&](const fs::path& other) { return other != path && last_parts(other, count) == name; })) {
      return name;
    }
  }
}

void require_googletest(const BinaryInfo& binary) {
  const auto has_signature = [](const fs::path& file) { return contains_text(file, gtest_signature); };
  // A library that is missing may be GoogleTest, and the loader will say so.
  if (has_signature(binary.path) || std::ranges::any_of(binary.libraries, has_signature) ||
      !binary.missing_libraries.empty()) {
    return;
  }
  throw UsageError(
      fmt::format("{} is not a GoogleTest binary; give the test executable itself", binary.path.string()));
}

void attach_probe(Target& target) {
  const fs::path probe = installation_root() / "lib/sanrun/libsanrun-probe.so";
  if (!fs::is_regular_file(probe)) {
    target.warnings.push_back(
        fmt::format("the probe {} is missing, so sanrun splits batches, which is slower", probe.string()));
    return;
  }
  add_preload(target.probed_environment.emplace(target.environment), probe);
  for (const std::string_view function : probe::function_name::all) {
    if (const auto address = function_address(target.path(), function)) {
      target.function_addresses.push_back(fmt::format("{}={:x}", function, *address));
    }
  }
}

}  // namespace

std::vector<Target> prepare_targets(const TargetRequest& request, const Suppressions& suppressions) {
  std::vector<fs::path> paths;
  std::vector<Target> targets;
  for (const fs::path& given : request.binaries) {
    Target target{.arguments = request.arguments,
                  .environment = prepare_environment(given, request.environment, suppressions)};
    const fs::path path = target.path().lexically_normal();
    if (std::ranges::find(paths, path) != paths.end()) continue;
    paths.push_back(path);
    require_googletest(target.environment.binary);
    remove_gtest_variables(target.environment.variables);
    target.warnings = target.environment.warnings;
    if (request.wants_probe) attach_probe(target);
    targets.push_back(std::move(target));
  }
  for (std::size_t index = 0; index < targets.size(); ++index)
    targets[index].name = unique_name(paths[index], paths);
  return targets;
}

}  // namespace sanrun
