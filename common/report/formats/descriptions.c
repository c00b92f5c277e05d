// What several formats say alike.
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/report/formats/formats.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

const char *repository_path(Sources *sources, const char *path) {
  const char *here = resolved_path(sources->arena, ".");
  const char *root = repository_root(sources->arena, here);
  return path_within(root ? root : here, source_at(sources, path)->path);
}

Strings fingerprints_of(Sources *sources, const Report *report) {
  Arena *arena = sources->arena;
  Strings prints = {0};
  Map counts = {0};
  EACH (finding, report->findings) {
    const char *key =
        arena_printf(arena, "%s:%s:%s", finding->rule, repository_path(sources, finding->at.file),
                     without_blanks(arena, code_at(sources, finding->at)));
    uint64_t **count = (uint64_t **)map_slot(arena, &counts, key, strlen(key));
    *count = *count ? *count : NEW(arena, uint64_t);
    XXH128_hash_t hash = XXH3_128bits_withSeed(key, strlen(key), (**count)++);
    PUSH(arena, prints, arena_printf(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64));
  }
  return prints;
}

const char *describe_verdict(Arena *arena, const Verdict *verdict) {
  if (verdict->status == VERDICT_NONE)
    return NULL;
  const char *kind = verdict->kind == FAULT_NONE
                         ? ""
                         : arena_printf(arena, " (%s)", fault_kind_names[verdict->kind]);
  const char *backend = !verdict->backend                  ? ""
                        : !strcmp(verdict->backend, "gpu") ? " on the GPU"
                        : !strcmp(verdict->backend, "sim") ? " in the simulator"
                                                           : " without a run";
  return arena_printf(arena, "%s%s%s%s%s%s%s", verdict_status_names[verdict->status], kind, backend,
                      verdict->evidence ? ": " : "", verdict->evidence ? verdict->evidence : "",
                      verdict->replay ? "; replay: " : "", verdict->replay ? verdict->replay : "");
}

const char *describe_briefly(Arena *arena, const Verdict *verdict) {
  Verdict brief = *verdict;
  brief.evidence = headline_of(arena, verdict);
  brief.replay = NULL;
  return describe_verdict(arena, &brief);
}

const char *describe_in_full(Sources *sources, const Finding *finding, const char *separator) {
  Arena *arena = sources->arena;
  const char *text = finding->message, *verdict = describe_verdict(arena, &finding->verdict);
  if (verdict)
    text = arena_printf(arena, "%s%sverdict: %s", text, separator, verdict);
  if (finding->fix)
    text = arena_printf(arena, "%s%sfix: %s", text, separator, finding->fix);
  EACH (note, finding->notes)
    text = arena_printf(arena, "%s%s%s:%u: %s", text, separator,
                        repository_path(sources, note->at.file), note->at.line, note->message);
  return text;
}
