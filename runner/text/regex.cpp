#include "text/regex.hpp"

#include <boost/regex.hpp>

namespace sanrun {

struct Regex::Compiled {
  boost::regex expression;
};

Regex::Regex(std::string_view pattern)
    : compiled_(std::make_shared<Compiled>(Compiled{boost::regex(pattern.begin(), pattern.end())})) {}

std::size_t Regex::group_count() const { return compiled_->expression.mark_count(); }

bool Regex::found_in(std::string_view text) const { return search(text).has_value(); }

std::optional<std::vector<std::string_view>> Regex::search(std::string_view text) const {
  boost::match_results<std::string_view::const_iterator> match;
  if (!boost::regex_search(text.begin(), text.end(), match, compiled_->expression)) return std::nullopt;
  std::vector<std::string_view> groups;
  for (const auto& group : match) {
    groups.push_back(group.matched ? std::string_view(group.first, group.second) : std::string_view());
  }
  return groups;
}

}  // namespace sanrun
