// A mask that disagrees with the lanes that come, or that leaves their choice to the scheduler.
#include "rules/rules.h"

static void report_absence(Check *check, const Absence *absence) {
  Span at = span_for(absence->sync->place);
  unsigned present = absence->present.thread % WARP_SIZE,
           absent = absence->absent.thread % WARP_SIZE;
  Severity severity = absence->is_certain ? SEVERITY_ERROR : SEVERITY_WARNING;
  const char *when = absence->rests_on_sizes ? "for some sizes, " : "";
  // A loop's bound is often round by contract, while a test of its own says that it is not.
  bool may_be_round =
      absence->rests_on_sizes &&
      (!absence->branch || ends_its_loop(absence->branch) || absence->kind == ABSENT_AFTER_RETURN);
  Finding *finding;
  if (absence->kind == ABSENT_CALLER)
    finding = report(check, severity, at,
                     "lane %u calls this with a mask that leaves it out; the result is undefined",
                     present);
  else if (absence->kind == ABSENT_SOURCE)
    finding = report(
        check, severity, at,
        "%slane %u reads from lane %u, which takes no part in this shuffle; the value is undefined",
        when, present, absent);
  else
    finding =
        report(check, may_be_round ? SEVERITY_NOTE : SEVERITY_WARNING, at,
               "%sthis mask names lane %u, which takes another path than lane %u and goes on; "
               "the warp may hang, or get undefined values",
               when, absent, present);
  finding->fix =
      "name exactly the lanes that come, with a __ballot_sync before the branch, or let all come";
  add_absence_places(check, finding, absence);
}

// Code that batches an atomic, or that looks at who is present, is right for any grouping.
static bool suits_any_grouping(const Subject *subject, const Value *mask, const bool *is_derived) {
  EACH (write, subject->writes) {
    Blocks branches =
        (*write)->op == OP_ATOMIC ? deciding_branches(subject, (*write)->block) : (Blocks){0};
    EACH (branch, branches)
      if (is_derived[(*branch)->condition->id] && (*branch)->condition->varies & VARIES_BY_THREAD)
        return true;
  }
  EACH (each, subject->graph->values) {
    const Value *value = *each;
    if (value->op == OP_COLLECTIVE && value->number == COLLECTIVE_MATCH &&
        value->operands[0] == mask)
      return true;
    EACH_OPERAND (operand, value)
      if (is_arithmetic(value) && value->op != OP_CAST && without_casts(*operand) == mask)
        return true;
  }
  return false;
}

static void check_active_mask(Check *check, const Value *mask) {
  const Value *user = NULL;
  EACH_INSTR (each, check->subject->graph)
    if (!user && (*each)->op == OP_COLLECTIVE && without_casts((*each)->operands[0]) == mask)
      user = *each;
  if (!user || suits_any_grouping(check->subject, mask, derived_from(check->subject, mask)))
    return;
  // A vote mostly picks a faster path, which is right for any lanes.
  Finding *finding = report(
      check, is_vote(user) && user->last_use ? SEVERITY_NOTE : SEVERITY_WARNING,
      span_for(user->place),
      "this takes its lanes from __activemask(), which names those that happen to run together, "
      "not "
      "all that took this path; from sm_70 on, some may be left out");
  finding->fix = "work out the mask with __ballot_sync before the lanes can part, and pass that";
  add_site(check, finding, SITE_SYNC, user->place, NULL);
  add_note(check, finding, span_for(mask->place), "the mask is taken here");
  add_call_notes(check, finding);
}

static bool is_told(const Trial *trial, const Absence *absence) {
  for (const Absence *earlier = trial->absences.items; earlier < absence; earlier++)
    if (earlier->sync == absence->sync || (absence->branch && earlier->branch == absence->branch &&
                                           earlier->sync->scope < SCOPE_BLOCK))
      return true;
  return false;
}

void check_warp_mask(Check *check) {
  const Trial *trial = trial_of(check->subject);
  EACH (absence, trial->absences)
    if (absence->sync->scope < SCOPE_BLOCK && !is_told(trial, absence))
      report_absence(check, absence);
  EACH_INSTR (each, check->subject->graph)
    if ((*each)->op == OP_COLLECTIVE && (*each)->number == COLLECTIVE_ACTIVE_MASK &&
        !(*each)->name && !is_in_library_code((*each)->place) &&
        !check->subject->is_always_lockstep)
      check_active_mask(check, *each);
}
