#include "journal/result_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "journal/schema.hpp"
#include "model/error.hpp"
#include "os/atomic_file.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {

namespace fs = std::filesystem;

namespace {

void remove_files_named(const fs::path& folder, const Regex& name) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory() && name.found_in(entry.path().filename().string())) fs::remove(entry);
  }
}

bool holds_only_the_mark(const fs::path& folder) {
  return std::ranges::all_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
    return entry.path().filename() == result_file::starting;
  });
}

}  // namespace

void remove_further_junit_parts(const fs::path& folder) {
  remove_files_named(folder, Regex(R"(\Ajunit-\d+\.xml(\.partial)?\z)"));
}

std::string result_file::junit_part(std::size_t number) {
  return number == 1 ? std::string(junit) : fmt::format("junit-{}.xml", number);
}

std::string result_file::replay_list(ProcessNumber process) {
  return fmt::format("{}/replay-{}.txt", logs, process);
}

void require_run_past_its_start(const fs::path& folder) {
  const fs::path mark = folder / result_file::starting;
  if (!is_file(mark)) return;
  throw UsageError(
      fmt::format("the last run in {} did not get to its first test; run it again. To read an earlier result "
                  "that is still there, remove {}",
                  folder.string(), mark.string()));
}

ResultFolder::ResultFolder(fs::path path, Use use) : path_(std::move(path)) {
  try {
    if (use == Use::new_run) {
      claim_for_new_run();
    } else {
      claim_earlier_run();
    }
  } catch (const std::system_error& error) {
    remove_made_folders();
    throw UsageError(
        fmt::format("cannot write the result folder {}: {}; {}", path_.string(), error.code().message(),
                    use == Use::new_run ? "name another with --out" : "copy it to a writable place"));
  }
}

ResultFolder::~ResultFolder() {
  std::error_code already_removed;
  if (has_made_mark_) fs::remove(path_ / result_file::starting, already_removed);
  remove_made_folders();
}

void ResultFolder::mark_as_starting() {
  is_starting_ = true;
  has_made_mark_ = !is_file(path_ / result_file::starting);
  write_file(path_ / result_file::starting, "");
}

void ResultFolder::mark_as_started() {
  if (std::exchange(is_starting_, false)) fs::remove(path_ / result_file::starting);
}

void ResultFolder::remove_made_folders() const {
  std::error_code not_empty;
  for (const fs::path& folder : made_) fs::remove(folder, not_empty);
}

void ResultFolder::claim_for_new_run() {
  if (path_.empty()) throw UsageError("the result folder's name is empty; name one with --out");
  if (fs::exists(path_) && !fs::is_directory(path_)) {
    throw UsageError(fmt::format("{} is a file, not a folder; name another with --out", path_.string()));
  }
  for (fs::path folder = path_; !folder.empty() && !fs::exists(fs::symlink_status(folder));
       folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  fs::create_directories(path_);
  lock();
  if (!fs::is_empty(path_) && !holds_result() && !holds_only_the_mark(path_)) {
    throw UsageError(fmt::format(
        "{} is not empty and holds no sanrun result; name a new or empty folder with --out", path_.string()));
  }
  if (fs::exists(path_ / result_file::logs)) require_writable_folder(path_ / result_file::logs);
}

void ResultFolder::claim_earlier_run() {
  if (!fs::is_directory(path_)) {
    throw UsageError(fmt::format("{} is not a folder; name the one that sanrun run wrote", path_.string()));
  }
  lock();
  require_run_past_its_start(path_);
  if (!fs::is_regular_file(journal())) {
    throw UsageError(fmt::format("{} holds no {}; name the folder that sanrun run wrote", path_.string(),
                                 result_file::journal));
  }
}

void ResultFolder::lock() {
  require_writable_folder(path_);
  std::optional<Descriptor> held = try_lock_folder(path_);
  if (!held) {
    throw UsageError(
        fmt::format("{} is in use by another sanrun that is still running; wait for it, or use "
                    "another folder",
                    path_.string()));
  }
  lock_ = std::move(*held);
}

bool ResultFolder::holds_result() const {
  // A journal that was cut off may hold less than its header.
  return fs::is_regular_file(journal()) &&
         schema::header_start.starts_with(read_file(journal(), schema::header_start.size()));
}

void ResultFolder::clear() const {
  // The reports go first: beside a new journal, an old green one would speak for the new run.
  for (const std::string_view report : result_file::reports) {
    fs::remove(path_ / report);
    fs::remove(path_ / std::string(report).append(AtomicFile::unfinished_suffix));
  }
  remove_further_junit_parts(path_);
  write_file(journal(), "");
  if (!is_starting_) fs::remove(path_ / result_file::starting);
  const fs::path logs = path_ / result_file::logs;
  fs::create_directory(logs);
  remove_files_named(logs, Regex(R"(\A(process-\d+\.log|replay-(test-)?\d+\.txt(\.partial)?)\z)"));
}

}  // namespace sanrun
