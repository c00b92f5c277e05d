// A rehearsal of the host's code finds the pairs.
#include "rules/rules.h"

void check_stream_race(Check *check) {
  HazardList hazards = hazards_of(check, HAZARD_BETWEEN_STREAMS);
  EACH (each, hazards) {
    const HazardSide *later = &(*each)->later, *earlier = &(*each)->earlier;
    Finding *finding =
        report(check, SEVERITY_WARNING, span_for(later->place),
               "this %s%s%s %s %s, and nothing orders it after the %s on %s, which %s it",
               later->what, later->stream ? " on " : "", later->stream ? later->stream : "",
               verb_of(*later), (*each)->memory, earlier->what, earlier->stream, verb_of(*earlier));
    finding->fix =
        later->stream
            ? arena_printf(check->arena,
                           "record an event in %s after that %s, and make %s wait for it",
                           earlier->stream, earlier->what, later->stream)
            : arena_printf(check->arena, "wait for %s first, or free it there with cudaFreeAsync",
                           earlier->stream);
    add_hazard_places(check, finding, *each);
  }
}
