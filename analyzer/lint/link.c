#include "analyzer/lint/link.h"

#include "analyzer/lint/suppressions.h"
#include "common/files.h"

#include <string.h>

typedef VEC(Job *) Owners;

void hand_over_launches(Arena *arena, Jobs jobs) {
  Map owners_by_kernel = {0};
  EACH (job, jobs) {
    EACH (kernel, job->summary.checked_kernels) {
      Owners **owners = (Owners **)map_slot(arena, &owners_by_kernel, *kernel, strlen(*kernel));
      *owners = *owners ? *owners : NEW(arena, Owners);
      if (!(*owners)->count || LAST(**owners) != job)
        PUSH(arena, **owners, job);
    }
  }
  EACH (job, jobs) {
    EACH (launch, job->summary.open_launches) {
      const Owners *owners =
          map_get(&owners_by_kernel, launch->link_name, strlen(launch->link_name));
      for (size_t i = 0; owners && i < owners->count; i++) {
        Job *owner = owners->items[i];
        // Two files that each have a main are two programs.
        if (owner->summary.file.has_main && job->summary.file.has_main)
          continue;
        PUSH(arena, owner->request.foreign_launches, *launch);
        owner->is_done = false;
      }
    }
  }
}

// One header may be reached by several spellings of its path.
static const char *place_key(Arena *arena, Span at) {
  return arena_printf(arena, "%s:%u:%u", resolved_path(arena, at.file), at.line, at.column);
}

static bool is_same_line(Arena *arena, Span a, Span b) {
  return a.line == b.line && !strcmp(resolved_path(arena, a.file), resolved_path(arena, b.file));
}

static void merge_note(Arena *arena, Finding *into, Note note) {
  bool is_new = !is_same_line(arena, into->at, note.at);
  EACH (known, into->notes)
    is_new = is_new && !is_same_line(arena, known->at, note.at);
  if (is_new)
    PUSH(arena, into->notes, note);
}

static bool is_same_site(Arena *arena, const Site *a, const Site *b) {
  bool is_same = a->role == b->role && a->at.column == b->at.column &&
                 a->callers.count == b->callers.count && is_same_line(arena, a->at, b->at);
  for (size_t i = 0; is_same && i < a->callers.count; i++)
    is_same = is_same_line(arena, a->callers.items[i], b->callers.items[i]);
  return is_same;
}

// The graver of the two speaks. The places of a milder one would only mislead.
static void merge(Arena *arena, Finding *into, const Finding *other) {
  if (other->severity != into->severity &&
      (other->severity == SEVERITY_NOTE || into->severity == SEVERITY_NOTE)) {
    *into = into->severity == SEVERITY_NOTE ? *other : *into;
    return;
  }
  Finding minor = other->severity > into->severity ? *into : *other;
  if (other->severity > into->severity)
    *into = *other;
  EACH (kernel, minor.kernels)
    if (!lists_text(into->kernels, *kernel))
      PUSH(arena, into->kernels, *kernel);
  merge_note(arena, into, (Note){minor.at, "the same fault shows here"});
  EACH (note, minor.notes)
    merge_note(arena, into, *note);
  EACH (site, minor.sites) {
    bool is_new = true;
    EACH (known, into->sites)
      is_new = is_new && !is_same_site(arena, known, site);
    if (is_new)
      PUSH(arena, into->sites, *site);
  }
}

Report link_report(Arena *arena, Jobs jobs, const Options *options) {
  Report report = {0};
  Map users = {0}, bugs = {0}, sources = {0};
  VEC(Finding *) merged = {0};
  EACH (job, jobs)
    EACH (key, job->summary.used_definitions)
      *map_slot(arena, &users, *key, strlen(*key)) = job;
  EACH (job, jobs) {
    PUSH(arena, report.files, job->summary.file);
    EACH (candidate, job->summary.candidates) {
      Finding *finding = &candidate->finding;
      // A file that calls or launches it knows better how it runs.
      const Job *user = candidate->lone_root
                            ? map_get(&users, candidate->lone_root, strlen(candidate->lone_root))
                            : NULL;
      if ((user && user != job) || !is_rule_selected(options, finding->rule) ||
          is_suppressed(arena, &sources, finding))
        continue;
      const char *bug =
          arena_printf(arena, "%s %s", finding->rule, place_key(arena, finding->sites.items->at));
      void **first = map_slot(arena, &bugs, bug, strlen(bug));
      if (*first)
        merge(arena, *first, finding);
      else
        PUSH(arena, merged, *first = finding);
    }
  }
  EACH (finding, merged)
    PUSH(arena, report.findings, **finding);
  sort_findings(&report);
  return report;
}
