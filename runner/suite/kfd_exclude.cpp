#include "suite/kfd_exclude.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
#include "suite/suite.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

class AssignmentReader {
  using Match = std::optional<std::vector<std::string_view>>;

 public:
  AssignmentReader(std::string_view text, std::string file) : rest_(text), file_(std::move(file)) {}

  KfdExclude::Values read() && {
    static const Regex filler(R"(\A(?:[\s;]++|#[^\n]*+|declare[ \t]++-\w++[ \t]++\w++(?=[\s;]|\z)))");
    static const Regex target(R"(\A(?:export[ \t]++)?(\w++)(?:\[["']?([\w.-]++)["']?\])?(\+?)=)");
    while (!rest_.empty()) {
      if (consume_match(filler)) continue;
      const Match assigned = consume_match(target);
      if (!assigned)
        refuse("this is not an assignment such as FILTER[gfx942]=\"...\", and sanrun runs no command");
      KfdExclude::Value value = read_value();
      KfdExclude::Value& stored = values_[name_in(*assigned)];
      if (assigned->at(3).empty()) stored = {};
      append(stored, value);
    }
    return std::move(values_);
  }

 private:
  static std::string name_in(const std::vector<std::string_view>& groups) {
    return groups[2].empty() ? std::string(groups[1])
                             : fmt::format("{}[{}]", groups[1], lower_case(groups[2]));
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw UsageError(fmt::format("{}:{}: {}", file_, line_, why));
  }

  Match consume_match(const Regex& pattern) {
    Match match = pattern.search(rest_);
    if (!match) return match;
    line_ += static_cast<std::size_t>(std::ranges::count(match->front(), '\n'));
    rest_.remove_prefix(match->front().size());
    return match;
  }

  void append(KfdExclude::Value& value, const KfdExclude::Value& more) {
    bytes_ += more.text.size();
    if (bytes_ > most_expanded_bytes) refuse("its variables expand to over 16 MiB");
    value.text += more.text;
    if (value.flaw.empty()) value.flaw = more.flaw;
  }

  bool consume_reference(KfdExclude::Value& value) {
    static const Regex reference(R"(\A\$(?|(\w++)()|\{(\w++)(?:\[["']?([\w.-]++)["']?\])?\}))");
    const Match match = consume_match(reference);
    if (!match) return false;
    const std::string name = name_in(*match);
    if (const auto known = values_.find(name); known != values_.end()) {
      append(value, known->second);
    } else if (value.flaw.empty()) {
      value.flaw = fmt::format("{}:{}: {}", file_, line_, describe_unset(name));
    }
    return true;
  }

  std::string describe_unset(const std::string& name) {
    // Each search reads every name.
    constexpr std::size_t most_searches = 10;
    std::vector<std::string> names;
    if (++searches_ <= most_searches) {
      for (const auto& known : values_) names.push_back(known.first);
    }
    return unknown_name("variable", name, names);
  }

  KfdExclude::Value read_value() {
    static const Regex continuation(R"(\A\\[ \t]*+(?:\n(?:[ \t]++(?=["']))?|\z))");
    static const Regex bare(R"(\A(?|([\w.*?:/-]++)|'([^']*+)'))");
    static const Regex quoted(R"(\A[^"$`\\\n]++)");
    KfdExclude::Value value;
    bool is_in_quotes = false;
    for (;;) {
      if (consume(rest_, "\"")) {
        is_in_quotes = !is_in_quotes;
      } else if (const Match piece = consume_match(is_in_quotes ? quoted : bare)) {
        value.text += piece->back();
      } else if (!consume_match(continuation) && !consume_reference(value)) {
        break;
      }
    }
    if (rest_.starts_with('`') || rest_.starts_with('$'))
      refuse("only $NAME and ${FILTER[key]} are expanded, and sanrun runs no command");
    if (is_in_quotes) refuse("a quote is not closed on this line");
    return value;
  }

  std::string_view rest_;
  std::string file_;
  std::size_t line_ = 1;
  std::size_t bytes_ = 0;
  std::size_t searches_ = 0;
  KfdExclude::Values values_;
};

std::string filter_variable(std::string_view key) { return fmt::format("FILTER[{}]", lower_case(trim(key))); }

}  // namespace

KfdExclude::KfdExclude(std::string_view text, std::filesystem::path file)
    : file_(std::move(file)), values_(AssignmentReader(text, file_).read()) {}

std::string KfdExclude::first_known(const std::vector<std::string>& keys) const {
  for (const std::string& key : keys) {
    if (values_.contains(filter_variable(key))) return key;
  }
  std::vector<std::string> known;
  for (const auto& value : values_) {
    std::string_view name = value.first;
    if (consume(name, "FILTER[")) known.emplace_back(take_until(name, ']'));
  }
  const std::string why = keys.empty() ? "no GPU is known" : unknown_name("platform", keys.front(), known);
  throw UsageError(fmt::format("{}: {}\nAdd a FILTER entry for a new GPU, or name one with --kfd-platform.",
                               file_.string(), why));
}

std::string KfdExclude::filter_for(const std::string& key, bool has_upstream_driver) const {
  const auto text_of = [&](std::string_view name) {
    const auto value = values_.find(filter_variable(name));
    if (value == values_.end()) return std::string();
    if (!value->second.flaw.empty()) throw UsageError(value->second.flaw);
    return value->second.text;
  };
  const std::string filter = text_of(key);
  const std::string upstream = has_upstream_driver ? text_of("upstream") : "";
  return upstream.empty() ? filter
                          : fmt::format("{}{}{}", filter, contains(filter, "-") ? ':' : '-', upstream);
}

}  // namespace sanrun
