// GoogleTest's own formats: the flags and variables that sanrun must own, its listings and its stream of
// events.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/adapter.hpp"
#include "frameworks/events.hpp"
#include "model/environment.hpp"
#include "model/test.hpp"

namespace sanrun {

FrameworkArguments sort_gtest_arguments(const std::vector<std::string>& arguments,
                                        const Environment& environment);
// The value of a flag such as "repeat", or else of its variable. A flag without one gives "1".
std::optional<std::string> gtest_flag_value(std::string_view flag, const std::vector<std::string>& arguments,
                                            const Environment& environment);
void remove_gtest_variables(Environment& environment);
// The shard is taken already, so any GoogleTest below would run a shard of a shard.
void remove_gtest_shard_variables(Environment& environment);

// Selects `names`. For one name, also leaves out the others of `all` that its pattern would select.
std::string gtest_filter_for(const std::vector<std::string_view>& names, const std::vector<TestCase>& all);

// The file that --gtest_list_tests writes with --gtest_output=xml, free of the binary's banners.
// Nothing if it is not whole.
std::optional<ListedTests> read_gtest_xml_listing(const ByteSource& xml);

// The printed listing, for a binary that writes no file. Nothing if it disagrees with GoogleTest's own
// `count`.
std::optional<ListedTests> read_gtest_text_listing(const ByteSource& text,
                                                   std::optional<std::size_t> count = {});

// Adds what only the printed listing shows: that it was made twice, and the bytes that the file leaves out of
// names. Those are control characters, and in GoogleTest 1.10 all that are not ASCII.
void compare_with_printed_listing(ListedTests& in_file, const ByteSource& text);

// From a run's XML file. Nothing if it is not whole.
std::optional<std::set<std::string>> read_gtest_skips(const ByteSource& xml);

// Reads the lines of --gtest_stream_result_to.
class GtestStream {
 public:
  // One line, without its end.
  FrameworkEvent read(std::string_view line);

 private:
  std::string suite_;
  bool has_failed_repetition_ = false;
};

}  // namespace sanrun
