// libFuzzer's entry points. One executable holds every target, and --target=NAME picks one.
#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <span>

#include "model/error.hpp"
#include "os/files.hpp"
#include "targets.hpp"
#include "text/hash.hpp"
#include "text/strings.hpp"

namespace sanrun::fuzz {
namespace {

struct NamedTarget {
  std::string_view name;  // also of its folder in seeds/
  void (*run)(std::string_view input);
  std::string (*edit)(std::string_view input, unsigned seed) = nullptr;  // beside libFuzzer's own changes
};

constexpr auto named_targets = std::to_array<NamedTarget>({
    {"bundles", bundles},
    {"events", events},
    {"journal", journal, edit_journal},
    {"kfd-exclude", kfd_exclude},
    {"listings", listings},
    {"reports", reports},
    {"suppressions", suppressions},
});

const NamedTarget* chosen_target = nullptr;

void choose_target(std::span<char*> words) {
  for (std::string_view word : words) {
    if (!consume(word, "--target=")) continue;
    for (const NamedTarget& target : named_targets) {
      if (target.name == word) chosen_target = &target;
    }
  }
  if (chosen_target != nullptr) return;
  fmt::print(stderr, "give --target=NAME, with the name of a folder in tests/fuzz/seeds\n");
  std::exit(exit_code::usage);
}

}  // namespace

void require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", promise);
  std::abort();
}

std::vector<std::string_view> in_pieces(std::string_view bytes) {
  std::minstd_rand random(stable_hash(bytes));
  const std::size_t longest = std::size_t{2} << (random() % 10);
  std::vector<std::string_view> pieces;
  while (!bytes.empty()) {
    pieces.push_back(bytes.substr(0, random() % (longest + 1)));
    bytes.remove_prefix(pieces.back().size());
  }
  return pieces;
}

std::filesystem::path empty_folder() {
  static const ScratchFolder scratch;
  for (const auto& entry : std::filesystem::directory_iterator(scratch.path())) remove_all(entry);
  return scratch.path();
}

}  // namespace sanrun::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  sanrun::fuzz::choose_target({*words, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  sanrun::fuzz::chosen_target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  const auto edit = sanrun::fuzz::chosen_target->edit;
  if (edit == nullptr || seed % 8 == 0) return LLVMFuzzerMutate(data, size, room);
  char* const bytes = reinterpret_cast<char*>(data);
  return edit({bytes, size}, seed).copy(bytes, room);
}
// NOLINTEND(readability-identifier-naming)
