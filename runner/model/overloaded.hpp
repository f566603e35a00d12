// Joins lambdas into one visitor, so that std::visit needs no default branch.
#pragma once

namespace sanrun {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace sanrun
