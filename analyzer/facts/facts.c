#include "analyzer/facts/facts.h"

#include "common/report/coverage.h"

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

void record_gap(const Subject *subject, GapKind kind, Place place, const char *message) {
  const Span *at = place.span ? user_place(place).span : &subject->root->at;
  add_gap(subject->graph->arena, subject->coverage, (Gap){kind, *at, message});
}
