#include "suite/toml_table.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "model/error.hpp"
#include "text/printable.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

// toml++ 3.3 walks the tables of a dotted key by recursion, with no limit.
void refuse_deep_keys(std::string_view text, const std::string& file) {
  static const Regex deep_key(fmt::format(
      R"((?<![\w\\-])(?:(?:[\w-]++|"(?:[^"\\]++|\\.)*+"|'[^']*+')[ \t]*+\.[ \t]*+){{{}}})", deepest_nesting));
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (std::cmp_less(std::ranges::count(line, '.'), deepest_nesting) || !deep_key.found_in(line)) continue;
    throw UsageError(fmt::format("{}:{}: a dotted key has over {} parts", file, number, deepest_nesting));
  }
}

std::optional<std::string> scalar_text(const toml::node& node, TomlTable::Kind kind) {
  if (node.is_string()) return node.ref<std::string>();
  if (kind == TomlTable::Kind::string) return std::nullopt;
  if (node.is_integer()) return fmt::format("{}", node.ref<std::int64_t>());
  if (node.is_floating_point()) return fmt::format("{}", node.ref<double>());
  if (node.is_boolean()) return node.ref<bool>() ? "1" : "0";
  return std::nullopt;
}

std::string wrong_type(std::string_view key, const toml::node& node, std::string_view wanted) {
  std::ostringstream type;
  type << node.type();
  return fmt::format("'{}' has the type {}; give {}", key, type.str(), wanted);
}

}  // namespace

struct TomlTable::Node {
  std::shared_ptr<const toml::table> table;  // keeps the whole document
  std::string file;

  std::string place_of(const toml::node& node) const {
    return fmt::format("{}:{}", file, std::max<std::size_t>(node.source().begin.line, 1));
  }

  TomlTable child(const toml::table& inner) const {
    return TomlTable(std::make_shared<Node>(Node{{table, &inner}, file}));
  }

  Written written(std::string_view key, const toml::node& node, Kind kind) const {
    auto text = scalar_text(node, kind);
    if (text && text->find('\0') == std::string::npos)
      return {std::move(*text), printable_line(fmt::format("{}: {}", place_of(node), key))};
    const std::string why =
        text ? fmt::format("'{}' holds a NUL character", key)
             : wrong_type(key, node, kind == Kind::string ? "a string in quotes" : "a string or a number");
    throw UsageError(printable_line(fmt::format("{}: {}", place_of(node), why)));
  }
};

TomlTable TomlTable::parse(const std::string& text, const std::filesystem::path& file) {
  refuse_deep_keys(text, file);
  try {
    return TomlTable(std::make_shared<Node>(Node{std::make_shared<toml::table>(toml::parse(text)), file}));
  } catch (const toml::parse_error& error) {
    throw UsageError(printable_line(fmt::format("{}:{}: this is not TOML: {}", file.string(),
                                                error.source().begin.line, error.description())));
  }
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> names;
  for (const auto& [key, value] : *node_->table) names.emplace_back(key.str());
  return names;
}

bool TomlTable::has(std::string_view key) const { return node_->table->contains(key); }

bool TomlTable::has_table(std::string_view key) const { return (*node_->table)[key].is_table(); }

void TomlTable::allow_only(const std::vector<std::string>& valid) const {
  for (const std::string& key : keys()) {
    if (std::ranges::count(valid, key) == 0) refuse(key, unknown_name("key", key, valid));
  }
}

std::string TomlTable::place(std::string_view key) const {
  const toml::node* const value = node_->table->get(key);
  return node_->place_of(value != nullptr ? *value : *node_->table);
}

void TomlTable::refuse(std::string_view key, std::string_view why) const {
  throw UsageError(printable_line(fmt::format("{}: {}", place(key), why)));
}

std::optional<Written> TomlTable::text(std::string_view key, Kind kind) const {
  const toml::node* const value = node_->table->get(key);
  return value != nullptr ? std::optional(node_->written(key, *value, kind)) : std::nullopt;
}

std::optional<WrittenList> TomlTable::list(std::string_view key, Kind kind) const {
  const toml::node* const value = node_->table->get(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_array()) return WrittenList{node_->written(key, *value, kind)};
  WrittenList items;
  for (const toml::node& item : *value->as_array()) items.push_back(node_->written(key, item, kind));
  return items;
}

std::optional<bool> TomlTable::boolean(std::string_view key) const {
  const toml::node* const value = node_->table->get(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_boolean()) refuse(key, wrong_type(key, *value, "true or false, with no quotes"));
  return value->ref<bool>();
}

TomlTable TomlTable::table(std::string_view key) const {
  static const toml::table none;
  const toml::node* const value = node_->table->get(key);
  if (value == nullptr) return node_->child(none);
  if (!value->is_table()) refuse(key, wrong_type(key, *value, "a table, such as { name = \"value\" }"));
  return node_->child(*value->as_table());
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
  const toml::node* const value = node_->table->get(key);
  if (value == nullptr) return {};
  if (!value->is_array_of_tables())
    refuse(key, wrong_type(key, *value, fmt::format("sections that start with [[{}]]", key)));
  std::vector<TomlTable> sections;
  for (const toml::node& item : *value->as_array()) sections.push_back(node_->child(*item.as_table()));
  return sections;
}

}  // namespace sanrun
