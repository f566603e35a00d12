#include "engine/framework_detection.hpp"

#include <algorithm>

#include "frameworks/gtest_flags.hpp"

namespace sanrun {

Framework detect_framework(const BinaryInfo& binary) {
  const auto has_signature = [](const std::filesystem::path& file) {
    return contains_text(file, gtest_signature);
  };
  const auto is_named_so = [](const std::string& library) { return library.starts_with("libgtest"); };
  const bool is_gtest = has_signature(binary.path) || std::ranges::any_of(binary.libraries, has_signature) ||
                        std::ranges::any_of(binary.missing_libraries, is_named_so);
  return is_gtest ? Framework::gtest : Framework::plain;
}

}  // namespace sanrun
