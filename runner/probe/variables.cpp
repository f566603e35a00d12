#include "probe/variables.hpp"

#include <unistd.h>

#include <array>

#include "probe/plain.hpp"
#include "probe/protocol.hpp"
#include "probe/settings.hpp"

namespace sanrun::probe {
namespace {

std::array<char*, 16> phase_places{};
std::size_t phase_place_count = 0;

std::string_view name_in(std::string_view entry) { return first(entry, entry.find('=')); }

void remember_phase_place(const char* digits_end) {
  if (phase_place_count == phase_places.size()) return;
  phase_places[phase_place_count++] = const_cast<char*>(digits_end) - phase_digits;
}

void assign(char** slot, std::string_view entry) {
  if (holds(entry, "=")) {
    *slot = const_cast<char*>(entry.data());
    return;
  }
  for (; *slot != nullptr; ++slot) slot[0] = slot[1];
}

bool is_from_settings(const char* entry) {
  const std::string_view settings = all_settings();
  return entry >= settings.data() && entry < settings.data() + settings.size();
}

}  // namespace

char** find_variable(std::string_view name) {
  for (char** slot = environ; slot != nullptr && *slot != nullptr; ++slot) {
    if (name_in(*slot) == name) return slot;
  }
  return nullptr;
}

void install_child_variables() {
  for_each_value(setting::child_variable, [](std::string_view entry) {
    if (char** slot = find_variable(name_in(entry))) assign(slot, entry);
    const std::size_t report_name = entry.rfind(child_report_name);
    if (report_name != std::string_view::npos) {
      remember_phase_place(entry.data() + report_name + child_report_name.size());
    }
  });
  if (char** place = find_variable(place_variable)) {
    remember_phase_place(*place + std::string_view(*place).size());
  }
}

void stamp_child_variables(std::uint32_t phase) {
  std::array<char, phase_digits> digits{};
  write_digits(digits.data(), digits.size(), phase, 10);
  for (std::size_t index = 0; index < phase_place_count; ++index)
    __builtin_memcpy(phase_places[index], digits.data(), digits.size());
}

void install_death_test_variables() {
  for_each_value(setting::death_test_variable, [](std::string_view entry) {
    // A value that the test has set itself stays.
    char** slot = find_variable(name_in(entry));
    if (slot != nullptr && is_from_settings(*slot)) assign(slot, entry);
  });
}

void install_reexec_variables() {
  for_each_value(setting::reexec_variable, [](std::string_view entry) {
    char** slot = find_variable(name_in(entry));
    // The list cannot grow here, and a death test's child is never left behind.
    if (slot == nullptr) slot = find_variable(place_variable);
    if (slot != nullptr) assign(slot, entry);
  });
}

}  // namespace sanrun::probe
