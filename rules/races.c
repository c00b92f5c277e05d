// What the rules about races, hand-offs and barriers report alike.
#include "rules/rules.h"

bool is_in_shared_memory(const Check *check, const Conflict *conflict) {
  return space_of(check->subject, conflict->accesses[0]->operands[0]) == SPACE_SHARED;
}

bool is_atomic_access(const Value *access) {
  return access->order != ORDER_WEAK && !(access->access & ACCESS_VOLATILE);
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
      check, wording.severity, span_for(chief->place), "%s is %s by %s and %s by %s, %s",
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
    if (!is_librarys_own(conflict) && matches(check, conflict))
      PUSH(check->subject->graph->arena, check->conflicts,
           (WordedConflict){conflict, describe(check, conflict)});
}

static bool is_open(const Conflict *conflict, const bool *is_claimed) {
  return conflict && !is_claimed[conflict->accesses[0]->id] &&
         !is_claimed[conflict->accesses[1]->id];
}

void draft_conflicts(Check *check, const bool *is_claimed) {
  enum { MOST_PLACES = 12 };
  const WordedConflict *end = check->conflicts.items + check->conflicts.count;
  EACH (first, check->conflicts) {
    if (!is_open(first->conflict, is_claimed))
      continue;
    Finding *finding = open_finding(check, first->conflict, first->wording);
    Value *object = address_root(first->conflict->accesses[0]->operands[0]);
    for (WordedConflict *each = first; each < end; each++) {
      const Conflict *other = each->conflict;
      if (!is_open(other, is_claimed) ||
          !may_alias(address_root(other->accesses[0]->operands[0]), object))
        continue;
      each->conflict = NULL;
      for (unsigned side = 0; side < 2; side++) {
        claim(check, other->accesses[side]);
        if (each > first && finding->sites.count < MOST_PLACES)
          add_access(check, finding, SITE_RIVAL, other->accesses[side]);
      }
    }
    add_call_notes(check, finding);
  }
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
}
