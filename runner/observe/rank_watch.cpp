#include "observe/rank_watch.hpp"

namespace sanrun {

bool RankWatch::note_test_of_first_stream(const std::string& name) {
  if (first_test_) return false;
  first_test_ = name;
  return has_seen_another_rank();
}

void RankWatch::read_later_stream(std::size_t connection, std::string_view bytes, const Adapter& adapter) {
  const auto [entry, is_new] = readers_.try_emplace(connection);
  std::unique_ptr<EventReader>& reader = entry->second;
  if (is_new) reader = adapter.reader({});
  if (!reader) return;
  std::vector<FrameworkEvent> events;
  reader->read(bytes, events);
  for (const FrameworkEvent& event : events) {
    if (const auto* test = std::get_if<TestStarted>(&event)) {
      first_tests_of_others_.insert(test->name);
      reader.reset();
      return;
    }
  }
}

}  // namespace sanrun
