// Takes the probe's messages out of a process's output. A test cannot forge one: it does not know the token.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "probe/protocol.hpp"

namespace sanrun {

class MessageSplitter {
 public:
  using OnOutput = std::function<void(std::string_view)>;
  using OnMessage = std::function<void(probe::Kind, std::string_view)>;

  MessageSplitter(std::string token, OnOutput on_output, OnMessage on_message)
      : token_(std::move(token)), on_output_(std::move(on_output)), on_message_(std::move(on_message)) {}

  // The bytes may be cut anywhere.
  void feed(std::string_view bytes);
  void finish();

 private:
  std::string_view split(std::string_view bytes);

  std::string token_;
  OnOutput on_output_;
  OnMessage on_message_;
  std::string undecided_;
};

}  // namespace sanrun
