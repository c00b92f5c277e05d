// The rules, and how they report. A rule is a query over the facts of one Subject.
#ifndef CUDALINT_RULES_H
#define CUDALINT_RULES_H

#include "analyzer/facts/facts.h"
#include "analyzer/facts/handoffs.h"
#include "analyzer/frontend/edits.h"
#include "analyzer/trial/trial.h"

typedef VEC(Finding) Findings;

typedef struct {
  Subject *subject;
  Arena *arena; // For the findings, which outlive the subject.
  const char *rule;
  Findings findings;
} Check;

typedef struct {
  const char *id;
  void (*check)(Check *check);
} Rule;

// Ends with a NULL id.
extern const Rule rules[];

// Whether a rule that needs no trial could have something to say, under some launch.
bool has_protocol(const Subject *subject);

#define RULE(id, check_rule, summary) void check_rule(Check *check);
#include "rules/rules.def"
#undef RULE

// reporting.c. A finding stays where it is until the next is made. Its first site says which bug it
// is: findings of one rule that share that site are merged.
#define FORMATTED(position) __attribute__((format(printf, position, (position) + 1)))
Finding *report(Check *check, Severity severity, Span at, const char *format, ...) FORMATTED(4);
// Does nothing if the finding or one of its notes already points at that line.
void add_note(Check *check, Finding *finding, Span at, const char *format, ...) FORMATTED(4);
void add_site(Check *check, Finding *finding, SiteRole role, Place place, const char *name);
// A note for each call that leads to a site.
// A site that says which memory it touches.
void add_access_site(Check *check, Finding *finding, SiteRole role, const Value *access);
void add_call_notes(Check *check, Finding *finding);
Span span_for(Place place);
const char *quoted_name(const Check *check, const Value *access);
// "thread 5", or with `names_block` "thread 5 of block 1".
const char *describe_thread(const Check *check, Witness witness, bool names_block);
// "read", "written" or "updated atomically".
const char *participle_of(const Value *access);

// races.c
// The conflicts that `matches` accepts and no earlier rule has spoken of, as one finding for each
// object. `describe` gives the message's end and the fix.
typedef struct {
  Severity severity;
  const char *cause, *fix;
  unsigned chief; // Which of the two accesses to point at.
} RaceWording;
void report_conflicts(Check *check, bool (*matches)(const Check *, const Conflict *),
                      RaceWording (*describe)(const Check *, const Conflict *));
bool is_in_shared_memory(const Check *check, const Conflict *conflict);
bool is_atomic_access(const Value *access);
// The sites, notes and claims of a faulty hand-off.
void add_handoff_places(Check *check, Finding *finding, const Handoff *handoff);
const char *fence_for(Scope scope);
// The same for a barrier or collective that some thread misses.
void add_absence_places(Check *check, Finding *finding, const Absence *absence);

#endif
