#include "report/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <list>
#include <map>
#include <numeric>

#include "journal/result_folder.hpp"
#include "report/junit_file.hpp"
#include "report/reports.hpp"
#include "report/wording.hpp"
#include "text/hash.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// The texts of one case share `most` bytes, and what a short one does not need goes to the longer ones.
// Returns the bytes that they take.
std::size_t cut_junit_texts(JunitCase& test, std::size_t most) {
  if (test.outcomes.empty() && test.out.empty() && test.err.empty()) return 0;
  std::multimap<std::size_t, std::string*> by_size{{junit_size_of(test.out), &test.out},
                                                   {junit_size_of(test.err), &test.err}};
  for (JunitOutcome& outcome : test.outcomes) by_size.emplace(junit_size_of(outcome.text), &outcome.text);
  std::size_t used = 0;
  std::size_t texts_left = by_size.size();
  for (const auto& [whole_size, text] : by_size) {
    const std::size_t share = (most - used) / texts_left--;
    const std::string whole = *text;
    std::size_t size = whole_size;
    // Escapes make some bytes longer than others, so the first guess can be too long.
    for (std::size_t kept = whole.size(); size > share; size = junit_size_of(*text)) {
      kept = kept * share / size * 9 / 10;
      *text = kept > 0 ? head_and_tail(whole, kept) : "";
    }
    used += size;
  }
  return used;
}

// One try at writing all cases, with a limit on the texts of each.
class JunitPass {
 public:
  JunitPass(std::filesystem::path folder, const JunitLimits& limits, std::size_t text_bytes)
      : folder_(std::move(folder)), limits_(limits), text_bytes_(text_bytes) {
    start_file();
  }

  void write(const Results& results, const Reruns& reruns) {
    unix_time_ = results.run.unix_time;
    names_.reserve(results.tests.size());
    BinaryIndex index = 0;
    for (const BinaryResult& binary : results.binaries) {
      start_suite(binary_label(results, index++));
      for (TestIndex test = binary.first_test; test < binary.end_test; ++test)
        add(junit_case_of(results, reruns, test));
    }
    std::vector<JunitCase> others = junit_cases_outside_tests(results, reruns);
    if (!others.empty()) start_suite("sanrun");
    for (JunitCase& other : others) add(std::move(other));
    point_to_red_file();
    for (JunitFile& file : files_) file.close(files_.size() == 1 ? results.seconds : file.totals().seconds);
  }

  // With no text left to cut, it has to do.
  bool is_good() const { return size() < limits_.total_bytes || text_bytes_ == 0; }

  // The largest limit under which the texts would fit.
  std::size_t tighter_text_bytes() const {
    const std::size_t without_texts = size() - text_total(text_bytes_);
    std::size_t most = text_bytes_ * 9 / 10;
    while (most > 0 && without_texts + text_total(most) >= limits_.total_bytes / 100 * 99)
      most = most * 9 / 10;
    return most;
  }

  // junit.xml appears last.
  void commit() {
    for (; !files_.empty(); files_.pop_back()) files_.back().commit();
  }

 private:
  std::size_t size() const {
    return std::accumulate(files_.begin(), files_.end(), std::size_t{0},
                           [](std::size_t sum, const JunitFile& file) { return sum + file.size(); });
  }

  std::size_t text_total(std::size_t most) const {
    return std::accumulate(text_sizes_.begin(), text_sizes_.end(), std::size_t{0},
                           [&](std::size_t sum, std::size_t size) { return sum + std::min(size, most); });
  }

  void start_file() {
    const std::filesystem::path path = folder_ / result_file::junit_part(files_.size() + 1);
    files_.emplace_back(is_good() ? std::optional(path) : std::nullopt);
  }

  void make_room(std::size_t bytes) {
    constexpr std::size_t room_for_ending = 1000;  // end tags, and the case of point_to_red_file()
    const JunitFile& file = files_.back();
    if (file.totals().tests == 0 || file.size() + bytes + room_for_ending <= limits_.file_bytes) return;
    start_file();
    files_.back().open_suite(suite_, unix_time_);
  }

  void start_suite(const std::string& name) {
    suite_ = name;
    const std::size_t files = files_.size();
    make_room(junit_size_of(name));
    if (files_.size() == files) files_.back().open_suite(suite_, unix_time_);
  }

  void add(JunitCase test) {
    name_uniquely(test);
    if (const std::size_t size = cut_junit_texts(test, text_bytes_); size > 0) text_sizes_.push_back(size);
    const std::string xml = junit_xml_of(test);
    make_room(xml.size());
    files_.back().add(test, xml);
  }

  // Of two cases with one name, GitLab keeps only the first, which may be the green one.
  void name_uniquely(JunitCase& test) {
    const std::string classname = visible_text(test.classname);
    const auto uses = [&]() -> std::uint32_t {
      const std::uint64_t name = stable_hash(classname + '\r' + visible_text(test.name));
      return names_.insert(name).second ? 1 : 1 + ++repeats_[name];
    };
    for (std::uint32_t use = uses(); use > 1; use = uses()) test.name += fmt::format(" ({})", use);
  }

  // A pipeline that reads only junit.xml must not take a red run for a green one.
  void point_to_red_file() {
    const auto red =
        std::ranges::find_if(files_, [](const JunitFile& file) { return file.totals().is_red(); });
    if (red == files_.begin() || red == files_.end()) return;
    const std::string name =
        result_file::junit_part(static_cast<std::size_t>(std::distance(files_.begin(), red)) + 1);
    const JunitCase pointer{
        .classname = "sanrun",
        .name = "the further JUnit files are green",
        .outcomes = {{"error", "split", name + " holds a red case; read junit*.xml", ""}}};
    files_.front().open_suite("sanrun", unix_time_);
    files_.front().add(pointer, junit_xml_of(pointer));
  }

  std::filesystem::path folder_;
  JunitLimits limits_;
  std::size_t text_bytes_;
  std::int64_t unix_time_ = 0;
  std::string suite_;
  std::list<JunitFile> files_;
  std::vector<std::size_t> text_sizes_;
  boost::unordered_flat_set<std::uint64_t> names_;  // their hashes
  std::map<std::uint64_t, std::uint32_t> repeats_;
};

}  // namespace

void write_junit_files(const Results& results, const Reruns& reruns, const std::filesystem::path& folder,
                       const JunitLimits& limits) {
  remove_further_junit_parts(folder);
  // From the start a case fits into a file, and no text nears the 10 MB at which GitLab's parser stops.
  for (std::size_t text_bytes = limits.file_bytes / 4;;) {
    JunitPass pass(folder, limits, text_bytes);
    pass.write(results, reruns);
    if (pass.is_good()) return pass.commit();
    text_bytes = pass.tighter_text_bytes();
  }
}

void write_junit(const Results& results, const Reruns& reruns, const std::filesystem::path& path) {
  write_junit_files(results, reruns, path.parent_path(), {});
}

}  // namespace sanrun
