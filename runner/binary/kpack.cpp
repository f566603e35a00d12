#include <fmt/core.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <system_error>
#include <vector>

#include "binary/offload.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// Picks one list of strings from a map and stops, since an archive's table also lists every kernel.
class StringListPicker final : public nlohmann::json::json_sax_t {
 public:
  explicit StringListPicker(std::string_view key) : key_(key) {}

  std::vector<std::string> list() const { return is_whole_ ? list_ : std::vector<std::string>{}; }

  bool key(string_t& name) override {
    if (depth_ == 1) is_inside_ = name == key_;
    return true;
  }
  bool string(string_t& text) override {
    if (is_inside_ && depth_ == 2) list_.push_back(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return ++depth_ < deepest; }
  bool start_array(std::size_t /*size*/) override { return ++depth_ < deepest; }
  bool end_object() override { return --depth_ > 0; }
  bool end_array() override {
    is_whole_ = --depth_ == 1 && is_inside_;
    return !is_whole_;
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  static constexpr int deepest = 32;  // the parser recurses

  std::string_view key_;
  std::vector<std::string> list_;
  int depth_ = 0;
  bool is_inside_ = false;
  bool is_whole_ = false;
};

// Empty if the MessagePack map is damaged or lacks the key.
std::vector<std::string> strings_in_map(std::string_view map, std::string_view key) {
  StringListPicker picker(key);
  nlohmann::json::sax_parse(map.begin(), map.end(), &picker, nlohmann::json::input_format_t::msgpack, false);
  return picker.list();
}

std::vector<std::string> targets_in_archive(const std::filesystem::path& path) {
  try {
    const MappedFile archive(path);
    std::string_view header = archive.bytes();
    if (!consume(header, "KPAK") || take_record<std::uint32_t>(header) != 1) return {};
    const auto table = take_record<std::uint64_t>(header);
    if (!table || *table >= archive.bytes().size()) return {};
    return strings_in_map(archive.bytes().substr(*table), "gfx_arches");
  } catch (const std::system_error&) {
    return {};
  }
}

std::vector<std::filesystem::path> archives_at(const std::filesystem::path& folder, std::string pattern) {
  constexpr std::string_view placeholder = "@GFXARCH@";
  if (const auto at = pattern.find(placeholder); at != std::string::npos) {
    pattern.replace(at, placeholder.size(), "*");
  }
  std::vector<std::filesystem::path> archives = paths_matching(folder, pattern);
  std::erase_if(archives, [](const std::filesystem::path& path) { return !is_file(path); });
  return archives;
}

}  // namespace

OffloadTargets targets_in_kpacks(std::string_view reference, const std::filesystem::path& owner) {
  const std::vector<std::string> patterns = strings_in_map(reference, "kpack_search_paths");
  if (patterns.empty()) return {.problem = "the section .rocm_kpack_ref names no archive"};
  OffloadTargets found;
  for (const std::string& pattern : patterns) {
    for (const std::filesystem::path& archive : archives_at(real_path(owner).parent_path(), pattern)) {
      const std::vector<std::string> targets = targets_in_archive(archive);
      found.targets.insert(targets.begin(), targets.end());
      if (!targets.empty()) continue;
      found.problem = fmt::format("{} is not a readable kpack archive", absolute_path(archive).string());
    }
  }
  if (found.targets.empty() && found.problem.empty()) {
    found.problem = fmt::format("no kpack archive is installed at {}", join(patterns, " or "));
  }
  return found;
}

}  // namespace sanrun
