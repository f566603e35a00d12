#include "launch/servers.hpp"

namespace sanrun {

void Servers::discard_output(std::span<char> buffer) const {
  for (const auto& launch : kept_) launch->discard_output(buffer);
}

std::vector<Event> Servers::findings() const {
  std::vector<Event> events;
  for (const auto& launch : kept_) {
    const LaunchRequest& request = launch->request();
    for (const Finding& finding : launch->findings_of_servers()) {
      events.emplace_back(FindingFound{request.batch.binary, finding});
      events.emplace_back(FindingSighted{.id = finding.id,
                                         .binary = request.batch.binary,
                                         .process = request.process,
                                         .place = {Place::Kind::server},
                                         .bytes = finding.bytes,
                                         .objects = finding.objects});
    }
  }
  return events;
}

}  // namespace sanrun
