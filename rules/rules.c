// The entry of the analysis module: the analyzer, with these rules.
#include "rules/rules.h"

#include "analyzer/source.h"

static const struct {
  const char *id;
  void (*check)(Check *check);
} rules[] = {
#define RULE(id, check, symptom, summary) {id, check},
#include "common/report/rules.def"
#undef RULE
};

static Review review(Arena *arena, Subject *subject) {
  Check checks[COUNT_OF(rules)];
  for (size_t i = 0; i < COUNT_OF(rules); i++) {
    checks[i] = (Check){.subject = subject, .arena = arena, .rule = rules[i].id};
    rules[i].check(&checks[i]);
  }
  return settle(checks, COUNT_OF(checks));
}

FileSummary lint_source(Arena *arena, const LintRequest *request, Inputs *inputs) {
  return analyse_source(arena, request, inputs, review);
}
