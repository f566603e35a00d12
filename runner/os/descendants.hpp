// The processes below sanrun: signals for them, how they ended, and the orphans that tests leave behind.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/outcome.hpp"

namespace sanrun {

// Words that follow "the process": "exited with code 1".
std::string describe(const Ending& ending);

// "SIGINT" or "INT".
std::optional<int> signal_named(std::string_view name);

void terminate_group(int leader);
void kill_group(int leader);
Signalled ending_of_killed();
void signal_process(int process, int signal);
void signal_thread(int process, int thread, int signal);
std::vector<int> all_processes();
std::vector<int> threads_of(int process);

struct Orphan {
  int id = 0;
  int group = 0;
  std::string name;
};

// While this lives, orphans become sanrun's children instead of init's, even those that left their group.
class OrphanReaper {
 public:
  OrphanReaper();
  // Ends all that are left.
  ~OrphanReaper();
  OrphanReaper(const OrphanReaper&) = delete;
  OrphanReaper& operator=(const OrphanReaper&) = delete;

  // Sanrun's own children are not orphans.
  void add_child(int id) { own_children_.insert(id); }
  void remove_child(int id) { own_children_.erase(id); }

  // Collects the exit status of those that have ended, and returns the ids of the rest.
  std::vector<int> reap() const;
  std::vector<Orphan> living() const;
  static void end(const Orphan& orphan);
  // Returns those that do not die soon, each only once.
  std::vector<Orphan> end_all();

 private:
  std::set<int> own_children_;
  std::set<int> given_up_;
};

// As the process started with it, or last overwrote it in place.
std::optional<std::string> variable_of_process(int process, std::string_view name);

}  // namespace sanrun
