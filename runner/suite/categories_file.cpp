#include "suite/categories_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "config/values.hpp"
#include "model/error.hpp"
#include "text/printable.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

class CategoriesReader {
  // In the file's order. As in PyYAML, the last of two equal keys counts.
  struct Mapping {
    std::vector<std::string> keys;
    std::map<std::string, YAML::Node, std::less<>> values;

    YAML::Node operator[](std::string_view key) const {
      const auto found = values.find(key);
      return found == values.end() ? YAML::Node() : found->second;
    }
  };

 public:
  explicit CategoriesReader(const std::filesystem::path& path) : file_{.path = path} {}

  CategoriesFile read(const YAML::Node& root) && {
    const Mapping top = mapping(root, "the file");
    const Mapping categories = mapping(top["test_categories"], "test_categories");
    if (categories.keys.empty()) {
      const auto near = nearest_name("test_categories", top.keys);
      if (near && *near != "test_categories")
        refuse(top[*near], unknown_name("key", *near, {"test_categories"}));
      refuse(root, "there is no category under 'test_categories'");
    }
    constexpr std::size_t most_categories = 100;
    if (categories.keys.size() > most_categories)
      refuse(top["test_categories"], fmt::format("over {} categories", most_categories));
    for (const std::string& name : categories.keys) add_category(name, categories[name]);
    const Mapping gpus = mapping(top["exclude_gpu"], "exclude_gpu");
    for (const std::string& key : gpus.keys) {
      static const Regex on_linux(R"(\Aexclude_gpu_(gfx[0-9a-z]+)(?:_linux)?\z)");
      const std::string lower = lower_case(key);
      if (const auto match = on_linux.search(lower))
        file_.gpu_exclusions.push_back(group(match->back(), mapping(gpus[key], key)));
    }
    const Mapping general = mapping(top["general_exclude"], "general_exclude");
    for (const std::string& key : general.keys)
      file_.general_exclusions.push_back(group(key, mapping(general[key], key)));
    add_settings(mapping(top["execution_settings"], "execution_settings"));
    return std::move(file_);
  }

 private:
  std::string place(const YAML::Node& node) const {
    return fmt::format("{}:{}", file_.path.string(), std::max(node.Mark().line, 0) + 1);
  }

  [[noreturn]] void refuse(const YAML::Node& node, std::string_view why) const {
    throw UsageError(printable_line(fmt::format("{}: {}", place(node), why)));
  }

  // An alias costs what it stands for, each time that it is read.
  void charge(const YAML::Node& node) {
    constexpr std::size_t bytes_per_value = 64;
    bytes_ += bytes_per_value + node.Scalar().size();
    if (bytes_ > most_expanded_bytes) refuse(node, "the file and its aliases expand to over 16 MiB");
  }

  Written scalar(const YAML::Node& node, std::string_view key) {
    charge(node);
    if (!node.IsScalar()) refuse(node, fmt::format("'{}' needs text or a number here", key));
    return {node.Scalar(), fmt::format("{}: {}", place(node), key)};
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than deepest_nesting
  void merge_into(Mapping& result, const YAML::Node& node, std::string_view name, std::size_t depth) {
    charge(node);
    if (node.IsNull()) return;
    if (depth > deepest_nesting)
      refuse(node, fmt::format("over {} merges within each other", deepest_nesting));
    if (depth > 0 && node.IsSequence()) {
      for (std::size_t index = node.size(); index > 0; --index)
        merge_into(result, node[index - 1], name, depth + 1);
      return;
    }
    if (!node.IsMap()) refuse(node, fmt::format("{} must hold keys and their values", name));
    for (const auto& pair : node) {
      if (pair.first.Scalar() == "<<") merge_into(result, pair.second, name, depth + 1);
    }
    for (const auto& pair : node) {
      const std::string key = scalar(pair.first, name).text;
      if (key == "<<") continue;
      // Assigning to a node would change the document.
      if (result.values.erase(key) == 0) result.keys.push_back(key);
      result.values.emplace(key, pair.second);
    }
  }

  Mapping mapping(const YAML::Node& node, std::string_view name) {
    Mapping result;
    merge_into(result, node, name, 0);
    return result;
  }

  // An item that is a list, as an alias gives it, is opened.
  WrittenList list(const Mapping& owner, std::string_view key) {
    const YAML::Node node = owner[key];
    if (node.IsNull()) return {};
    if (!node.IsSequence()) return {scalar(node, key)};
    WrittenList items;
    for (const YAML::Node& item : node) {
      if (!item.IsSequence()) {
        items.push_back(scalar(item, key));
        continue;
      }
      charge(item);
      for (const YAML::Node& inner : item) items.push_back(scalar(inner, key));
    }
    return items;
  }

  CategoriesFile::Group group(std::string_view name, const Mapping& fields) {
    CategoriesFile::Group result{.name = lower_case(name), .patterns = list(fields, "test_patterns")};
    for (const Written& label : list(fields, "labels")) result.labels.insert(lower_case(trim(label.text)));
    return result;
  }

  void add_category(const std::string& name, const YAML::Node& node) {
    const Mapping fields = node.IsSequence() ? Mapping{{}, {{"test_patterns", node}}} : mapping(node, name);
    CategoriesFile::Category category{group(name, fields), list(fields, "exclude"),
                                      list(fields, "exclude_tests"), list(fields, "test_labels")};
    for (Written& pattern : list(fields, "exclude_linux")) category.excluded.push_back(std::move(pattern));
    for (const Written& word : list(fields, "extra_args")) category.arguments.push_back(word.text);
    if (fields["extra_args"].IsScalar()) category.arguments = split_shell_words(category.arguments.front());
    file_.categories.push_back(std::move(category));
  }

  double number(const YAML::Node& node, std::string_view key) {
    const Written written = scalar(node, key);
    return parse_seconds(written.text, written.place);
  }

  void add_settings(const Mapping& settings) {
    if (!settings["timeout_multiplier"].IsNull())
      file_.timeout_multiplier = number(settings["timeout_multiplier"], "timeout_multiplier");
    for (const auto& [name, time] : mapping(settings["category_timeouts"], "category_timeouts").values) {
      if (!time.IsNull()) file_.seconds[lower_case(name)] = number(time, name);
    }
    for (const auto& [name, value] : mapping(settings["environment"], "environment").values)
      file_.variables[name] = value.IsNull() ? "" : scalar(value, name).text;
  }

  CategoriesFile file_;
  std::size_t bytes_ = 0;
};

}  // namespace

CategoriesFile parse_categories_file(const std::string& text, const std::filesystem::path& path) {
  try {
    return CategoriesReader(path).read(YAML::Load(text));
  } catch (const YAML::DeepRecursion& error) {
    throw UsageError(
        fmt::format("{}:{}: too many lists and maps within each other", path.string(), error.mark.line + 1));
  } catch (const YAML::Exception& error) {
    throw UsageError(printable_line(
        fmt::format("{}:{}: this is not YAML: {}", path.string(), error.mark.line + 1, error.msg)));
  }
}

}  // namespace sanrun
