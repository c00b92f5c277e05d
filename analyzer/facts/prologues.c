// Follows a kernel that starts early up to its wait for the kernel ahead.
#include "analyzer/facts/paths.h"

// A barrier carries one thread's wait to the others, and a flag may hand the data over.
static bool may_have_waited(const Subject *subject, const Prologue *prologue,
                            const Value *instruction) {
  bool found = hides_sync(instruction) || instruction->async == PTX_AWAIT_GRID;
  bool passes_on = (instruction->op == OP_BARRIER && instruction->scope >= SCOPE_WARP) ||
                   instruction->async == PTX_TEST;
  EACH (wait, prologue->waits)
    found |= passes_on &&
             (instruction->async ||
              reaches_forward(subject->graph, (*wait)->block, instruction->block)) &&
             (*wait)->block != instruction->block &&
             (instruction->scope != SCOPE_WARP || (*wait)->block->controllers.count);
  EACH (wait, subject->waits)
    found |= loop_holds(wait->loop, instruction->block) && wait->polls.count;
  return found;
}

static bool visit_until_wait(Walk *walk, Value *instruction, const Fact *facts) {
  (void)facts;
  Prologue *prologue = walk->data;
  if (may_have_waited(walk->subject, prologue, instruction)) {
    prologue->may_use_memory |= instruction->async != PTX_AWAIT_GRID;
    return false;
  }
  prologue->may_use_memory |= instruction->op == OP_OPAQUE;
  if (!is_access(instruction))
    return true;
  Space space = space_of(walk->subject, instruction->operands[0]);
  prologue->may_use_memory |= space != SPACE_SHARED;
  if (space == SPACE_GLOBAL)
    PUSH(walk->subject->graph->arena, prologue->accesses, instruction);
  return true;
}

// An argument that guards the wait is taken to be the flag that the launch was given.
Prologue find_prologue(const Subject *subject) {
  Prologue prologue = {0};
  const Fact *facts = NULL;
  EACH_INSTR (each, subject->graph) {
    if ((*each)->async != PTX_AWAIT_GRID)
      continue;
    PUSH(subject->graph->arena, prologue.waits, *each);
    bool holds = false;
    const Block *guard = guard_of((*each)->block, &holds);
    if (guard && guard->condition->varies == VARIES_BY_LAUNCH)
      assume(subject, &facts, guard->condition, holds);
  }
  walk_from_entry(&(Walk){.subject = subject, .visit = visit_until_wait, .data = &prologue}, facts);
  return prologue;
}
