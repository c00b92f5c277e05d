#include "analyzer/facts/facts.h"

static Place call_of(const Frame *frame) {
  return (Place){frame->called_at ? frame->called_at : &frame->caller->function->at, frame->caller};
}

bool is_in_library_code(Place place) {
  return place.frame->function->is_library;
}

Place user_place(Place place) {
  while (is_in_library_code(place) && place.frame->caller)
    place = call_of(place.frame);
  return place;
}

Spans callers_of(Arena *arena, Place place) {
  Spans callers = {0};
  for (place = user_place(place); place.frame->caller;) {
    place = user_place(call_of(place.frame));
    PUSH(arena, callers, *place.span);
  }
  return callers;
}
