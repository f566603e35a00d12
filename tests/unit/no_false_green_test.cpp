// Random suites whose tests share state, judged by the scripted processes' own log of what happened.
// SANRUN_SIMULATED_SUITES says how many.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "scripted_run.hpp"

namespace sanrun {
namespace {

constexpr std::array act_names{"set",  "clear",          "fill",  "drop", "skip", "fail",
                               "leak", "use-after-free", "abort", "kill", "hang"};

class SuiteMaker {
 public:
  explicit SuiteMaker(unsigned seed) : random_(seed) {}

  Script script() {
    Script made;
    int suite = 0;
    for (auto count = 2 + below(9); count > 0; --count) {
      suite += one_in(4) ? 1 : 0;
      made.tests.push_back({one_in(4) ? Deeds() : deeds(2, true), suite});
    }
    for (; suite >= 0; --suite) {
      if (one_in(6)) made.set_ups[suite] = deeds(1, false);
      if (one_in(3)) made.tear_downs[suite] = deeds(1, false);
    }
    if (one_in(3)) made.at_exit = deeds(1, false);
    return made;
  }

  // Only a run that could end green is of interest, so most bugs that always show are excused.
  Simulation simulation(const Script& script) {
    constexpr std::array<std::size_t, 6> budgets{0, 1, 3, 12, 12, Policy::confirm_all};
    Simulation how{
        .policy = {.confirm = budgets.at(below(budgets.size())), .retries = one_in(3) ? 1 + below(2) : 0},
        .jobs = 1 + below(3),
        .uses_probe = !one_in(5),
        .startup_seconds = one_in(4) ? 60 : 0.01,
        .seed = static_cast<unsigned>(random_())};
    if (one_in(4)) {
      how.baseline = baseline_from(ScriptedRun(earlier_version_of(script), how).results, "earlier");
    } else {
      for (TestIndex test = 0; test < script.tests.size(); ++test) {
        const auto always_shows = [](const Deed& deed) {
          return deed.act >= Act::fail && !deed.only_if && deed.times == Deed::always;
        };
        if (std::ranges::any_of(script.tests[test].deeds, always_shows) ? !one_in(12) : one_in(12))
          how.known.push_back(script.name_of(test));
      }
    }
    if (one_in(4)) how.stop_at_step = below(3 * script.tests.size());
    how.is_stop_a_kill = !one_in(3);
    return how;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  int flag() { return static_cast<int>(below(2)); }

  Deeds deeds(std::size_t most, bool are_in_test) {
    constexpr std::array harmless{Act::set, Act::set, Act::set, Act::clear, Act::fill, Act::drop, Act::skip};
    constexpr std::array bugs{Act::fail,  Act::fail,  Act::leak, Act::use_after_free,
                              Act::abort, Act::abort, Act::kill, Act::hang};
    Deeds made;
    for (auto count = 1 + below(most); count > 0; --count) {
      const bool is_bug = are_in_test ? one_in(3) : !one_in(4);
      Deed& deed = made.emplace_back(
          Deed{.act = is_bug ? bugs.at(below(bugs.size())) : harmless.at(below(harmless.size())),
               .flag = flag(),
               .has_common_stack = one_in(2)});
      if (is_bug && (are_in_test ? one_in(3) : !one_in(6))) deed.only_if = flag();
      if (is_bug && one_in(8)) deed.times = 1;
    }
    return made;
  }

  Script earlier_version_of(Script script) {
    const auto mend_some = [&](Deeds& deeds) {
      std::erase_if(deeds,
                    [&](const Deed& deed) { return deed.act >= Act::drop && one_in(deed.only_if ? 2 : 8); });
    };
    for (Script::Test& test : script.tests) mend_some(test.deeds);
    for (auto* places : {&script.set_ups, &script.tear_downs}) {
      for (auto& [suite, deeds] : *places) mend_some(deeds);
    }
    mend_some(script.at_exit);
    return script;
  }

  std::mt19937 random_;
};

// Knows the script and the log, and nothing of what sanrun made of them.
class Oracle {
 public:
  Oracle(const ScriptedRun& run, const Simulation& how) : run_(&run), how_(&how) {
    std::set<std::string> names(how.known.begin(), how.known.end());
    for (const BaselineHad& had : how.baseline ? how.baseline->had : std::vector<BaselineHad>()) {
      names.insert(had.test);
      if (had.test.empty()) known_findings_.insert(had.finding.id);
    }
    for (TestIndex test = 0; test < run.script.tests.size(); ++test) {
      if (names.contains(run.script.name_of(test))) known_.insert(test);
    }
  }

  // Empty if all that happened, or would have at the end of a process that was cut off, is excused.
  std::string unexcused_trouble() const {
    for (const ScriptedProcess& process : run_->machine.processes) {
      for (const Misdeed& misdeed : process.misdeeds()) {
        const bool is_unseen_leak = is_leaking(misdeed) && !process.has_checked_leaks_at_its_end();
        if (!is_unseen_leak && !is_excused(misdeed)) return describe(misdeed, process);
      }
      const ScriptedProcess ended = run_of(tests_whose_end_was_lost(process));
      for (const Misdeed& misdeed : ended.misdeeds()) {
        const bool is_of_the_end = !misdeed.test || is_leaking(misdeed);
        if (!ended.finished().empty() && is_of_the_end && !is_excused(misdeed))
          return describe(misdeed, process) + ", had it gone on";
      }
    }
    return {};
  }

 private:
  static bool is_leaking(const Misdeed& misdeed) {
    return misdeed.act == Act::leak || misdeed.act == Act::drop;
  }

  std::string describe(const Misdeed& misdeed, const ScriptedProcess& process) const {
    return fmt::format("{} {} in process {}", act_names.at(static_cast<std::size_t>(misdeed.act)),
                       misdeed.test ? run_->script.name_of(*misdeed.test) : misdeed.place,
                       process.outcome().process);
  }

  // A process that sanrun's own end has cut off would have run on, as a later one with its batch has.
  std::vector<TestIndex> tests_whose_end_was_lost(const ScriptedProcess& process) const {
    if (!process.was_stopped()) return process.was_cut_off() ? process.finished() : std::vector<TestIndex>();
    const auto has_run_on = [&](const ScriptedProcess& other) {
      return !other.was_stopped() && other.tests() == process.tests();
    };
    return std::ranges::any_of(run_->machine.processes, has_run_on) ? std::vector<TestIndex>()
                                                                    : run_of(process.tests()).finished();
  }

  ScriptedProcess run_of(const std::vector<TestIndex>& tests) const {
    return ScriptedProcess(run_->script, {.tests = tests}, true, nullptr).run_to_the_end();
  }

  static bool is_in_set_up(const Misdeed& misdeed) { return misdeed.place.starts_with("in the set-up"); }
  bool is_known(std::optional<TestIndex> test) const { return test && known_.contains(*test); }

  // It does not come about without some of the known tests before it.
  bool is_of_a_victim(const Misdeed& misdeed) const {
    std::vector<TestIndex> known;
    std::ranges::copy_if(misdeed.tests_before, std::back_inserter(known),
                         [&](TestIndex test) { return is_known(test); });
    for (unsigned left_out = 1; left_out < 1U << known.size(); ++left_out) {
      std::vector<TestIndex> tests = misdeed.tests_before;
      for (std::size_t index = 0; index < known.size(); ++index) {
        if (((left_out >> index) & 1U) != 0) std::erase(tests, known[index]);
      }
      if (misdeed.test || is_in_set_up(misdeed))
        tests.push_back(misdeed.test ? *misdeed.test : first_test_behind(misdeed));
      const auto is_same = [&](const Misdeed& other) {
        return other.test == misdeed.test && other.place == misdeed.place && other.finding.empty();
      };
      if (std::ranges::none_of(run_of(tests).misdeeds(), is_same)) return true;
    }
    return false;
  }

  TestIndex first_test_behind(const Misdeed& set_up) const {
    TestIndex test = 0;
    while (!set_up.place.ends_with("S" + std::to_string(run_->script.tests[test].suite))) ++test;
    return test;
  }

  // Without the probe, only its stack tells a dropped pointer from a known test's leak.
  bool is_hidden_by_known_leak(const Misdeed& misdeed) const {
    return !how_->uses_probe && misdeed.act == Act::drop &&
           std::ranges::any_of(run_->machine.processes, [&](const ScriptedProcess& process) {
             return std::ranges::any_of(process.misdeeds(), [&](const Misdeed& other) {
               return other.finding == misdeed.finding && is_known(other.test);
             });
           });
  }

  bool is_excused(const Misdeed& misdeed) const {
    if (is_known(misdeed.test) || is_known(misdeed.allocator)) return true;
    // Only a leak check at its process's end proves a leak, and one by chance does not come again.
    if (misdeed.is_by_chance && misdeed.act == Act::leak) return true;
    if (!misdeed.finding.empty())
      return known_findings_.contains(misdeed.finding) || is_hidden_by_known_leak(misdeed);
    if (misdeed.is_by_chance && (how_->stop_at_step || (misdeed.test && how_->policy.retries > 0)))
      return true;
    // Without the probe, an exit handler's code cannot be told from that of a known failure or leak.
    const bool is_hidden =
        !how_->uses_probe && misdeed.act == Act::fail && misdeed.place == "after the last test";
    if (is_hidden && misdeed.is_by_chance) return true;
    return (misdeed.test || is_in_set_up(misdeed) || is_hidden) && is_of_a_victim(misdeed);
  }

  const ScriptedRun* run_;
  const Simulation* how_;
  std::set<TestIndex> known_;
  std::set<std::string> known_findings_;
};

std::string describe_deeds(const Deeds& deeds) {
  std::string text;
  for (const Deed& deed : deeds) {
    text += fmt::format(" {}{}{}{}{};", deed.times == 1 ? "once " : "",
                        deed.only_if ? fmt::format("if {} ", *deed.only_if) : "",
                        act_names.at(static_cast<std::size_t>(deed.act)),
                        deed.act <= Act::clear ? fmt::format(" {}", deed.flag) : "",
                        deed.has_common_stack ? "*" : "");
  }
  return text + "\n";
}

std::string describe_run(const ScriptedRun& run, const Simulation& how) {
  std::string text =
      fmt::format("probe {}, jobs {}, confirm {}, retries {}, baseline {}, stop {}, known {}\n",
                  how.uses_probe, how.jobs, how.policy.confirm, how.policy.retries, how.baseline.has_value(),
                  how.stop_at_step.has_value(), fmt::join(how.known, " "));
  for (TestIndex test = 0; test < run.script.tests.size(); ++test)
    text += run.script.name_of(test) + describe_deeds(run.script.tests[test].deeds);
  for (const auto& [suite, deeds] : run.script.set_ups)
    text += fmt::format("set-up S{}{}", suite, describe_deeds(deeds));
  for (const auto& [suite, deeds] : run.script.tear_downs)
    text += fmt::format("tear-down S{}{}", suite, describe_deeds(deeds));
  text += "exit" + describe_deeds(run.script.at_exit);
  for (const ScriptedProcess& process : run.machine.processes)
    text += fmt::format("{}: [{}] ", process.outcome().process, fmt::join(process.tests(), " "));
  for (const ProblemResult& result : run.results.problems) text += "\n" + result.problem.title;
  return text + "\n" + run.statuses();
}

int failures() { return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count(); }

TEST(RandomSuites, NeverEndFalselyGreenOrBlameAnIdleTest) {
  const char* const wanted = std::getenv("SANRUN_SIMULATED_SUITES");
  const unsigned count = wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : 1000;
  std::map<int, unsigned> exit_codes;
  for (unsigned seed = 0; seed < count && failures() < 5; ++seed) {
    SuiteMaker maker(seed);
    const Script script = maker.script();
    const Simulation how = maker.simulation(script);
    ScriptedRun run(script, how);
    if (!run.results.end || run.results.end->signal != 0) run.rerun_and_merge();
    const auto story = [&] { return fmt::format("seed {}\n{}", seed, describe_run(run, how)); };
    ++exit_codes[run.exit_code()];

    if (run.exit_code() == 0) {
      EXPECT_EQ(Oracle(run, how).unexcused_trouble(), "") << story();
    }
    for (TestIndex test = 0; test < script.tests.size(); ++test)
      EXPECT_FALSE(script.tests[test].deeds.empty() && is_red(run.verdict(test).status))
          << test << " " << story();
    for (const ProblemResult& result : run.results.problems)
      EXPECT_FALSE(result.problem.title.starts_with("no witness") ||
                   result.problem.remedy.starts_with("This is a fault"))
          << "the gate doubts blame: " << story();
  }
  EXPECT_GT(exit_codes[0], count / 5) << "too few are green to prove anything";
  std::cout << fmt::format("{} suites: {} green, {} red, {} with no verdict\n", count, exit_codes[0],
                           exit_codes[1], exit_codes[3]);
}

}  // namespace
}  // namespace sanrun
