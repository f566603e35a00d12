// Typed reading of a TOML table. Every error is a UsageError with the file and the line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suite/suite.hpp"

namespace sanrun {

class TomlTable {
 public:
  static TomlTable parse(const std::string& text, const std::filesystem::path& file);

  std::vector<std::string> keys() const;
  bool has(std::string_view key) const;
  bool has_table(std::string_view key) const;
  void allow_only(const std::vector<std::string>& valid) const;

  // "gemm.toml:12", for the key or else for the table.
  std::string place(std::string_view key = {}) const;
  [[noreturn]] void refuse(std::string_view key, std::string_view why) const;

  enum class Kind : std::uint8_t { string, string_or_number };
  std::optional<Written> text(std::string_view key, Kind kind = Kind::string) const;
  // One value counts as a list of one.
  std::optional<WrittenList> list(std::string_view key, Kind kind = Kind::string) const;
  std::optional<bool> boolean(std::string_view key) const;
  // Empty if the key is missing.
  TomlTable table(std::string_view key) const;
  std::vector<TomlTable> tables(std::string_view key) const;

 private:
  struct Node;
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

}  // namespace sanrun
