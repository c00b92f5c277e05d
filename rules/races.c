// What the rules about races, hand-offs and barriers report alike.
#include "rules/rules.h"

#include <string.h>

bool is_in_shared_memory(const Check *check, const Conflict *conflict) {
  return space_of(check->subject, conflict->accesses[0]->operands[0]) == SPACE_SHARED;
}

bool is_atomic_access(const Value *access) {
  return access->order != ORDER_WEAK && !(access->access & ACCESS_VOLATILE);
}

bool is_collision(const Conflict *conflict) {
  Value *const *accesses = conflict->accesses;
  return same_value(accesses[0]->operands[0], accesses[1]->operands[0]) &&
         accesses[0]->block == accesses[1]->block &&
         (conflict->is_in_one_pass || conflict->distance == SCOPE_DEVICE ||
          conflict->is_scattered[0] || !accesses[0]->block->loop);
}

void add_scenario_note(Check *check, Finding *finding, const char *scenario) {
  Span at = check->subject->root->at;
  at.end_line = at.line;
  at.end_column = at.column;
  if (scenario)
    add_note(check, finding, at, "it shows in %s", scenario);
}

static void add_access(Check *check, Finding *finding, SiteRole role, const Value *access) {
  add_access_site(check, finding, role, access);
  add_note(check, finding, span_for(access->place), "%s is %s here", quoted_name(check, access),
           participle_of(access));
}

static Finding *open_finding(Check *check, const Conflict *conflict, RaceWording wording) {
  const Value *chief = conflict->accesses[wording.chief],
              *other = conflict->accesses[!wording.chief];
  bool names_blocks = conflict->distance == SCOPE_DEVICE;
  Finding *finding = report(
      check, conflict->needs_repeats ? SEVERITY_NOTE : wording.severity, span_for(chief->place),
      "%s%s is %s by %s and %s by %s, %s", conflict->needs_repeats ? "if an index repeats, " : "",
      quoted_name(check, chief), participle_of(chief),
      describe_thread(check, conflict->threads[wording.chief], names_blocks), participle_of(other),
      describe_thread(check, conflict->threads[!wording.chief], names_blocks), wording.cause);
  finding->fix = wording.fix;
  // The first site says which bug it is, and a helper may differ between instantiations.
  bool is_other_outer = !other->place.frame->caller && chief->place.frame->caller;
  add_access(check, finding, SITE_ACCESS, is_other_outer ? other : chief);
  add_access(check, finding, SITE_RIVAL, is_other_outer ? chief : other);
  return finding;
}

// A library's own protocols are its makers' business.
static bool is_librarys_own(const Conflict *conflict) {
  Value *const *accesses = conflict->accesses;
  return is_in_library_code(accesses[0]->place) && is_in_library_code(accesses[1]->place) &&
         accesses[0]->place.frame->called_at && conflict->distance != SCOPE_BLOCK;
}

void report_conflicts(Check *check, bool (*matches)(const Check *, const Conflict *),
                      RaceWording (*describe)(const Check *, const Conflict *)) {
  EACH (conflict, trial_of(check->subject)->conflicts)
    if (!has_own_rule(conflict) && !is_librarys_own(conflict) && matches(check, conflict))
      PUSH(check->subject->graph->arena, check->conflicts,
           (WordedConflict){conflict, describe(check, conflict)});
}

static bool is_open(const Conflict *conflict, const bool *is_claimed) {
  return conflict && !is_claimed[conflict->accesses[0]->id] &&
         !is_claimed[conflict->accesses[1]->id];
}

typedef VEC(const Conflict *) Conflicts;

static bool share_a_barrier(const Conflict *a, const Conflict *b) {
  return a->barrier && a->barrier == b->barrier;
}

static bool are_one_fault(const Conflict *a, const Conflict *b) {
  return a->needs_repeats == b->needs_repeats &&
         (share_a_barrier(a, b) || may_alias(address_root(a->accesses[0]->operands[0]),
                                             address_root(b->accesses[0]->operands[0])));
}

// Takes out of the check all that share an object or a missing barrier with the first.
static Conflicts take_group(Check *check, WordedConflict *first, const bool *is_claimed) {
  Conflicts group = {0};
  PUSH(check->subject->graph->arena, group, first->conflict);
  first->conflict = NULL;
  for (size_t i = 0; i < group.count; i++) {
    spend(check->subject->graph, check->conflicts.count);
    EACH (other, check->conflicts) {
      if (!is_open(other->conflict, is_claimed) || !are_one_fault(group.items[i], other->conflict))
        continue;
      PUSH(check->subject->graph->arena, group, other->conflict);
      other->conflict = NULL;
    }
  }
  return group;
}

static const char *barrier_name(const MissingBarrier *barrier) {
  return barrier->scope == SCOPE_WARP ? "__syncwarp()" : "__syncthreads()";
}

static bool is_in_one_statement(const Conflict *conflict) {
  const Value *load = conflict->accesses[0], *store = conflict->accesses[1];
  return conflict->is_in_one_pass && load->op == OP_LOAD && store->op == OP_STORE &&
         mentions(store->operands[1], load) &&
         span_for(load->place).line == span_for(store->place).line;
}

static const char *advise(Check *check, const Conflict *conflict) {
  const MissingBarrier *barrier = conflict->barrier;
  if (!barrier)
    return conflict->accesses[0] == conflict->accesses[1]
               ? "let one thread do it, or use an atomic"
               : "let the two paths meet at a barrier between the accesses";
  if (is_in_one_statement(conflict))
    return arena_printf(check->arena,
                        "read into a variable, and put %s before the write and after it",
                        barrier_name(barrier));
  Span at = *barrier->place.span;
  bool is_elsewhere = strcmp(at.file, span_for(conflict->accesses[1]->place).file) != 0;
  return arena_printf(check->arena, "put %s before line %u%s%s%s", barrier_name(barrier), at.line,
                      is_elsewhere ? " of " : "", is_elsewhere ? at.file : "",
                      barrier->is_run_by_all ? "" : ", where all threads must pass");
}

// The edits are all or nothing.
static void propose_barriers(Check *check, Finding *finding, Conflicts group) {
  bool is_safe = true;
  EACH (each, group)
    is_safe &= (*each)->barrier && (*each)->barrier->is_run_by_all && !is_in_one_statement(*each) &&
               !is_collision(*each);
  EACH (each, group) {
    const MissingBarrier *barrier = (*each)->barrier;
    bool is_new = barrier;
    for (const Conflict **earlier = group.items; is_new && earlier < each; earlier++)
      is_new = !share_a_barrier(*earlier, *each);
    if (is_new)
      add_note(check, finding, *barrier->place.span, "%s belongs before this",
               barrier_name(barrier));
    if (is_new && is_safe)
      propose_edit(check,
                   (EditIntent){barrier->precedes_loop ? INSERT_BEFORE_LOOP : INSERT_BEFORE,
                                barrier->place,
                                .text = arena_printf(check->arena, "%s;", barrier_name(barrier))});
  }
}

// A conflict within a warp yields to a wider one that the same barrier would cure.
static bool speaks_for_group(const Conflict *conflict) {
  return !conflict->barrier || conflict->barrier->scope == conflict->distance;
}

static void draft_group(Check *check, WordedConflict *first, const bool *is_claimed) {
  enum { MOST_PLACES = 12 };
  const Conflict *chief = first->conflict;
  Finding *finding = open_finding(check, chief, first->wording);
  Conflicts group = take_group(check, first, is_claimed);
  EACH (each, group) {
    for (unsigned side = 0; side < 2; side++) {
      claim(check, (*each)->accesses[side]);
      if (*each != chief && finding->sites.count < MOST_PLACES)
        add_access(check, finding, SITE_RIVAL, (*each)->accesses[side]);
    }
  }
  if (!finding->fix) {
    finding->fix = advise(check, chief);
    propose_barriers(check, finding, group);
  }
  add_call_notes(check, finding);
  add_scenario_note(check, finding, chief->is_certain ? NULL : chief->scenario);
}

void draft_conflicts(Check *check, const bool *is_claimed) {
  for (unsigned round = 0; round < 2; round++)
    EACH (first, check->conflicts)
      if (is_open(first->conflict, is_claimed) && (round || speaks_for_group(first->conflict)))
        draft_group(check, first, is_claimed);
}

const char *fence_for(Scope scope) {
  return scope == SCOPE_SYSTEM  ? "__threadfence_system()"
         : scope == SCOPE_BLOCK ? "__threadfence_block()"
                                : "__threadfence()";
}

void add_handoff_places(Check *check, Finding *finding, const Handoff *handoff) {
  add_site(check, finding, SITE_RELEASE, handoff->signal->place,
           name_of(check->arena, handoff->signal->operands[0]));
  add_note(check, finding, span_for(handoff->signal->place), "%s is set here",
           quoted_name(check, handoff->signal));
  add_access(check, finding, SITE_ACCESS, handoff->data);
  add_note(check, finding,
           handoff->observer ? span_for(handoff->observer->place) : *handoff->waiter,
           "the signal is awaited here");
  if (handoff->reader && is_access(handoff->reader))
    add_access(check, finding, SITE_RIVAL, handoff->reader);
  const Waiters *waiters = &check->subject->waiters;
  for (unsigned i = 0;
       handoff->waiter == waiters->on_device && !handoff->observer && i < waiters->read_count; i++)
    PUSH(check->arena, finding->sites, (Site){.role = SITE_RIVAL, .at = *waiters->reads[i]});
  add_call_notes(check, finding);
  LAST(check->drafts).premise = handoff->data;
  if (finding->severity == SEVERITY_NOTE)
    return;
  claim(check, handoff->data);
  claim(check, handoff->signal);
}

void add_absence_places(Check *check, Finding *finding, const Absence *absence) {
  add_site(check, finding, SITE_SYNC, absence->sync->place, NULL);
  if (absence->branch && absence->branch->end_place.span)
    add_note(check, finding, span_for(absence->branch->end_place), "the two threads part here");
  add_call_notes(check, finding);
  add_scenario_note(check, finding, absence->is_certain ? NULL : absence->scenario);
}
