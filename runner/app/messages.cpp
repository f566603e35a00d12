#include "app/messages.hpp"

#include <fmt/core.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <chrono>

#include "model/error.hpp"
#include "os/terminal.hpp"
#include "text/printable.hpp"

namespace sanrun {
namespace {

class StderrSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const auto level = spdlog::level::to_string_view(message.level);
    // Messages quote names, files and what a binary printed.
    MessageStream::error().write(fmt::format("sanrun: {}: {}\n", std::string_view(level.data(), level.size()),
                                             printable({message.payload.data(), message.payload.size()})));
  }
  void flush_() override {}
};

}  // namespace

void start_messages() { spdlog::set_default_logger(spdlog::create<StderrSink>("sanrun")); }

void finish_messages(int exit_code) {
  using namespace std::chrono_literals;
  const bool is_in_a_hurry = exit_code > exit_code::signal_base;
  MessageStream::out().drain(is_in_a_hurry ? 250ms : 5s, is_in_a_hurry ? 250ms : 1h);
  if (MessageStream::out().has_lost_text())
    spdlog::warn("stdout is closed, full or not being read, so a part of what sanrun printed is lost");
  MessageStream::error().drain(250ms, is_in_a_hurry ? 250ms : 1h);
}

}  // namespace sanrun
