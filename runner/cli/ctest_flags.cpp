#include "cli/ctest_flags.hpp"

#include <fmt/core.h>

#include <system_error>

#include "ctest/json_files.hpp"
#include "model/error.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace sanrun {

void CtestFlags::declare(Flags& flags) {
  flags.value("--ctest", "DIR", folder, "Take the tests that ctest would run in DIR");
  flags.value("--config", "NAME", config, "CTest's build configuration, as for ctest -C");
  flags.repeated("--label", "REGEX", labels, "Only CTest's tests with such a label, as for ctest -L");
  flags.repeated("--exclude-label", "REGEX", excluded_labels, "None of CTest's tests with such a label");
  flags.value("--resource-spec-file", "FILE", resource_spec_file,
              "The resources for CTest's RESOURCE_GROUPS");
}

CtestRequest CtestFlags::request(const Environment& variables) const {
  return {.folder = folder.value_or(""),
          .config = config.value_or(""),
          .labels = labels,
          .excluded_labels = excluded_labels,
          .variables = variables};
}

std::vector<Resource> CtestFlags::resources() const {
  constexpr std::size_t largest_file = std::size_t{1} << 20U;
  if (!resource_spec_file) return {};
  try {
    const std::string text = read_file(*resource_spec_file, largest_file + 1);
    if (text.size() > largest_file)
      throw UsageError(fmt::format("{} is over the limit of 1 MiB", *resource_spec_file));
    return parse_resource_spec(text, *resource_spec_file);
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("--resource-spec-file: {}", error.what()));
  }
}

std::vector<std::string> CtestFlags::as_words() const {
  std::vector<std::string> words;
  if (folder) words.insert(words.end(), {"--ctest", absolute_path(*folder)});
  if (config) words.insert(words.end(), {"--config", *config});
  for (const std::string& label : labels) words.insert(words.end(), {"--label", label});
  for (const std::string& label : excluded_labels) words.insert(words.end(), {"--exclude-label", label});
  if (resource_spec_file)
    words.insert(words.end(), {"--resource-spec-file", absolute_path(*resource_spec_file)});
  return words;
}

}  // namespace sanrun
