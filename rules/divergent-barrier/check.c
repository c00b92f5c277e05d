// A barrier of a block or a grid that some of its threads do not reach as often as the others.
#include "rules/rules.h"

static bool is_told(const Trial *trial, const Absence *absence) {
  for (const Absence *earlier = trial->absences.items; earlier < absence; earlier++)
    if (earlier->sync->scope >= SCOPE_BLOCK && earlier->branch == absence->branch)
      return true;
  return false;
}

static Finding *report_absence(Check *check, const Absence *absence) {
  Span at = span_for(absence->sync->place);
  const char *present = describe_thread(check, absence->present, absence->present.block);
  const char *absent = describe_thread(check, absence->absent, false);
  const char *when = absence->rests_on_sizes ? "for some sizes, " : "";
  if (absence->kind == ABSENT_BLOCK)
    return report(check, SEVERITY_ERROR, at,
                  "block %u can sync the grid more often than block %u; it then waits for ever",
                  absence->present.block, absence->absent.block);
  if (absence->kind == ABSENT_AFTER_RETURN)
    return report(check, absence->sync->scope == SCOPE_DEVICE ? SEVERITY_WARNING : SEVERITY_NOTE,
                  at, "%s%s returns before this barrier, which %s reaches; %s", when, absent,
                  present,
                  absence->sync->scope == SCOPE_DEVICE
                      ? "a sync of the grid needs every thread"
                      : "GPUs count it as arrived, but the language does not promise that");
  bool meets_other = absence->kind == ABSENT_AT_OTHER_BARRIER;
  return report(check, meets_other && absence->is_certain ? SEVERITY_ERROR : SEVERITY_WARNING, at,
                "%s%s reaches this barrier while %s %s; the block may hang, or pass it too early",
                when, present, absent, meets_other ? "goes to another" : "goes round it");
}

void check_divergent_barrier(Check *check) {
  const Trial *trial = trial_of(check->subject);
  EACH (absence, trial->absences) {
    if (absence->sync->op != OP_BARRIER || absence->sync->scope < SCOPE_BLOCK ||
        is_told(trial, absence))
      continue;
    Finding *finding = report_absence(check, absence);
    finding->fix =
        "let all threads reach the barrier equally often, and guard only the work round it";
    add_absence_places(check, finding, absence);
    // The blocks that do come spin inside the sync.
    if (absence->kind == ABSENT_BLOCK)
      add_site(check, finding, SITE_LOOP, absence->sync->place, NULL);
    EACH (other, trial->absences)
      if (other > absence && other->branch == absence->branch &&
          other->sync->scope >= SCOPE_BLOCK) {
        add_site(check, finding, SITE_SYNC, other->sync->place, NULL);
        add_note(check, finding, span_for(other->sync->place), "the same holds for this barrier");
      }
  }
}
