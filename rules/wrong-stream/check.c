// Each function that is given a stream is rehearsed with one that is ordered with no other.
#include "rules/rules.h"

// Where a callee has a stream of its own, it is its caller that left the given one out.
static Place place_to_blame(Place place) {
  Place blamed = user_place(place);
  for (const Frame *frame = place.frame; frame->caller; frame = frame->caller)
    if (frame->was_given_default && frame->called_at)
      blamed = (Place){frame->called_at, frame->caller};
  return blamed;
}

static const char *root_name(Place place) {
  while (place.frame->caller)
    place.frame = place.frame->caller;
  return place.frame->function->name;
}

static void check_stray(Check *check, const Hazard *hazard) {
  Place place = place_to_blame(hazard->later.place);
  Finding *finding =
      report(check, hazard->cannot_name_stream ? SEVERITY_NOTE : SEVERITY_WARNING, span_for(place),
             "this %s goes to the default stream, but '%s' works on %s; the two are not ordered "
             "if that is non-blocking",
             hazard->later.what, root_name(place), hazard->given_stream);
  finding->fix =
      arena_printf(check->arena,
                   hazard->cannot_name_stream ? "use the asynchronous form, on %s" : "put it on %s",
                   hazard->given_stream);
  add_note(check, finding, span_for(hazard->later.place), "it is enqueued here");
  if (place.span != user_place(hazard->later.place).span)
    add_site(check, finding, SITE_LAUNCH, place, NULL);
  add_hazard_places(check, finding, hazard);
  if (hazard->may_take_stream)
    propose_edit(check, (EditIntent){.kind = PASS_STREAM, .place = place});
}

void check_wrong_stream(Check *check) {
  HazardList strays = hazards_of(check, HAZARD_STRAY), unasked = hazards_of(check, HAZARD_UNASKED);
  EACH (hazard, strays)
    check_stray(check, *hazard);
  EACH (hazard, unasked) {
    Finding *finding =
        report(check, SEVERITY_NOTE, span_for((*hazard)->later.place),
               "this %s goes to the default stream, whichever is PyTorch's current one",
               (*hazard)->later.what);
    finding->fix = "put it on at::cuda::getCurrentCUDAStream()";
    add_hazard_places(check, finding, *hazard);
  }
}
