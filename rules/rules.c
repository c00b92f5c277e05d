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

static bool has_protocol(const Subject *subject) {
  EACH_INSTR (each, subject->graph) {
    const Value *instruction = *each;
    if ((instruction->op == OP_BARRIER && instruction->scope == SCOPE_DEVICE) ||
        (instruction->op == OP_ATOMIC && instruction->last_use) ||
        (instruction->op == OP_STORE && instruction->order != ORDER_WEAK &&
         space_of(subject, instruction->operands[0]) != SPACE_SHARED) ||
        (instruction->op == OP_ATOMIC && instruction->update == UPDATE_EXCHANGE))
      return true;
  }
  return subject->waits.count || subject->locks.count;
}

FileSummary lint_source(Arena *arena, const LintRequest *request, Inputs *inputs) {
  return analyse_source(arena, request, inputs, (RuleSet){has_protocol, review});
}
