#include "rerun/relocation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/error.hpp"
#include "os/paths.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

struct TreeMatch {
  std::size_t parts = 0;
  fs::path from;
};

TreeMatch longest_tail_in(const fs::path& root, const std::vector<fs::path>& paths) {
  TreeMatch best;
  for (const fs::path& path : paths) {
    std::size_t parts = 1;
    for (fs::path head = path; head.has_relative_path(); ++parts) {
      head = head.parent_path();
      const fs::path there = root / path.lexically_relative(head);
      if (parts > best.parts && (is_file(there) || is_folder(there))) best = {parts, head};
    }
  }
  return best;
}

// As in --data=PATH, or in a list of paths.
bool parts_paths(char letter) { return contains(" \t\n:;,='\"", std::string_view(&letter, 1)); }

}  // namespace

Relocation::Relocation(const fs::path& root, const std::vector<Entry>& entries) : to_(absolute_path(root)) {
  if (!is_folder(root)) throw UsageError(fmt::format("--root {}: no such folder", root.string()));
  std::vector<fs::path> programs;
  std::vector<fs::path> others;
  for (const Entry& entry : entries) {
    programs.push_back(entry.program);
    others.push_back(entry.working_directory);
    for (const std::string& argument : entry.arguments) {
      if (argument.starts_with('/')) others.emplace_back(argument);
      for (const std::string_view word : split(argument, ' ')) {
        if (word.starts_with('/')) others.emplace_back(word);
      }
    }
  }
  TreeMatch match = longest_tail_in(to_, programs);
  // The program may be the system's shell or Python.
  if (match.parts == 0) match = longest_tail_in(to_, others);
  if (match.parts == 0) {
    throw UsageError(fmt::format("--root {} holds no {}; name the folder that the build tree is in now",
                                 root.string(), programs.at(0).filename().string()));
  }
  from_ = match.from;
  if (from_ != "/") return;
  // The whole old path lies below the root. The system's own files have not moved with it.
  for (const std::vector<fs::path>& paths : {programs, others}) {
    for (const fs::path& path : paths) {
      if (longest_tail_in(to_, {path}).from != "/") continue;
      from_ += *path.relative_path().begin();
      to_ += from_;
      return;
    }
  }
}

std::string Relocation::moved(const std::string& text) const {
  if (from_.empty()) return text;
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from_); at != std::string::npos;
       at = text.find(from_, std::max(at + 1, done))) {
    const std::size_t end = at + from_.size();
    if (at > 0 && !parts_paths(text[at - 1])) continue;
    if (end < text.size() && text[end] != '/' && !parts_paths(text[end])) continue;
    result.append(text, done, at - done).append(to_);
    done = end;
  }
  return result.append(text, done);
}

// Tests are often run from a folder above the build tree.
fs::path Relocation::moved_folder(const fs::path& folder) const {
  if (is_folder(folder) || !from_.starts_with(folder.string() + "/")) return moved(folder.string());
  return absolute_path(to_ / folder.lexically_relative(from_));
}

Entry Relocation::moved(Entry entry) const {
  entry.program = moved(entry.program.string());
  entry.working_directory = moved_folder(entry.working_directory);
  for (std::string_view flag; std::string & argument : entry.arguments) {
    const std::string before = std::exchange(argument, moved(argument));
    if (std::exchange(flag, argument) == "-c" && argument != before && shell_word(to_) != to_) {
      throw UsageError(
          fmt::format("--root {} would have to be quoted in the script '{}'; reach the tree through a "
                      "symbolic link with a plain path",
                      to_, before));
    }
  }
  for (std::string& word : entry.launcher) word = moved(word);
  for (VariableChange& change : entry.variables) change.value = moved(change.value);
  for (std::string& file : entry.constraints.required_files) file = moved(file);
  return entry;
}

}  // namespace sanrun
