// Regular expressions in Perl's syntax, with the library's heavy headers kept to one file.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace sanrun {

class Regex {
 public:
  // Throws std::runtime_error for a malformed pattern.
  explicit Regex(std::string_view pattern);

  std::size_t group_count() const;
  bool found_in(std::string_view text) const;
  // The first match and then its groups, as views of `text`.
  std::optional<std::vector<std::string_view>> search(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace sanrun
