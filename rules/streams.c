// What the rules about streams report alike.
#include "rules/rules.h"

HazardList hazards_of(const Check *check, HazardKind kind) {
  HazardList found = {0};
  if (!check->subject->hazards)
    return found;
  EACH (hazard, check->subject->hazards->all)
    if (hazard->kind == kind && !hazard->is_explained)
      PUSH(check->arena, found, hazard);
  return found;
}

const char *verb_of(HazardSide side) {
  return side.frees ? "frees" : side.writes ? "writes" : "reads";
}

void add_hazard_places(Check *check, Finding *finding, const Hazard *hazard) {
  static const char *const faults[] = {
      [WAIT_UNRECORDED] = "this waits for an event that has not been recorded yet",
      [WAIT_TOO_OLD] = "this waits for an event that was last recorded before that",
      [WAIT_ELSEWHERE] = "this waits for another stream, which has not waited for that"};
  const HazardSide *earlier = &hazard->earlier;
  add_site(check, finding, SITE_ACCESS, hazard->later.place, NULL);
  if (earlier->place.span) {
    add_site(check, finding, SITE_RIVAL, earlier->place, NULL);
    add_note(check, finding, span_for(earlier->place), "this %s on %s %s it%s", earlier->what,
             earlier->stream, verb_of(*earlier),
             hazard->earlier_seems_blocking ? ", and may not have run when the call returns" : "");
  }
  if (hazard->wait_fault && hazard->kind != HAZARD_STRAY)
    add_note(check, finding, span_for(hazard->wait), "%s", faults[hazard->wait_fault]);
  add_call_notes(check, finding);
}
