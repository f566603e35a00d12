// Tells whether a program is the one that an earlier run had.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace sanrun {

// From its build id, or else from all its bytes. Empty if it cannot be read.
std::string fingerprint_of(const std::filesystem::path& program);

// Reads each file once.
class Fingerprints {
 public:
  const std::string& of(const std::filesystem::path& file);
  std::string of_all(const std::vector<std::filesystem::path>& files);

 private:
  std::map<std::filesystem::path, std::string> known_;
};

}  // namespace sanrun
