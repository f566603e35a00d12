#include <algorithm>
#include <array>

#include "binary/binary_info.hpp"
#include "binary/remembered.hpp"

namespace sanrun {
namespace {

struct FrameworkSign {
  Framework framework;
  std::string_view text;  // that its library holds, stripped or not
  std::string_view library;
};

constexpr std::string_view catch2_text = "Run with -? for usage";

constexpr auto framework_signs = std::to_array<FrameworkSign>({
    {Framework::gtest, "GTEST_SHARD_STATUS_FILE", "libgtest"},
    {Framework::catch2, catch2_text, "libCatch2"},
    {Framework::doctest, "unskipped test cases passing the current filters", "libdoctest"},
    {Framework::boost, "BOOST_TEST_CATCH_SYSTEM_ERRORS", "libboost_unit_test_framework"},
});

// The first row whose text the file holds.
const FrameworkSign* sign_in(const ElfFile& file) {
  for (const FrameworkSign& sign : framework_signs) {
    if (file.has_constant_text(sign.text)) return &sign;
  }
  return nullptr;
}

const FrameworkSign* remembered_sign(const std::filesystem::path& path) {
  const auto* const sign = remembered_from<sign_in>(path);
  return sign == nullptr ? nullptr : *sign;
}

bool holds_catch2_v2(const ElfFile& file) {
  return file.has_constant_text(catch2_text) && !file.has_constant_text("catch2-version") &&
         !file.has_constant_text("Catch2TestRun");
}

bool uses_catch2_v2(const BinaryInfo& binary) {
  const auto holds_it = [](const std::filesystem::path& path) {
    const bool* const answer = remembered_from<holds_catch2_v2>(path);
    return answer != nullptr && *answer;
  };
  const FrameworkSign* const own = remembered_sign(binary.path);
  if (own != nullptr && own->framework == Framework::catch2) return holds_it(binary.path);
  return holds_it(binary.path) || std::ranges::any_of(binary.libraries, holds_it);
}

Framework family_of(const BinaryInfo& binary) {
  if (const FrameworkSign* const own = remembered_sign(binary.path)) return own->framework;
  for (const FrameworkSign& sign : framework_signs) {
    const auto is_named_so = [&](const std::string& library) { return library.starts_with(sign.library); };
    if (std::ranges::count(binary.libraries, &sign, remembered_sign) > 0 ||
        std::ranges::any_of(binary.missing_libraries, is_named_so))
      return sign.framework;
  }
  return Framework::plain;
}

}  // namespace

Framework detect_framework(const BinaryInfo& binary, std::optional<Framework> named) {
  const Framework family = named ? *named : family_of(binary);
  if (family != Framework::catch2) return family;
  return uses_catch2_v2(binary) ? Framework::catch2_v2 : Framework::catch2_v3;
}

}  // namespace sanrun
