// Child processes and signals on one thread. Asio and Boost.Process stay behind this header.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/environment.hpp"
#include "model/outcome.hpp"

namespace sanrun {

class EventLoop {
 public:
  // From here on SIGINT, SIGTERM and SIGHUP are counted instead of fatal.
  EventLoop();
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  // Returns sooner if a child ends or a signal comes.
  void wait(std::chrono::milliseconds longest);
  int first_signal() const;
  int signal_count() const;

 private:
  friend class Child;
  friend class LoopbackListener;
  struct State;
  std::unique_ptr<State> state_;
};

struct Streams {
  int output = -1;
  int errors = output;
};

// Leads a process group of its own, and dies with sanrun, as do its descendants.
class Child {
 public:
  // Throws std::system_error if it cannot start.
  Child(EventLoop& loop, const std::vector<std::string>& words, const Environment& environment,
        Streams streams, const std::filesystem::path& folder = {});
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  int id() const { return id_; }
  std::optional<Ending> ending();
  // Once it has ended: the most that it, or one child that it waited for, had in memory.
  std::uint64_t peak_memory_bytes() const { return peak_memory_bytes_; }

 private:
  std::uint64_t peak_memory_bytes_ = 0;
  int id_ = 0;
  std::optional<Ending> ending_;
};

// Takes the first connection to a port of 127.0.0.1. Later ones wait unanswered unless they are asked for.
class LoopbackListener {
 public:
  explicit LoopbackListener(EventLoop& loop);
  ~LoopbackListener();
  LoopbackListener(const LoopbackListener&) = delete;
  LoopbackListener& operator=(const LoopbackListener&) = delete;

  std::uint16_t port() const;
  // Never waits.
  std::string read_available();
  // The same for the later connections, by a number for each.
  std::map<std::size_t, std::string> read_later_connections();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sanrun
