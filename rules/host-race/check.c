// A rehearsal of the host's code finds the accesses.
#include "rules/rules.h"

void check_host_race(Check *check) {
  HazardList hazards = hazards_of(check, HAZARD_WITH_HOST);
  EACH (each, hazards) {
    const HazardSide *earlier = &(*each)->earlier;
    Finding *finding = report(check, SEVERITY_WARNING, span_for((*each)->later.place),
                              "the host %s %s here, with no wait for the %s on %s, which %s it",
                              verb_of((*each)->later), (*each)->memory, earlier->what,
                              earlier->stream, verb_of(*earlier));
    finding->fix = arena_printf(check->arena,
                                "first synchronise %s, or an event that is recorded after that %s",
                                earlier->stream, earlier->what);
    add_hazard_places(check, finding, *each);
  }
}
