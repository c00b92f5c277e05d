#include "rules/rules.h"

const Rule rules[] = {
#define RULE(id, check, summary) {id, check},
#include "rules/rules.def"
#undef RULE
    {0},
};

bool has_protocol(const Subject *subject) {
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
