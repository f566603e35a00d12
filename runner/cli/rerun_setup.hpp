// Turns an earlier run's journal back into the flags and the plan of a session.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cli/session.hpp"
#include "rerun/cases.hpp"
#include "rerun/depth.hpp"
#include "rerun/relocation.hpp"
#include "rerun/script.hpp"

namespace sanrun {

class RerunSetup {
 public:
  // `typed` beats what is recorded. `earlier` must outlive this. Throws UsageError.
  RerunSetup(const Results& earlier, std::vector<Case> cases, RunFlags typed,
             const std::optional<std::string>& root);

  const std::vector<Case>& cases() const { return cases_; }
  const Relocation& relocation() const { return relocation_; }
  const std::vector<std::string>& warnings() const { return plan_.warnings; }

  std::unique_ptr<Session> session(const Depth& depth = {}) const;
  // The rest take a session that has listed its tests.
  RunStarted start(const Session& session) const;
  // Has these tests of the earlier run go into one process each.
  void give_batches(Session& session, const std::vector<std::vector<TestIndex>>& batches) const;
  BareRun bare_run(const Session& session, const Case& one) const;
  ScriptWriter script_writer(const Session& session) const;

 private:
  const RunStarted& run() const { return earlier_->run_of(cases_.front().binary); }
  void restore_flags();
  void restore_environment();
  BinaryIndex target_of(const Session& session, BinaryIndex binary) const;

  const Results* earlier_;
  std::vector<Case> cases_;
  RunFlags flags_;
  Relocation relocation_;
  Plan plan_;
  Environment restored_variables_;
  ScratchFolder scratch_;
};

}  // namespace sanrun
