// The XML of one JUnit file. Cases are written as they come, and the counts are filled in afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "os/atomic_file.hpp"
#include "report/junit_case.hpp"

namespace sanrun {

// The <testcase> element.
std::string junit_xml_of(const JunitCase& test);
// How many bytes `text` takes there.
std::size_t junit_size_of(std::string_view text);

struct JunitTotals {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  double seconds = 0;

  void add(const JunitCase& test);
  bool is_red() const { return failures + errors > 0; }
};

class JunitFile {
 public:
  // With no path, the bytes are only counted.
  explicit JunitFile(const std::optional<std::filesystem::path>& path);

  void open_suite(const std::string& name, std::int64_t unix_time);
  void add(const JunitCase& test, std::string_view xml);
  void close(double seconds);
  void commit();

  std::size_t size() const { return size_; }
  const JunitTotals& totals() const { return root_.totals; }

 private:
  struct Group {
    const char* element = "";
    std::string name;
    std::string timestamp;  // only a suite has one
    std::size_t offset = 0;
    JunitTotals totals;
  };
  static std::string start_tag(const Group& group);
  void begin(Group& group);
  void end(const Group& group);
  void write(std::string_view bytes);

  std::optional<AtomicFile> file_;
  std::size_t size_ = 0;
  Group root_{.element = "testsuites", .name = "sanrun"};
  std::optional<Group> suite_;
};

}  // namespace sanrun
