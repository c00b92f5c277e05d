// What the analyzer asks of the rules, which it does not know.
#ifndef CUDALINT_ANALYZER_PROPOSALS_H
#define CUDALINT_ANALYZER_PROPOSALS_H

#include "analyzer/facts/facts.h"
#include "analyzer/ir/intents.h"

typedef struct {
  Finding finding;
  EditIntents intents; // That make the whole fix.
} Proposal;

typedef struct {
  VEC(Proposal) proposals;
  Values explained; // The accesses that they speak of.
} Review;

// Runs all rules. `arena` is for the findings, which outlive the subject.
typedef Review Reviewer(Arena *arena, Subject *subject);

#endif
