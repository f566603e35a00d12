// Finds the sources that a report names in this machine's checkout, wherever the binary was built.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "model/environment.hpp"
#include "model/finding.hpp"

namespace sanrun {

// The places that it gives are relative to the checkout.
class Checkout {
 public:
  // GITHUB_WORKSPACE or CI_PROJECT_DIR, else the git checkout around the working directory, else that.
  explicit Checkout(const Environment& environment);

  // The longest end of the path that is a file in the checkout.
  std::optional<SourcePlace> place_of(const std::string& file, int line);
  // These look only at the user's code, and take the innermost frame that is in the checkout.
  std::optional<SourcePlace> place_of(const Frame& frame);
  std::optional<SourcePlace> place_of(const Stack& stack);
  std::optional<SourcePlace> place_of(const Finding& finding);
  // The first line of `message` that starts with "FILE:LINE:".
  std::optional<SourcePlace> place_of_assertion(std::string_view message);

 private:
  std::string search(const std::string& file) const;

  std::filesystem::path root_;
  std::map<std::string, std::string> found_;  // empty for a file that is not there
};

}  // namespace sanrun
