#include "rules/rules.h"

const Rule rules[] = {
#define RULE(id, check, summary) {id, check},
#include "rules/rules.def"
#undef RULE
    {0},
};

bool deserves_checks(const Subject *subject) {
  EACH_INSTR (instruction, subject->graph)
    if ((*instruction)->op == OP_BARRIER && (*instruction)->scope == SCOPE_DEVICE)
      return true;
  return subject->waits.count || subject->locks.count;
}
