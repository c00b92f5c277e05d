#include "cli/fixes/fixes.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// A fix can uncover the next fault, or overlap another and have to wait.
enum { MOST_ROUNDS = 8 };

typedef struct {
  Source *source;
  const char *begin, *end, *text;
  size_t order;
} Splice;
typedef VEC(Splice) Splices;

static Splice splice_of(Sources *sources, const Edit *edit) {
  const char *first = line_start(sources, edit->at.file, edit->at.line);
  const char *last = line_start(sources, edit->at.file, edit->at.end_line);
  if (!first || !last)
    return (Splice){0};
  return (Splice){source_at(sources, edit->at.file), first + edit->at.column - 1,
                  last + edit->at.end_column - 1, edit->text, 0};
}

static bool is_same(const Splice *a, const Splice *b) {
  return a->begin == b->begin && a->end == b->end && !strcmp(a->text, b->text);
}

// A finding's edits go in together or not at all. Two findings may ask for the same one.
static bool add_fix(Sources *sources, const Finding *finding, Splices *splices) {
  size_t others = splices->count;
  EACH (edit, finding->edits) {
    Splice splice = splice_of(sources, edit);
    bool is_new = true, fits = splice.source;
    for (size_t i = 0; fits && i < splices->count; i++) {
      const Splice *known = &splices->items[i];
      is_new = is_new && !is_same(known, &splice);
      fits = known->source != splice.source || is_same(known, &splice) ||
             (i < others ? known->end < splice.begin || splice.end < known->begin
                         : known->end <= splice.begin || splice.end <= known->begin);
    }
    if (!fits) {
      splices->count = others;
      return false;
    }
    splice.order = splices->count;
    if (is_new)
      PUSH(sources->arena, *splices, splice);
  }
  return true;
}

static int by_place(const void *left, const void *right) {
  const Splice *a = left, *b = right;
  if (a->source != b->source)
    return strcmp(a->source->path, b->source->path);
  if (a->begin != b->begin || a->end != b->end)
    return (a->begin == b->begin ? a->end < b->end : a->begin < b->begin) ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

static void apply(Sources *sources, Splices splices) {
  qsort(splices.items, splices.count, sizeof(Splice), by_place);
  for (size_t i = 0; i < splices.count;) {
    const Source *source = splices.items[i].source;
    size_t size = strlen(source->text) + 1, end = i;
    for (; end < splices.count && splices.items[end].source == source; end++)
      size += strlen(splices.items[end].text);
    char *text = arena_alloc(sources->arena, size), *out = text;
    const char *rest = source->text;
    for (; i < end; rest = splices.items[i++].end)
      out = stpcpy(mempcpy(out, rest, (size_t)(splices.items[i].begin - rest)),
                   splices.items[i].text);
    stpcpy(out, rest);
    overlay_source(sources, source->path, text);
  }
}

typedef VEC(const Finding *) Fixes;

// One round of edits, all made on the same text.
typedef struct {
  Project *project;
  Report report; // With the fixes that are kept.
  Counts errors;
  Fixes kept;
  Strings *refused;
  Report first; // Before any edit of this round.
} Round;

static const char *identity_of(Sources *sources, const Finding *finding) {
  return arena_printf(sources->arena, "%s\n%s\n%s", finding->at.file, code_at(sources, finding->at),
                      finding->message);
}

typedef VEC(Source) Saved;

// Returns the sources as they were. A fix that overlaps another leaves the list, and has to wait.
static Saved make_edits(Sources *sources, Fixes *fixes) {
  Splices splices = {0};
  size_t made = 0;
  EACH (finding, *fixes)
    if (add_fix(sources, *finding, &splices))
      fixes->items[made++] = *finding;
  fixes->count = made;
  Saved before = {0};
  EACH (splice, splices)
    PUSH(sources->arena, before, *splice->source);
  if (splices.count)
    apply(sources, splices);
  return before;
}

static bool has_new_errors(const Round *round) {
  for (size_t i = 0; i < round->errors.count; i++)
    if (round->project->compile_errors.items[i] > round->errors.items[i])
      return true;
  return false;
}

static size_t count_missed_syncs(const Report *report) {
  size_t count = 0;
  EACH (finding, report->findings)
    count += finding->sites.count && finding->sites.items->role == SITE_SYNC;
  return count;
}

static Strings identities_in(Sources *sources, const Report *report) {
  Strings identities = {0};
  EACH (finding, report->findings)
    PUSH(sources->arena, identities, identity_of(sources, finding));
  return identities;
}

static size_t count_equal(Strings texts, const char *text) {
  size_t count = 0;
  EACH (each, texts)
    count += !strcmp(*each, text);
  return count;
}

// NULL if the edits did what they were for. `after` has the identities of what `next` found.
static const char *fault_of_edits(const Round *round, const Report *next, Strings after) {
  Sources *sources = round->project->sources;
  if (has_new_errors(round))
    return "the code did not compile with it";
  if (count_missed_syncs(next) > count_missed_syncs(&round->first))
    return "some threads would miss the barrier";
  Strings before = identities_in(sources, &round->first);
  EACH (finding, round->kept) {
    const char *identity = identity_of(sources, *finding);
    if (count_equal(after, identity) >= count_equal(before, identity))
      return "the finding stayed with it";
  }
  return NULL;
}

// Keeps those that hold when the code is linted again, and finds the others by halving.
static void try_fixes(Round *round, const Finding **fixes, size_t count) {
  Sources *sources = round->project->sources;
  size_t known = round->kept.count;
  for (size_t i = 0; i < count; i++)
    PUSH(sources->arena, round->kept, fixes[i]);
  Saved before = make_edits(sources, &round->kept);
  Report next = lint_project(round->project);
  Strings after = identities_in(sources, &next);
  EACH (source, before)
    overlay_source(sources, source->path, source->text);
  const char *fault = fault_of_edits(round, &next, after);
  if (!fault) {
    round->report = next;
    return;
  }
  round->kept.count = known;
  if (count > 1) {
    try_fixes(round, fixes, count / 2);
    try_fixes(round, fixes + count / 2, count - count / 2);
    return;
  }
  say("%s:%u: the fix was left out, since %s", (*fixes)->at.file, (*fixes)->at.line, fault);
  PUSH(sources->arena, *round->refused, identity_of(sources, *fixes));
}

Report fix_in_memory(Project *project, Report report) {
  Sources *sources = project->sources;
  Strings refused = {0};
  Round round = {project, report, project->compile_errors, .refused = &refused};
  for (unsigned rounds = 0; rounds < MOST_ROUNDS; rounds++) {
    Fixes wanted = {0};
    EACH (finding, round.report.findings)
      if (finding->severity != SEVERITY_NOTE && finding->edits.count &&
          !lists_text(refused, identity_of(sources, finding)))
        PUSH(sources->arena, wanted, finding);
    if (!wanted.count)
      break;
    round.kept = (Fixes){0};
    round.first = round.report;
    try_fixes(&round, wanted.items, wanted.count);
    make_edits(sources, &round.kept);
  }
  EACH (finding, round.report.findings)
    if (lists_text(refused, identity_of(sources, finding)))
      finding->edits.count = 0;
  return round.report;
}

const char *write_fixes(const Project *project) {
  Arena *arena = project->sources->arena;
  const char *problem = NULL;
  EACH (each, project->sources->overlays) {
    const Source *source = *each;
    const char *name = path_from(arena, ".", source->path), *now = read_file(arena, name, NULL);
    if (!strcmp(source->text, source->saved_text))
      continue;
    if (!now || strcmp(now, source->saved_text) != 0)
      problem = arena_printf(arena, "%s changed meanwhile, so it was not fixed", name);
    else if (access(name, W_OK) || !replace_file(arena, name, source->text, strlen(source->text)))
      problem = arena_printf(arena, "cannot write %s: %s", name, strerror(errno));
    else
      say_progress("fixed %s", name);
  }
  return problem;
}

// In the quotes that git and patch read.
static const char *patch_name(Arena *arena, char side, const char *path) {
  char *name = arena_alloc(arena, strlen(path) * strlen("\\000") + sizeof "\"a/\"");
  bool has_control = strcmp(path, printable(arena, path)) != 0;
  const char *quote = has_control || strpbrk(path, "\"\\\t ") ? "\"" : "";
  char *out = name + sprintf(name, "%s%c/", quote, side);
  for (const unsigned char *at = (const unsigned char *)path; *at; at++)
    out += sprintf(out,
                   strchr("\"\\", *at)                       ? "\\%c"
                   : *at < ' ' || (has_control && *at > '~') ? "\\%03o"
                                                             : "%c",
                   *at);
  stpcpy(out, quote);
  return name;
}

const char *print_fixes(const Project *project) {
  Arena *arena = project->sources->arena;
  EACH (source, project->sources->overlays) {
    const char *name = path_from(arena, ".", (*source)->path);
    const char *words[] = {"diff",          "-au",
                           "--label",       patch_name(arena, 'a', name),
                           "--label",       patch_name(arena, 'b', name),
                           (*source)->path, "-"};
    int status = 0;
    const char *patch = capture_command(arena, (Command){.words = {words, COUNT_OF(words), 0}},
                                        (*source)->text, NULL, &status);
    if (!patch || !WIFEXITED(status) || WEXITSTATUS(status) > 1)
      return "--diff needs the program diff, which did not run";
    fputs(isatty(STDOUT_FILENO) ? printable_lines(arena, patch) : patch, stdout);
  }
  return NULL;
}
