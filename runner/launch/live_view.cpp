#include "launch/live_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "text/strings.hpp"

namespace sanrun {

void LiveView::read_output(const Launch& launch, bool to_the_end) {
  constexpr std::size_t longest_held_line = 4096;
  if (!streams_output_) return;
  const LaunchRequest& request = launch.request();
  std::size_t& shown = watched_[request.process].bytes_shown;
  const std::string text =
      Descriptor::open(request.log).read_at(shown, std::filesystem::file_size(request.log) - shown);
  const std::size_t whole_lines = text.rfind('\n') + 1;
  std::string_view rest = std::string_view(text).substr(
      0, to_the_end || text.size() - whole_lines > longest_held_line ? text.size() : whole_lines);
  shown += rest.size();
  const std::string prefix = names_processes_ ? std::to_string(request.process) : "";
  while (!rest.empty()) output_ += fmt::format("{}| {}\n", prefix, take_line(rest));
}

void LiveView::watch(const Launch& launch) {
  constexpr double slow_seconds = 60;
  read_output(launch, false);
  Watched& watched = watched_[launch.request().process];
  const Progress::Running activity = launch.activity();
  if (std::exchange(watched.slow_activity, activity.what) != activity.what) {
    watched.next_notice_seconds = std::min(slow_seconds, launch.current_limit() / 2);
  }
  if (activity.seconds < watched.next_notice_seconds) return;
  watched.next_notice_seconds *= 3;
  slow_.push_back(activity);
}

void LiveView::has_ended(const Launch& launch) {
  read_output(launch, true);
  watched_.erase(launch.request().process);
}

void LiveView::tell(Progress& progress) {
  progress.output = std::exchange(output_, {});
  progress.slow = std::exchange(slow_, {});
}

}  // namespace sanrun
