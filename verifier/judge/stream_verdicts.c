#include "verifier/judge/stream_verdicts.h"

#include "verifier/judge/call_stacks.h"
#include "verifier/judge/evidence.h"
#include "verifier/watch/symptoms.h"

#include <string.h>

static const char *const deed_names[] = {
    [DEED_LAUNCH] = "launch",         [DEED_COPY] = "copy", [DEED_FILL] = "fill",
    [DEED_ALLOCATION] = "allocation", [DEED_FREE] = "free", [DEED_RELEASE] = "cudaFree",
    [DEED_HOST_ACCESS] = "access"};

static Span place_of(ClashSide side) {
  return side.stack->lines.count ? *side.stack->lines.items : (Span){0};
}

static const char *verb_of(ClashSide side) {
  return side.deed == DEED_FREE || side.deed == DEED_RELEASE ? "frees"
         : side.deed == DEED_ALLOCATION                      ? "provides"
         : side.writes                                       ? "writes"
                                                             : "reads";
}

static const char *subject_of(Arena *arena, ClashSide side) {
  return side.deed == DEED_HOST_ACCESS ? "the host"
         : side.launch                 ? describe_launch(arena, side.launch)
                                       : arena_printf(arena, "the %s", deed_names[side.deed]);
}

static const char *stream_of(ClashSide side) {
  static const char *const streams[] = {[STREAM_NON_BLOCKING] = ", on a non-blocking stream,",
                                        [STREAM_BLOCKING] = ", on a blocking stream,",
                                        [STREAM_LEGACY] = ", on the default stream,"};
  return side.deed >= DEED_RELEASE ? "" : streams[side.stream_kind];
}

static const char *describe_side(Arena *arena, ClashSide side) {
  return arena_printf(arena, "%s at %s%s %s", subject_of(arena, side),
                      place_of(side).file ? describe_line(arena, place_of(side))
                                          : "an unknown line (build with -g1)",
                      stream_of(side), verb_of(side));
}

static Account account_of(Arena *arena, const SeenClash *clash, const char *told) {
  static const char edge[] = "no event or wait lies between the two";
  Account account = {told, edge, .edge = edge};
  for (const ClashSide *side = clash->sides; side < clash->sides + COUNT_OF(clash->sides); side++) {
    if (!place_of(*side).file)
      return (Account){0};
    Participant participant = {
        .name = arena_printf(arena, "%s%s", subject_of(arena, *side), stream_of(*side))};
    PUSH(arena, participant.steps,
         (Note){place_of(*side),
                arena_printf(arena, "%s %s", verb_of(*side),
                             describe_address(arena, clash->address, clash->allocation))});
    PUSH(arena, account.participants, participant);
  }
  return account;
}

static const char *describe_remedy(Arena *arena, const SeenClash *clash) {
  const char *earlier = deed_names[clash->sides[0].deed];
  return clash->sides[1].deed >= DEED_RELEASE
             ? arena_printf(arena,
                            "wait for the stream of the %s, or for an event recorded after it",
                            earlier)
             : arena_printf(arena,
                            "record an event after the first, and make the stream of the second "
                            "wait for it");
}

static Verdict verdict_of(Arena *arena, const SeenClash *clash) {
  const char *told = arena_printf(arena, "%s %s, and then %s it, with no event or wait between",
                                  describe_side(arena, clash->sides[0]),
                                  describe_address(arena, clash->address, clash->allocation),
                                  describe_side(arena, clash->sides[1]));
  return (Verdict){
      clash->is_doubtful ? VERDICT_INCONCLUSIVE : VERDICT_CONFIRMED,
      clash->is_doubtful ? FAULT_NONE : FAULT_RACE,
      .evidence = arena_printf(arena, "%s; %s", told,
                               clash->is_doubtful
                                   ? "but a flag that a kernel or the host polls may order them"
                                   : describe_remedy(arena, clash)),
      .account = account_of(arena, clash, told)};
}

static bool is_at(const CallStack *stack, const Finding *finding, SiteRole role) {
  const Site *site = site_of(finding, role);
  return site && passes_through(stack, site->at);
}

static bool is_flagged_step(const CallStack *stack, const Finding *finding) {
  return is_at(stack, finding, SITE_ACCESS) &&
         (!site_of(finding, SITE_LAUNCH) || is_at(stack, finding, SITE_LAUNCH));
}

// Work on the wrong stream may race with anything, but the other rules name both sides.
static bool proves(const SeenClash *clash, const Finding *finding) {
  bool is_stray = !strcmp(finding->rule, "wrong-stream");
  for (size_t side = 0; side < COUNT_OF(clash->sides); side++)
    if (is_flagged_step(clash->sides[side].stack, finding) &&
        (is_stray || is_at(clash->sides[!side].stack, finding, SITE_RIVAL)))
      return true;
  return false;
}

Verdict judge_stream_finding(Arena *arena, const Observation *run, const Finding *finding) {
  const SeenClash *best = NULL;
  EACH (clash, run->clashes)
    if (proves(clash, finding) && (!best || best->is_doubtful))
      best = clash;
  if (best)
    return verdict_of(arena, best);
  bool has_lines = false, has_run = false;
  EACH (stack, run->stacks) {
    has_lines |= (*stack)->lines.count > 0;
    has_run |= is_flagged_step(*stack, finding);
  }
  if (run->stacks.count && !has_lines)
    return (Verdict){VERDICT_INCONCLUSIVE,
                     .evidence = "the host code has no line information; build it with -g1"};
  if (!has_run && !strcmp(finding->rule, "host-race"))
    return (Verdict){VERDICT_INCONCLUSIVE,
                     .evidence = "no access to pinned memory was seen at this line; the host's are "
                                 "watched only in what verify itself builds with GCC"};
  if (!has_run)
    return (Verdict){0};
  EACH (launch, run->launches)
    if (launch->obstacle)
      return (Verdict){VERDICT_INCONCLUSIVE, .evidence = launch->obstacle};
  return (Verdict){VERDICT_NOT_REPRODUCED,
                   .evidence = "it ran, and no work that lacked an order touched the same bytes"};
}

// One missing edge shows in several pairs, which share a step.
static bool is_accounted_for(const SeenClash *clash, const Report *report) {
  EACH (finding, report->findings) {
    if (!is_about_streams(finding) || finding->verdict.status != VERDICT_CONFIRMED)
      continue;
    for (size_t side = 0; side < COUNT_OF(clash->sides); side++)
      if (is_flagged_step(clash->sides[side].stack, finding) ||
          is_at(clash->sides[side].stack, finding, SITE_RIVAL))
        return true;
  }
  return false;
}

static Span shown_place(const Report *flagged, const SeenClash *clash, size_t side) {
  const SeenLaunch *launch =
      clash->sides[side].launch ? clash->sides[side].launch : clash->sides[!side].launch;
  Span place = place_of(clash->sides[side]);
  return place.file ? place : kernel_place(flagged, launch ? launch->symbol : "");
}

static Finding finding_of(Arena *arena, const SeenClash *clash, const Report *flagged) {
  ClashSide earlier = clash->sides[0], later = clash->sides[1];
  Span other = shown_place(flagged, clash, 0);
  Finding finding = {.rule = later.deed == DEED_HOST_ACCESS ? "host-race" : "stream-race",
                     .severity = SEVERITY_ERROR,
                     .message =
                         arena_printf(arena,
                                      "this %s %s memory that an earlier %s %s, and nothing orders "
                                      "the two",
                                      deed_names[later.deed], verb_of(later),
                                      deed_names[earlier.deed], verb_of(earlier)),
                     .fix = describe_remedy(arena, clash),
                     .at = shown_place(flagged, clash, 1),
                     .verdict = verdict_of(arena, clash)};
  PUSH(arena, finding.notes,
       (Note){other, arena_printf(arena, "the earlier %s is here", deed_names[earlier.deed])});
  for (size_t i = 1; i < later.stack->lines.count; i++)
    PUSH(arena, finding.notes, (Note){later.stack->lines.items[i], "called from here"});
  PUSH(arena, finding.sites, (Site){SITE_ACCESS, .at = finding.at});
  PUSH(arena, finding.sites, (Site){SITE_RIVAL, .at = other});
  return finding;
}

static bool is_listed(const Report *report, const Finding *finding) {
  EACH (known, report->findings)
    if (!strcmp(known->rule, finding->rule) && known->at.line == finding->at.line &&
        known->verdict.status == VERDICT_CONFIRMED &&
        is_same_file(known->at.file, finding->at.file))
      return true;
  return false;
}

void add_clashes(Arena *arena, const Observation *run, const Report *flagged, Report *report) {
  EACH (clash, run->clashes) {
    if (clash->is_doubtful || is_accounted_for(clash, flagged) || is_accounted_for(clash, report))
      continue;
    Finding finding = finding_of(arena, clash, flagged);
    if (!is_listed(report, &finding))
      PUSH(arena, report->findings, finding);
  }
}
