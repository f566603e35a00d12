// Reads the XML that Catch2 and doctest write as they run. It is one element after another, and never a whole
// document if a test ends the process. A long element loses its middle.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frameworks/adapter.hpp"
#include "frameworks/catalog.hpp"

namespace pugi {
class xml_node;  // NOLINT(readability-identifier-naming)
}

namespace sanrun {

class XmlLog : public EventReader {
 public:
  // `picked`: the one test that the process was asked for by its rank, if any.
  XmlLog(const Catalog& catalog, std::string_view picked) : catalog_(&catalog), picked_(picked) {}

  void read(std::string_view bytes, std::vector<FrameworkEvent>& events) override;
  bool is_code_of_failed_tests(int code) const override;

 private:
  std::optional<std::string_view> take_piece(std::string_view& rest);
  std::string shortened(std::string_view piece);
  void bound_unread();
  void read_opening(const pugi::xml_node& node, std::vector<FrameworkEvent>& events);
  void read_closing(std::string_view name, std::vector<FrameworkEvent>& events);
  void start_test(const pugi::xml_node& node, std::vector<FrameworkEvent>& events);
  void read_remark(const pugi::xml_node& node, std::vector<FrameworkEvent>& events);

  const Catalog* catalog_;
  std::string picked_;
  std::string unread_;
  std::size_t searched_ = 0;   // of the first unread element, for its end
  std::size_t bytes_cut_ = 0;  // from the middle of that element
  std::unordered_map<std::string, std::size_t> starts_;
  std::vector<std::string> sections_;
  std::optional<TestEnded> result_;
  bool is_in_suite_ = false;
  int failed_assertions_ = 0;  // the last count, which is the whole run's
  bool is_doctest_ = false;
  bool all_passed_ = true;
  bool is_dying_ = false;  // the framework then closes the log as if all were well
};

}  // namespace sanrun
