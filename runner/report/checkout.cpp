#include "report/checkout.hpp"

#include "os/paths.hpp"
#include "text/assertion_place.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::filesystem::path checkout_root(const Environment& environment) {
  for (const char* name : {"GITHUB_WORKSPACE", "CI_PROJECT_DIR"}) {
    if (const auto folder = value_of(environment, name)) return absolute_path(*folder);
  }
  for (auto folder = absolute_path(""); folder.has_relative_path(); folder = folder.parent_path()) {
    if (is_folder(folder / ".git") || is_file(folder / ".git")) return folder;
  }
  return absolute_path("");
}

}  // namespace

Checkout::Checkout(const Environment& environment) : root_(checkout_root(environment)) {}

std::string Checkout::search(const std::string& file) const {
  constexpr std::size_t longest_path = 4096;
  if (file.size() > longest_path || file.find('\0') != std::string::npos) return {};
  const std::string tidy = std::filesystem::path(file).lexically_normal();
  // A path that is in the checkout stays itself, though a longer end of it may be there too.
  std::string_view end = tidy;
  consume(end, (root_ / "").native());
  for (; !end.empty(); take_until(end, '/')) {
    if (!end.starts_with('/') && !end.starts_with("../") && is_file(root_ / end)) return std::string(end);
  }
  return {};
}

std::optional<SourcePlace> Checkout::place_of(const std::string& file, int line) {
  const auto [known, is_new] = found_.try_emplace(file);
  if (is_new) known->second = search(file);
  if (known->second.empty()) return std::nullopt;
  return SourcePlace{known->second, line};
}

std::optional<SourcePlace> Checkout::place_of(const Frame& frame) {
  return frame.is_user_code ? place_of(frame.file, frame.line) : std::nullopt;
}

std::optional<SourcePlace> Checkout::place_of(const Stack& stack) {
  for (const Frame& frame : stack.frames) {
    if (auto place = place_of(frame)) return place;
  }
  return std::nullopt;
}

std::optional<SourcePlace> Checkout::place_of(const Finding& finding) {
  if (auto place = place_of(finding.file, finding.line)) return place;
  for (const Stack& stack : finding.stacks) {
    if (auto place = place_of(stack)) return place;
  }
  return std::nullopt;
}

std::optional<SourcePlace> Checkout::place_of_assertion(std::string_view message) {
  while (!message.empty()) {
    const auto [file, line] = assertion_place(take_line(message));
    if (auto place = place_of(file, line)) return place;
  }
  return std::nullopt;
}

}  // namespace sanrun
