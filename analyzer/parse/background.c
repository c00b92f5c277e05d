#include "analyzer/parse/background.h"

#include <pthread.h>

struct BackgroundParse {
  pthread_t thread;
  ParseRequest request;
  Compilation compilation;
  Sources sources;
  Cache cache;
  Inputs inputs, *owners_inputs;
  Unit *unit;
  const char *problem;
};

static void *run_parse(void *argument) {
  BackgroundParse *parse = argument;
  parse->problem = parse_unit(parse->sources.arena, &parse->request, &parse->unit);
  return NULL;
}

BackgroundParse *start_parse(Arena *arena, ParseRequest request) {
  BackgroundParse *parse = NEW(arena, BackgroundParse);
  Arena *own = arena_child(arena);
  *parse = (BackgroundParse){.request = request,
                             .compilation = *request.compilation,
                             .sources = open_sources(own),
                             .owners_inputs = request.inputs};
  EACH (overlay, request.compilation->sources->overlays)
    overlay_source(&parse->sources, (*overlay)->path, (*overlay)->text);
  parse->compilation.sources = &parse->sources;
  parse->request.compilation = &parse->compilation;
  if (request.inputs) {
    parse->cache = *request.inputs->cache;
    parse->cache.arena = own;
    parse->cache.shared_inputs = (Map){0};
    parse->inputs = start_inputs(&parse->cache);
    parse->request.inputs = &parse->inputs;
  }
  return pthread_create(&parse->thread, NULL, run_parse, parse) ? NULL : parse;
}

const char *await_parse(BackgroundParse *parse, Unit **unit) {
  pthread_join(parse->thread, NULL);
  if (parse->owners_inputs) {
    Strings entry = entry_of(&parse->inputs, "");
    const char *name = key_of(&parse->cache, entry);
    save_entry(&parse->cache, name, entry);
    depend_on_entry(parse->owners_inputs, name);
    parse->owners_inputs->is_unsettled |= parse->inputs.is_unsettled;
  }
  *unit = parse->unit;
  return parse->problem;
}
