#include "analyzer/facts/facts.h"

void find_facts(Subject *subject) {
  EACH_INSTR (instruction, subject->graph)
    if (is_write(*instruction))
      PUSH(subject->graph->arena, subject->writes, *instruction);
  subject->derivations = NEW(subject->graph->arena, Map);
  describe_values(subject);
  find_waits(subject);
  if (subject->side == SIDE_DEVICE)
    find_locks(subject);
}
