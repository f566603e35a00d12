#include "follow/cmake_regex.hpp"

#include <stdexcept>

#include "text/strings.hpp"

namespace sanrun {

// Builds Glushkov's automaton, whose states are the pattern's places.
class CmakeRegex::Parser {
 public:
  struct Part {
    Places first;
    Places last;
    bool may_be_empty = true;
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
  static void add(Places& to, const Places& more) { to.insert(to.end(), more.begin(), more.end()); }

  void link(const Places& from, const Places& to) {
    for (const std::size_t place : from) add((*places_)[place].next, to);
  }

  unsigned char take() {
    require(!rest_.empty(), "it ends too soon");
    const auto letter = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return letter;
  }

  Part alternatives() {
    Part all = sequence();
    while (consume(rest_, "|")) {
      const Part other = sequence();
      add(all.first, other.first);
      add(all.last, other.last);
      all.may_be_empty = all.may_be_empty || other.may_be_empty;
    }
    return all;
  }

  Part sequence() {
    Part all;
    while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
      const Part next = repetition();
      link(all.last, next.first);
      if (all.may_be_empty) add(all.first, next.first);
      if (!next.may_be_empty) all.last.clear();
      add(all.last, next.last);
      all.may_be_empty = all.may_be_empty && next.may_be_empty;
    }
    return all;
  }

  Part repetition() {
    Part part = atom();
    if (rest_.find_first_of("*+?") != 0) return part;
    const unsigned char sign = take();
    if (sign != '?') {
      require(!part.may_be_empty, "a * or + repeats what could be empty");
      link(part.last, part.first);
    }
    part.may_be_empty = sign != '+' || part.may_be_empty;
    return part;
  }

  Part atom() {
    if (!consume(rest_, "(")) {
      places_->push_back({.symbols = symbols()});
      return {{places_->size() - 1}, {places_->size() - 1}, false};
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
  first_ = whole.first;
  for (const std::size_t place : first_) first_symbols_ |= places_[place].symbols;
  for (const std::size_t place : whole.last) places_[place].is_last = true;
  is_found_ = whole.may_be_empty;
  pass_anchor(text_begin);
}

// Adds to `reached_` where the symbol leads from `previous_`, or from the pattern's start.
void CmakeRegex::step(std::size_t symbol) {
  const auto enter = [&](const Places& candidates) {
    for (const std::size_t index : candidates) {
      Place& place = places_[index];
      if (place.is_reached || !place.symbols[symbol]) continue;
      place.is_reached = true;
      reached_.push_back(index);
      is_found_ = is_found_ || place.is_last;
    }
  };
  enter(first_);
  for (const std::size_t place : previous_) enter(places_[place].next);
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
    if (is_found_) return;
    const auto symbol = static_cast<unsigned char>(letter);
    if (reached_.empty() && !first_symbols_[symbol]) continue;
    previous_.swap(reached_);
    reached_.clear();
    for (const std::size_t place : previous_) places_[place].is_reached = false;
    step(symbol);
  }
}

}  // namespace sanrun
