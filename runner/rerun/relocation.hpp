// Where the files of an earlier run are on this machine.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/entry.hpp"

namespace sanrun {

class Relocation {
 public:
  Relocation() = default;
  // The old tree is what comes before the longest tail of a recorded path that `root` holds.
  // Throws UsageError if it holds none.
  Relocation(const std::filesystem::path& root, const std::vector<Entry>& entries);

  // Empty if nothing has moved.
  const std::string& from() const { return from_; }
  const std::string& to() const { return to_; }

  // Changes each path in the text that lies in the old tree.
  std::string moved(const std::string& text) const;
  Entry moved(Entry entry) const;

 private:
  std::filesystem::path moved_folder(const std::filesystem::path& folder) const;

  std::string from_;
  std::string to_;
};

}  // namespace sanrun
