// Follows a kernel that starts early up to its wait for the kernel ahead.
#include "analyzer/facts/paths.h"
#include "rules/rules.h"

enum { FIRST_ARCHITECTURE = 90 };

typedef struct {
  Values waits;
  Values accesses; // Of global memory, before any wait.
} Prologue;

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
  if (may_have_waited(walk->subject, prologue, instruction))
    return false;
  if (is_access(instruction) && space_of(walk->subject, instruction->operands[0]) == SPACE_GLOBAL)
    PUSH(walk->subject->graph->arena, prologue->accesses, instruction);
  return true;
}

// An argument that guards the wait is taken to be the flag that the launch was given.
static Prologue find_prologue(const Subject *subject) {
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

static void add_launch(Check *check, Finding *finding, const Launch *launch) {
  add_call_notes(check, finding);
  add_note(check, finding, launch->at, "this launch lets it start early");
  if (launch->predecessor.link_name)
    add_note(check, finding, launch->predecessor.at, "the kernel ahead is launched here");
}

static void check_launch(Check *check, const Launch *launch, const Prologue *prologue) {
  const Subject *subject = check->subject;
  bool knows_predecessor = traffic_ahead(subject, launch);
  Finding *finding = NULL;
  EACH (each, prologue->accesses) {
    unsigned rival = knows_predecessor ? rival_ahead(subject, launch, *each) : 0;
    if (rival && finding)
      add_note(check, finding, span_of_part(*each), "the same fault shows here");
    else if (rival)
      finding = report_cause(check, CAUSE_EARLY_START, quoted_name(check, *each), *each,
                             (Deed){.reads = rival == AHEAD_READS});
  }
  if (!knows_predecessor && !prologue->waits.count && prologue->accesses.count) {
    const Value *first = prologue->accesses.items[0];
    finding = report(check, SEVERITY_WARNING, span_of_part(first),
                     "%s is %s here, but '%s' starts early and never waits for the kernel ahead",
                     quoted_name(check, first), participle_of(first), subject->root->name);
    finding->fix = cause_words[CAUSE_EARLY_START].advice;
    add_part(check, finding, first);
  }
  if (finding)
    add_launch(check, finding, launch);
}

void check_dependent_launch(Check *check) {
  const Subject *subject = check->subject;
  EACH (launch, subject->launches) {
    if (!launch->asks_to_start_early || subject->architecture < FIRST_ARCHITECTURE)
      continue;
    Prologue prologue = find_prologue(subject);
    // One flag may pick both the attribute and the instantiation that waits.
    bool is_other_variant = !prologue.waits.count && !launch->always_starts_early &&
                            subject->root->definition->awaits_grid;
    if (!is_other_variant && (prologue.waits.count || !subject->root->is_template))
      check_launch(check, launch, &prologue);
  }
}
