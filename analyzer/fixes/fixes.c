#include "analyzer/fixes/fixes.h"

#include "common/files.h"
#include "common/process.h"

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
static void add_fix(Sources *sources, const Finding *finding, Splices *splices) {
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
      return;
    }
    splice.order = splices->count;
    if (is_new)
      PUSH(sources->arena, *splices, splice);
  }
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

static bool is_less_understood(const Report *before, const Report *after) {
  for (size_t i = 0; i < before->files.count; i++)
    if (after->files.items[i].status > before->files.items[i].status)
      return true;
  return false;
}

Report fix_in_memory(const Project *project, Report report) {
  Sources *sources = project->sources;
  for (unsigned round = 0; round < MOST_ROUNDS; round++) {
    Splices splices = {0};
    EACH (finding, report.findings)
      if (finding->severity != SEVERITY_NOTE)
        add_fix(sources, finding, &splices);
    if (!splices.count)
      break;
    VEC(Source) before = {0};
    EACH (splice, splices)
      PUSH(sources->arena, before, *splice->source);
    apply(sources, splices);
    Report next = lint_project(project);
    if (is_less_understood(&report, &next)) {
      say("some fixes were left out, since the code did not compile with them");
      EACH (source, before)
        overlay_source(sources, source->path, source->text);
      break;
    }
    report = next;
  }
  return report;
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
      say("fixed %s", name);
  }
  return problem;
}

// In the quotes that git and patch read.
static const char *patch_name(Arena *arena, char side, const char *path) {
  char *name = arena_alloc(arena, 2 * strlen(path) + sizeof "\"a/\"");
  const char *quote = strpbrk(path, "\"\\\n\t ") ? "\"" : "";
  char *out = name + sprintf(name, "%s%c/", quote, side);
  for (; *path; path++) {
    if (strchr("\"\\\n\t", *path))
      *out++ = '\\';
    *out++ = (char)(*path == '\n' ? 'n' : *path == '\t' ? 't' : *path);
  }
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
    fputs(patch, stdout);
  }
  return NULL;
}
