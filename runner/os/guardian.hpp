// A small process beside sanrun that waits for it to end, however that comes about. It then kills all that
// is left of sanrun's children and their descendants, and removes the scratch folders.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sanrun {

class Guardian {
 public:
  // Starts it on first use. Throws std::system_error.
  static Guardian& get();
  // Has it clean up now, and waits for that. Ending sanrun does the same.
  static void dismiss();

  Guardian();
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  ~Guardian();

  // It removes what has a path that starts so.
  const std::filesystem::path& scratch_prefix() const { return scratch_prefix_; }
  // A short path. It also removes links there that are named like a scratch folder.
  static std::filesystem::path folder_for_links();
  // For a child, between fork and exec.
  void mark_this_process() const;

 private:
  [[noreturn]] void keep_watch(int lifeline) const;

  std::uint64_t mark_;
  std::filesystem::path scratch_prefix_;
  int lifeline_ = -1;  // a pipe that closes with sanrun
  int id_ = 0;
};

}  // namespace sanrun
