#include "cli/ctest_flags.hpp"

#include "config/text_file.hpp"
#include "ctest/json_files.hpp"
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
  constexpr std::size_t largest_file_mib = 1;
  if (!resource_spec_file) return {};
  return parse_resource_spec(read_text_file(*resource_spec_file, "--resource-spec-file", largest_file_mib),
                             *resource_spec_file);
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
