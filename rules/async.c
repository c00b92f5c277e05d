// What the rules about asynchronous work report alike.
#include "rules/rules.h"

#include <string.h>

static Place place_of_part(const Value *instruction) {
  Place place = user_place(instruction->place);
  bool is_wrapped = (instruction->async || instruction->op == OP_BARRIER) &&
                    place.frame == instruction->place.frame && place.frame->caller;
  return is_wrapped ? (Place){place.frame->called_at, place.frame->caller} : place;
}

Span span_of_part(const Value *instruction) {
  return span_for(place_of_part(instruction));
}

static Deed deed_of(const Value *instruction) {
  return (Deed){instruction->async, instruction->op == OP_LOAD};
}

void add_part(Check *check, Finding *finding, const Value *instruction) {
  if (!instruction)
    return;
  add_note(check, finding, span_of_part(instruction), "%s",
           instruction->op == OP_BARRIER ? "other warps come to it here"
                                         : describe_part(deed_of(instruction)));
  add_site(check, finding, finding->sites.count ? SITE_RIVAL : SITE_ACCESS,
           place_of_part(instruction), NULL);
  claim(check, instruction);
}

static Finding *open_finding(Check *check, RaceCause cause, const char *name, const Value *own,
                             Deed other, const uint32_t counts[2]) {
  Finding *finding = report(check, SEVERITY_WARNING, span_of_part(own), "%s",
                            describe_cause(check->arena, cause, name, deed_of(own), other, counts));
  finding->fix = cause_words[cause].advice;
  add_part(check, finding, own);
  return finding;
}

Finding *report_cause(Check *check, RaceCause cause, const char *name, const Value *own,
                      Deed other) {
  return open_finding(check, cause, name, own, other, (uint32_t[2]){0});
}

// The faults of one rule in a pipeline are one finding.
void report_own_conflicts(Check *check) {
  enum { MOST_NOTES = 8 };
  Finding *finding = NULL;
  EACH (conflict, trial_of(check->subject)->conflicts) {
    if (!has_own_rule(conflict) || strcmp(cause_words[conflict->cause].rule, check->rule) != 0)
      continue;
    bool blames_first = conflict->accesses[1]->async == PTX_INIT;
    const Value *own = conflict->accesses[!blames_first], *other = conflict->accesses[blames_first];
    if (!finding) {
      finding = open_finding(check, conflict->cause, quoted_name(check, own), own, deed_of(other),
                             conflict->counts);
      LAST(check->drafts).premise = own;
      add_part(check, finding, other);
      add_part(check, finding, conflict->commit);
      add_part(check, finding, conflict->wait);
      add_call_notes(check, finding);
      add_scenario_note(check, finding, conflict->is_certain ? NULL : conflict->scenario);
    } else if (finding->notes.count < MOST_NOTES) {
      add_note(check, finding, span_of_part(own), "the same fault shows here");
    }
    claim(check, own);
    claim(check, other);
  }
}
