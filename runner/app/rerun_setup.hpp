// Turns an earlier run's journal back into the settings and the entries of a session.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "app/session.hpp"
#include "rerun/cases.hpp"
#include "rerun/relocation.hpp"
#include "rerun/script.hpp"

namespace sanrun {

struct RerunRequest {
  const Results* earlier = nullptr;
  std::vector<Case> cases;
  Settings settings;                                    // they beat what is recorded
  std::optional<std::filesystem::path> lasting_folder;  // as for a Session
};

class RerunSetup {
 public:
  // The earlier results must outlive this. Throws UsageError.
  explicit RerunSetup(RerunRequest request);

  const std::vector<Case>& cases() const { return cases_; }
  const Relocation& relocation() const { return relocation_; }
  const std::vector<std::string>& warnings() const { return suite_.warnings; }

  std::unique_ptr<Session> session() const;
  // The rest take a session that has listed its tests.
  RunStarted start(const Session& session) const;
  // Has these tests of the earlier run go into one process each.
  void give_batches(Session& session, const std::vector<std::vector<TestIndex>>& batches) const;
  BareRun bare_run(const Session& session, const Case& one) const;
  ScriptWriter script_writer(const Session& session) const;

 private:
  const RunStarted& run() const { return earlier_->run_of(cases_.front().binary); }
  void limit_repetitions();
  void restore_environment();
  BinaryIndex target_of(const Session& session, BinaryIndex binary) const;

  const Results* earlier_;
  std::vector<Case> cases_;
  Settings settings_;
  std::optional<std::filesystem::path> lasting_folder_;
  Relocation relocation_;
  LoadedSuite suite_;
  Environment restored_variables_;
  ScratchFolder scratch_;
};

}  // namespace sanrun
