// The rules, and how they report. A rule is a query over the facts of one Subject.
#ifndef CUDALINT_RULES_H
#define CUDALINT_RULES_H

#include "analyzer/facts/facts.h"
#include "analyzer/frontend/edits.h"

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

// Whether any rule could have something to say, under some launch.
bool deserves_checks(const Subject *subject);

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
void add_call_notes(Check *check, Finding *finding);
Span span_for(Place place);
const char *quoted_name(const Check *check, const Value *access);

#endif
