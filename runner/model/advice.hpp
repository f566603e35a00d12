// What is wrong and what to do about it. They stay apart until they are shown, since `doctor` shows them
// apart.
#pragma once

#include <string>
#include <utility>

#include "model/error.hpp"

namespace sanrun {

struct Advice {
  std::string text;
  std::string remedy;           // may be empty
  bool is_about_build = false;  // rather than about the machine or the settings

  std::string message() const { return remedy.empty() ? text : text + "; " + remedy; }
  bool operator==(const Advice&) const = default;
};

// Why a sanitizer or another tool checked nothing, or not everything.
struct ToolFailure {
  std::string title;  // the cause, with the tool's own words
  std::string remedy;
  bool operator==(const ToolFailure&) const = default;
};

// A binary cannot start on this machine.
struct CannotStart : MachineError {
  CannotStart(std::string text, std::string remedy)
      : MachineError(text + "; " + remedy), advice{std::move(text), std::move(remedy)} {}
  Advice advice;
};

}  // namespace sanrun
