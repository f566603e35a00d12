#include <algorithm>
#include <array>

#include "binary/binary_info.hpp"

namespace sanrun {
namespace {

struct FrameworkSign {
  Framework framework;
  std::string_view text;  // that its library holds, stripped or not
  std::string_view library;
};

constexpr auto framework_signs = std::to_array<FrameworkSign>({
    {Framework::gtest, "GTEST_SHARD_STATUS_FILE", "libgtest"},
    {Framework::catch2, "Run with -? for usage", "libCatch2"},
    {Framework::doctest, "unskipped test cases passing the current filters", "libdoctest"},
    {Framework::boost, "BOOST_TEST_CATCH_SYSTEM_ERRORS", "libboost_unit_test_framework"},
});

bool holds_text(const BinaryInfo& binary, std::string_view text) {
  const auto has_it = [&](const std::filesystem::path& file) { return contains_text(file, text); };
  return has_it(binary.path) || std::ranges::any_of(binary.libraries, has_it);
}

Framework family_of(const BinaryInfo& binary) {
  for (const FrameworkSign& sign : framework_signs) {
    if (contains_text(binary.path, sign.text)) return sign.framework;
  }
  for (const FrameworkSign& sign : framework_signs) {
    const auto is_named_so = [&](const std::string& library) { return library.starts_with(sign.library); };
    if (holds_text(binary, sign.text) || std::ranges::any_of(binary.missing_libraries, is_named_so))
      return sign.framework;
  }
  return Framework::plain;
}

}  // namespace

Framework detect_framework(const BinaryInfo& binary, std::optional<Framework> named) {
  const Framework family = named ? *named : family_of(binary);
  if (family != Framework::catch2) return family;
  const bool is_version_3 = holds_text(binary, "catch2-version") || holds_text(binary, "Catch2TestRun") ||
                            !holds_text(binary, "Run with -? for usage");
  return is_version_3 ? Framework::catch2_v3 : Framework::catch2_v2;
}

}  // namespace sanrun
