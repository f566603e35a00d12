// The journal's format: a header line, then one JSON record a line. These tables name each event and its
// fields once, for both the writer and the reader. Adding to them needs no new format number.
//
// Three things are stored compactly, because a run can have 500,000 of them:
//   "tests"    follows "binary" with up to a chunk of its tests, all from one source file
//   "passes"   holds many plain passed attempts, as columns, and many plain passed verdicts
//   indexes    are lists in which a run of numbers is written [first, last]
#pragma once

#include <array>
#include <string_view>
#include <tuple>
#include <variant>

#include "model/enum_names.hpp"
#include "model/events.hpp"

namespace sanrun::schema {

inline constexpr int format = 1;
inline constexpr std::size_t tests_per_record = 4096;
inline constexpr std::string_view header_start = R"({"journal":"sanrun",)";

// In the order of Event's alternatives.
inline constexpr std::array<std::string_view, std::variant_size_v<Event>> event_names{
    "run",          "binary",  "process", "process_end", "attempt", "verdict",  "finding",     "sighting",
    "death_report", "problem", "warning", "run_end",     "merge",   "baseline", "baseline_had"};

template <typename Enum>
inline constexpr auto names = nullptr;
template <>
inline constexpr auto names<Framework> = framework_names;
template <>
inline constexpr auto names<ProblemSeen::Kind> = EnumNames<ProblemSeen::Kind, 2>{{"failure", "no_verdict"}};
template <>
inline constexpr auto names<VariableChange::Operation> =
    EnumNames<VariableChange::Operation, 6>{{"set", "unset", "reset", "append", "prepend", "malformed"}};
template <>
inline constexpr auto names<Purpose> = purpose_names;
template <>
inline constexpr auto names<Place::Kind> = EnumNames<Place::Kind, 15>{
    {"unknown", "listing", "start_up", "global_set_up", "suite_set_up", "suite_tear_down", "global_tear_down",
     "after_last_test", "child", "being_ended", "one_of_several_processes", "unselected_test",
     "test_or_its_twin", "stray_test", "server"}};
template <>
inline constexpr auto names<Reach> = EnumNames<Reach, 3>{{"cut_off", "unclear", "whole"}};
template <>
inline constexpr auto names<ProcessEnded::Ending> =
    EnumNames<ProcessEnded::Ending, 3>{{"expected", "troubled", "stopped"}};
template <>
inline constexpr auto names<Clearing::Cause> = EnumNames<Clearing::Cause, 7>{
    {"earlier_test", "finding", "leak_by_chance", "sick_gpu", "shared_gpu", "retry", "crowded_gpu"}};

template <typename Owner, typename Member>
struct Field {
  const char* name;
  Member Owner::* member;
};
template <typename Owner, typename Member>
Field(const char*, Member Owner::*) -> Field<Owner, Member>;

template <typename Owner>
inline constexpr auto fields = std::tuple{};

template <>
inline constexpr auto fields<Frame> = std::tuple{Field{"function", &Frame::function},
                                                 Field{"file", &Frame::file},
                                                 Field{"line", &Frame::line},
                                                 Field{"column", &Frame::column},
                                                 Field{"module", &Frame::module},
                                                 Field{"offset", &Frame::offset},
                                                 Field{"is_user_code", &Frame::is_user_code},
                                                 Field{"unseen_by_rules", &Frame::is_unseen_by_rules}};

template <>
inline constexpr auto fields<Stack> =
    std::tuple{Field{"title", &Stack::title}, Field{"frames", &Stack::frames}};

template <>
inline constexpr auto fields<SourceLines> =
    std::tuple{Field{"first_line", &SourceLines::first_line}, Field{"lines", &SourceLines::lines}};

template <>
inline constexpr auto fields<LeakPart> =
    std::tuple{Field{"former_id", &LeakPart::former_id}, Field{"function", &LeakPart::function},
               Field{"bytes", &LeakPart::bytes}, Field{"objects", &LeakPart::objects},
               Field{"held", &LeakPart::is_held}};

template <>
inline constexpr auto fields<Finding> = std::tuple{Field{"id", &Finding::id},
                                                   Field{"tool", &Finding::tool},
                                                   Field{"kind", &Finding::kind},
                                                   Field{"summary", &Finding::summary},
                                                   Field{"function", &Finding::function},
                                                   Field{"file", &Finding::file},
                                                   Field{"line", &Finding::line},
                                                   Field{"signature", &Finding::signature},
                                                   Field{"stacks", &Finding::stacks},
                                                   Field{"parts", &Finding::parts},
                                                   Field{"bytes", &Finding::bytes},
                                                   Field{"objects", &Finding::objects},
                                                   Field{"text", &Finding::text},
                                                   Field{"is_advisory", &Finding::is_advisory},
                                                   Field{"source", &Finding::source}};

template <>
inline constexpr auto fields<SuppressionRule> =
    std::tuple{Field{"rule", &SuppressionRule::rule}, Field{"file", &SuppressionRule::file},
               Field{"line", &SuppressionRule::line}, Field{"counted", &SuppressionRule::counted},
               Field{"shipped", &SuppressionRule::shipped}};

template <>
inline constexpr auto fields<SuppressionHit> =
    std::tuple{Field{"rule", &SuppressionHit::rule}, Field{"count", &SuppressionHit::count},
               Field{"bytes", &SuppressionHit::bytes}};

template <>
inline constexpr auto fields<Repetitions> =
    std::tuple{Field{"count", &Repetitions::count}, Field{"red", &Repetitions::red}};

template <>
inline constexpr auto fields<Attempt> =
    std::tuple{Field{"process", &Attempt::process},
               Field{"status", &Attempt::status},
               Field{"seconds", &Attempt::seconds},
               Field{"followed", &Attempt::followed},
               Field{"findings", &Attempt::findings},
               Field{"message", &Attempt::message},
               Field{"failed_before_dying", &Attempt::failed_before_dying},
               Field{"may_be_skip", &Attempt::may_be_skip},
               Field{"report", &Attempt::report},
               Field{"output", &Attempt::output},
               Field{"repetitions", &Attempt::repetitions},
               Field{"source", &Attempt::source}};

template <>
inline constexpr auto fields<Place> =
    std::tuple{Field{"kind", &Place::kind}, Field{"suite", &Place::suite}, Field{"test", &Place::test}};

template <>
inline constexpr auto fields<Scope> = std::tuple{Field{"suite", &Scope::suite}, Field{"arch", &Scope::arch}};

template <>
inline constexpr auto fields<Clearing> = std::tuple{
    Field{"process", &Clearing::process}, Field{"cause", &Clearing::cause}, Field{"test", &Clearing::test}};

template <>
inline constexpr auto fields<Verdict> = std::tuple{Field{"status", &Verdict::status},
                                                   Field{"confirmed", &Verdict::confirmed},
                                                   Field{"flaky", &Verdict::flaky},
                                                   Field{"passes_alone", &Verdict::passes_alone},
                                                   Field{"findings", &Verdict::findings},
                                                   Field{"reason", &Verdict::reason},
                                                   Field{"only_beside_others", &Verdict::only_beside_others},
                                                   Field{"untried_alone", &Verdict::untried_alone},
                                                   Field{"drops_memory_of", &Verdict::drops_memory_of},
                                                   Field{"cleared", &Verdict::cleared}};

template <>
inline constexpr auto fields<KnownFailure> =
    std::tuple{Field{"tests", &KnownFailure::tests}, Field{"finding", &KnownFailure::finding},
               Field{"reason", &KnownFailure::reason}, Field{"place", &KnownFailure::place}};

template <>
inline constexpr auto fields<RunSettings> =
    std::tuple{Field{"flags", &RunSettings::flags}, Field{"inherited", &RunSettings::inherited},
               Field{"overrides", &RunSettings::overrides}};

template <>
inline constexpr auto fields<VariableChange> =
    std::tuple{Field{"name", &VariableChange::name}, Field{"value", &VariableChange::value},
               Field{"operation", &VariableChange::operation}, Field{"separator", &VariableChange::separator},
               Field{"is_base", &VariableChange::is_base}};

template <>
inline constexpr auto fields<EndingRules> =
    std::tuple{Field{"pass_patterns", &EndingRules::pass_patterns},
               Field{"fail_patterns", &EndingRules::fail_patterns},
               Field{"skip_patterns", &EndingRules::skip_patterns},
               Field{"skip_code", &EndingRules::skip_code},
               Field{"will_fail", &EndingRules::will_fail},
               Field{"timeout_patterns", &EndingRules::timeout_patterns},
               Field{"seconds_after_match", &EndingRules::seconds_after_match},
               Field{"timeout_signal", &EndingRules::timeout_signal},
               Field{"grace_seconds", &EndingRules::grace_seconds}};

template <>
inline constexpr auto fields<Constraints> =
    std::tuple{Field{"after", &Constraints::after},
               Field{"fixtures_required", &Constraints::fixtures_required},
               Field{"fixtures_set_up", &Constraints::fixtures_set_up},
               Field{"fixtures_cleaned_up", &Constraints::fixtures_cleaned_up},
               Field{"locks", &Constraints::locks},
               Field{"required_files", &Constraints::required_files},
               Field{"resource_groups", &Constraints::resource_groups},
               Field{"processors", &Constraints::processors},
               Field{"is_serial", &Constraints::is_serial}};

template <>
inline constexpr auto fields<CaseRules> =
    std::tuple{Field{"list", &CaseRules::list_arguments}, Field{"select", &CaseRules::select_arguments},
               Field{"separator", &CaseRules::separator}, Field{"listed", &CaseRules::listed},
               Field{"passed", &CaseRules::passed},       Field{"failed", &CaseRules::failed},
               Field{"skipped", &CaseRules::skipped}};

template <>
inline constexpr auto fields<Entry> = std::tuple{Field{"name", &Entry::name},
                                                 Field{"program", &Entry::program},
                                                 Field{"arguments", &Entry::arguments},
                                                 Field{"working_directory", &Entry::working_directory},
                                                 Field{"variables", &Entry::variables},
                                                 Field{"framework", &Entry::framework},
                                                 Field{"cases", &Entry::cases},
                                                 Field{"filters", &Entry::filters},
                                                 Field{"only_tests", &Entry::only_tests},
                                                 Field{"disabled_tests", &Entry::disabled_tests},
                                                 Field{"is_one_ctest_test", &Entry::is_one_ctest_test},
                                                 Field{"launcher", &Entry::launcher},
                                                 Field{"former_names", &Entry::former_names},
                                                 Field{"was_one_test", &Entry::was_one_test},
                                                 Field{"test_seconds", &Entry::test_seconds},
                                                 Field{"skip_output", &Entry::skip_output},
                                                 Field{"ending", &Entry::ending},
                                                 Field{"constraints", &Entry::constraints},
                                                 Field{"cost", &Entry::cost}};

template <>
inline constexpr auto fields<RunStarted> =
    std::tuple{Field{"sanrun_version", &RunStarted::sanrun_version},
               Field{"unix_time", &RunStarted::unix_time},
               Field{"working_directory", &RunStarted::working_directory},
               Field{"shard", &RunStarted::shard},
               Field{"shard_count", &RunStarted::shard_count},
               Field{"shard_origin", &RunStarted::shard_origin},
               Field{"tests_in_all_shards", &RunStarted::tests_in_all_shards},
               Field{"jobs", &RunStarted::jobs},
               Field{"inherited", &RunStarted::inherited},
               Field{"suppressions", &RunStarted::suppressions},
               Field{"rerun_words", &RunStarted::rerun_words},
               Field{"arch", &RunStarted::arch},
               Field{"list_digest", &RunStarted::list_digest},
               Field{"split_digest", &RunStarted::split_digest},
               Field{"run_id", &RunStarted::run_id},
               Field{"rerun_of", &RunStarted::rerun_of},
               Field{"reruns_by_entry", &RunStarted::reruns_by_entry},
               Field{"rerun_arguments", &RunStarted::rerun_arguments},
               Field{"suite", &RunStarted::suite},
               Field{"category", &RunStarted::category},
               Field{"choices", &RunStarted::choices},
               Field{"skip_reason", &RunStarted::skip_reason},
               Field{"gates", &RunStarted::gates},
               Field{"settings", &RunStarted::settings},
               Field{"own_command", &RunStarted::own_command},
               Field{"retries", &RunStarted::retries},
               Field{"whole_processes", &RunStarted::holds_whole_processes},
               Field{"known", &RunStarted::known}};

template <>
inline constexpr auto fields<BinarySelected> =
    std::tuple{Field{"name", &BinarySelected::name},
               Field{"path", &BinarySelected::path},
               Field{"arguments", &BinarySelected::arguments},
               Field{"environment", &BinarySelected::environment},
               Field{"entry", &BinarySelected::entry},
               Field{"fingerprint", &BinarySelected::fingerprint},
               Field{"libraries_fingerprint", &BinarySelected::libraries_fingerprint}};

template <>
inline constexpr auto fields<ProcessStarted> = std::tuple{Field{"process", &ProcessStarted::process},
                                                          Field{"binary", &ProcessStarted::binary},
                                                          Field{"purpose", &ProcessStarted::purpose},
                                                          Field{"worker", &ProcessStarted::worker},
                                                          Field{"at_seconds", &ProcessStarted::at_seconds},
                                                          Field{"tests", &ProcessStarted::tests},
                                                          Field{"log", &ProcessStarted::log},
                                                          Field{"devices", &ProcessStarted::devices}};

template <>
inline constexpr auto fields<ProcessEnded> =
    std::tuple{Field{"process", &ProcessEnded::process},
               Field{"at_seconds", &ProcessEnded::at_seconds},
               Field{"startup_seconds", &ProcessEnded::startup_seconds},
               Field{"how", &ProcessEnded::how},
               Field{"suppression_hits", &ProcessEnded::suppression_hits},
               Field{"handed_over", &ProcessEnded::tests_handed_over},
               Field{"peak_memory_bytes", &ProcessEnded::peak_memory_bytes},
               Field{"ending", &ProcessEnded::ending},
               Field{"reach", &ProcessEnded::reach},
               Field{"tests_started", &ProcessEnded::tests_started},
               Field{"other_order", &ProcessEnded::other_order},
               Field{"loose_findings", &ProcessEnded::loose_findings},
               Field{"sick_gpu", &ProcessEnded::had_sick_gpu},
               Field{"crowded_gpu", &ProcessEnded::was_crowded},
               Field{"hung_in_company", &ProcessEnded::hung_in_company},
               Field{"set_aside", &ProcessEnded::set_aside}};

template <>
inline constexpr auto fields<AttemptSeen> =
    std::tuple{Field{"test", &AttemptSeen::test}, Field{"attempt", &AttemptSeen::attempt}};

template <>
inline constexpr auto fields<VerdictReached> =
    std::tuple{Field{"test", &VerdictReached::test}, Field{"verdict", &VerdictReached::verdict}};

template <>
inline constexpr auto fields<FindingFound> =
    std::tuple{Field{"binary", &FindingFound::binary}, Field{"finding", &FindingFound::finding}};

template <>
inline constexpr auto fields<FindingSighted> =
    std::tuple{Field{"id", &FindingSighted::id},           Field{"binary", &FindingSighted::binary},
               Field{"process", &FindingSighted::process}, Field{"test", &FindingSighted::test},
               Field{"where", &FindingSighted::place},     Field{"bytes", &FindingSighted::bytes},
               Field{"objects", &FindingSighted::objects}, Field{"parts", &FindingSighted::parts}};

template <>
inline constexpr auto fields<DeathReportSeen> =
    std::tuple{Field{"test", &DeathReportSeen::test}, Field{"finding", &DeathReportSeen::finding}};

template <>
inline constexpr auto fields<ProblemSeen> =
    std::tuple{Field{"kind", &ProblemSeen::kind},
               Field{"binary", &ProblemSeen::binary},
               Field{"process", &ProblemSeen::process},
               Field{"where", &ProblemSeen::place},
               Field{"title", &ProblemSeen::title},
               Field{"detail", &ProblemSeen::detail},
               Field{"remedy", &ProblemSeen::remedy},

               Field{"unselected_status", &ProblemSeen::status_of_unselected_test},
               Field{"blocked_test", &ProblemSeen::blocked_test},
               Field{"moot_if_red", &ProblemSeen::is_moot_if_red}};

template <>
inline constexpr auto fields<WarningRaised> = std::tuple{Field{"text", &WarningRaised::text}};

template <>
inline constexpr auto fields<RunEnded> =
    std::tuple{Field{"seconds", &RunEnded::seconds}, Field{"signal", &RunEnded::signal}};

template <>
inline constexpr auto fields<MergeStarted::Unreadable> = std::tuple{
    Field{"folder", &MergeStarted::Unreadable::folder}, Field{"cause", &MergeStarted::Unreadable::cause}};

template <>
inline constexpr auto fields<MergeStarted> =
    std::tuple{Field{"sanrun_version", &MergeStarted::sanrun_version}, Field{"runs", &MergeStarted::runs},
               Field{"unreadable", &MergeStarted::unreadable}, Field{"warnings", &MergeStarted::warnings}};

template <>
inline constexpr auto fields<BaselineChosen> =
    std::tuple{Field{"folder", &BaselineChosen::folder}, Field{"scopes", &BaselineChosen::scopes}};

template <>
inline constexpr auto fields<BaselineHad> =
    std::tuple{Field{"scope", &BaselineHad::scope},
               Field{"binary", &BaselineHad::binary},
               Field{"test", &BaselineHad::test},
               Field{"where", &BaselineHad::place},
               Field{"status", &BaselineHad::status},
               Field{"fails_by_itself", &BaselineHad::fails_by_itself},
               Field{"finding", &BaselineHad::finding},
               Field{"sites", &BaselineHad::sites},
               Field{"was_plain_program", &BaselineHad::was_plain_program}};

template <typename Owner, typename Action>
void for_each_field(Action action) {
  static_assert(std::tuple_size_v<decltype(fields<Owner>)> > 0, "this type has no table of fields");
  std::apply([&](const auto&... field) { (action(field.name, field.member), ...); }, fields<Owner>);
}

}  // namespace sanrun::schema
