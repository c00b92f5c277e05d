// The rules, and how they report. A rule is a query over the facts of one Subject. None sees what
// another has found: precedence.c decides between them.
#ifndef CUDALINT_RULES_RULES_H
#define CUDALINT_RULES_RULES_H

#include "analyzer/facts/handoffs.h"
#include "analyzer/host/hazards.h"
#include "analyzer/proposals.h"
#include "analyzer/trial/trial.h"

typedef struct {
  Proposal proposal;
  Values claims;        // Accesses that no rule of lower rank need speak of.
  const Value *premise; // The draft is dropped if a rule of higher rank claims this access.
} Draft;

typedef struct {
  Severity severity;
  const char *cause, *fix; // The message's end, and the advice; NULL for the missing barrier.
  unsigned chief;          // Which of the two accesses to point at.
} RaceWording;

typedef struct {
  const Conflict *conflict;
  RaceWording wording;
} WordedConflict;

typedef struct {
  Subject *subject;
  Arena *arena; // For the findings, which outlive the subject.
  const char *rule;
  VEC(Draft) drafts;
  VEC(WordedConflict) conflicts; // The conflicts that it would speak of.
} Check;

// precedence.c. Takes one Check for each rule, in any order.
Review settle(Check *checks, size_t count);

#define RULE(id, check_rule, symptom, summary) void check_rule(Check *check);
#include "common/report/rules.def"
#undef RULE

// reporting.c. A finding stays where it is until the next is made. Its first site says which bug it
// is: findings of one rule that share that site are merged.
#define FORMATTED(position) __attribute__((format(printf, position, (position) + 1)))
Finding *report(Check *check, Severity severity, Span at, const char *format, ...) FORMATTED(4);
// Does nothing if the finding or one of its notes already points at that line.
void add_note(Check *check, Finding *finding, Span at, const char *format, ...) FORMATTED(4);
void add_site(Check *check, Finding *finding, SiteRole role, Place place, const char *name);
// A site that says which memory it touches.
void add_access_site(Check *check, Finding *finding, SiteRole role, const Value *access);
// These two add to the latest finding.
void claim(Check *check, const Value *access);
void propose_edit(Check *check, EditIntent intent);
// A note for each call that leads to a site.
void add_call_notes(Check *check, Finding *finding);
Span span_for(Place place);
const char *quoted_name(const Check *check, const Value *access);
// "thread 5", or with `names_block` "thread 5 of block 1".
const char *describe_thread(const Check *check, Witness witness, bool names_block);
// "read", "written" or "updated atomically".
const char *participle_of(const Value *access);

// async.c
// Reports the trial's conflicts whose cause belongs to the check's rule.
void report_own_conflicts(Check *check);
// Opens a warning at the instruction, with the cause's words.
Finding *report_cause(Check *check, RaceCause cause, const char *name, const Value *own,
                      Deed other);
// A note and a site. For inline asm in a wrapper, both are at the wrapper's call.
void add_part(Check *check, Finding *finding, const Value *instruction);
Span span_of_part(const Value *instruction);

// streams.c
// The subject's hazards of one kind that no stray explains.
typedef VEC(const Hazard *) HazardList;
HazardList hazards_of(const Check *check, HazardKind kind);
// "reads", "writes" or "frees".
const char *verb_of(HazardSide side);
// The sites of both sides, and notes at the earlier one and at a wait that does not cover it.
void add_hazard_places(Check *check, Finding *finding, const Hazard *hazard);

// races.c
// Offers to speak of the conflicts that `matches` accepts.
void report_conflicts(Check *check, bool (*matches)(const Check *, const Conflict *),
                      RaceWording (*describe)(const Check *, const Conflict *));
// Makes drafts of those whose accesses are not claimed, one for each object.
void draft_conflicts(Check *check, const bool *is_claimed);
bool is_in_shared_memory(const Check *check, const Conflict *conflict);
// Threads update one cell in one stretch of code, so no barrier would help.
bool is_collision(const Conflict *conflict);
bool is_atomic_access(const Value *access);
// The sites, notes and claims of a faulty hand-off.
void add_handoff_places(Check *check, Finding *finding, const Handoff *handoff);
const char *fence_for(Scope scope);
// A note that names the launch, if the trial made some of it up.
void add_scenario_note(Check *check, Finding *finding, const char *scenario);
// The same for a barrier or collective that some thread misses.
void add_absence_places(Check *check, Finding *finding, const Absence *absence);

#endif
