#include "observe/cmake_regex.hpp"

#include <stdexcept>
#include <utility>

#include "text/strings.hpp"

namespace sanrun {

// Builds Thompson's automaton, which grows no faster than the pattern.
class CmakeRegex::Parser {
 public:
  struct Part {
    std::size_t first;
    std::size_t last;
    bool may_be_empty;
  };

  Parser(std::string_view pattern, std::vector<Place>& places) : rest_(pattern), places_(&places) {}

  Part whole() {
    Part part = alternatives();
    require(rest_.empty(), "a ) has no (");
    return part;
  }

 private:
  static void require(bool condition, const char* problem) {
    if (!condition) throw std::invalid_argument(problem);
  }

  std::size_t add(Place place = {.is_junction = true}) {
    places_->push_back(std::move(place));
    return places_->size() - 1;
  }

  void link(std::size_t from, std::size_t to) { (*places_)[from].next.push_back(to); }

  void put_within(Part& outer, const Part& inner) {
    link(outer.first, inner.first);
    link(inner.last, outer.last);
    outer.may_be_empty = outer.may_be_empty || inner.may_be_empty;
  }

  unsigned char take() {
    require(!rest_.empty(), "it ends too soon");
    const auto letter = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return letter;
  }

  Part alternatives() {
    Part all{add(), add(), false};
    do {
      put_within(all, sequence());
    } while (consume(rest_, "|"));
    return all;
  }

  Part sequence() {
    const std::size_t start = add();
    Part all{start, start, true};
    while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
      const Part next = repetition();
      link(all.last, next.first);
      all = {start, next.last, all.may_be_empty && next.may_be_empty};
    }
    return all;
  }

  Part repetition() {
    const Part part = atom();
    if (rest_.find_first_of("*+?") != 0) return part;
    const unsigned char sign = take();
    if (sign != '?') {
      require(!part.may_be_empty, "a * or + repeats what could be empty");
      link(part.last, part.first);
    }
    Part all{add(), add(), sign != '+'};
    if (all.may_be_empty) link(all.first, all.last);
    put_within(all, part);
    return all;
  }

  Part atom() {
    if (!consume(rest_, "(")) {
      const std::size_t place = add({.symbols = symbols()});
      return {place, place, false};
    }
    constexpr int most_groups = 32;
    require(++groups_ < most_groups, "it has too many groups");
    Part group = alternatives();
    require(consume(rest_, ")"), "a ( has no )");
    return group;
  }

  static Symbols all_bytes_but(Symbols bytes) { return bytes.flip().reset(text_begin).reset(text_end); }

  Symbols symbols() {
    require(rest_.find_first_of("*+?") != 0, "a *, + or ? follows nothing");
    if (consume(rest_, "^")) return Symbols().set(text_begin);
    if (consume(rest_, "$")) return Symbols().set(text_end);
    if (consume(rest_, ".")) return all_bytes_but({});
    if (consume(rest_, "[^")) return all_bytes_but(set());
    if (consume(rest_, "[")) return set();
    consume(rest_, "\\");
    return Symbols().set(take());
  }

  Symbols set() {
    std::size_t letter = take();
    Symbols members = Symbols().set(letter);
    while (!consume(rest_, "]")) {
      const bool is_range = !rest_.starts_with("-]") && consume(rest_, "-");
      const std::size_t last = take();
      require(!is_range || letter <= last, "a range runs backwards");
      for (letter = is_range ? letter : last; letter < last; ++letter) members.set(letter);
      members.set(last);
    }
    return members;
  }

  std::string_view rest_;
  std::vector<Place>* places_;
  int groups_ = 0;
};

CmakeRegex::CmakeRegex(std::string_view pattern) {
  const Parser::Part whole = Parser(pattern, places_).whole();
  last_ = whole.last;
  reach({whole.first});
  first_ = reached_;
  for (const std::size_t place : first_) first_symbols_ |= places_[place].symbols;
  pass_anchor(text_begin);
}

// Adds the places to `reached_`, with all that lie behind junctions.
void CmakeRegex::reach(const Places& places) {
  const auto add_new = [&](const Places& candidates) {
    for (const std::size_t index : candidates) {
      if (!std::exchange(places_[index].is_reached, true)) reached_.push_back(index);
    }
  };
  std::size_t followed = reached_.size();
  for (add_new(places); followed < reached_.size(); ++followed) {
    if (const Place& place = places_[reached_[followed]]; place.is_junction) add_new(place.next);
  }
}

// Adds to `reached_` where the symbol leads from `previous_`, or from the pattern's start.
void CmakeRegex::step(std::size_t symbol) {
  for (const Places* places : {&first_, &previous_}) {
    for (const std::size_t index : *places) {
      if (places_[index].symbols[symbol]) reach(places_[index].next);
    }
  }
}

// An anchor uses up nothing, so several may match at one spot.
void CmakeRegex::pass_anchor(std::size_t anchor) {
  do {
    previous_ = reached_;
    step(anchor);
  } while (reached_.size() > previous_.size());
}

void CmakeRegex::feed(std::string_view text) {
  for (const char letter : text) {
    if (is_found()) return;
    const auto symbol = static_cast<unsigned char>(letter);
    if (reached_.empty() && !first_symbols_[symbol]) continue;
    previous_.swap(reached_);
    reached_.clear();
    for (const std::size_t place : previous_) places_[place].is_reached = false;
    step(symbol);
  }
}

}  // namespace sanrun
