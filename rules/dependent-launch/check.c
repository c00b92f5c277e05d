// A kernel that starts early, and uses memory before its wait for the kernel ahead.
#include "rules/rules.h"

enum { FIRST_ARCHITECTURE = 90 };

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
