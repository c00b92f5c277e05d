#include "cli/lint/link.h"

#include "cli/lint/suppressions.h"
#include "common/base/files.h"
#include "common/report/coverage.h"

#include <string.h>

typedef VEC(Job *) Owners;

static void hand_over_traffic(Arena *arena, Job *job, const Map *owners_by_kernel) {
  EACH (name, job->summary.wanted_kernels) {
    const Owners *owners = map_get(owners_by_kernel, *name, strlen(*name));
    if (!owners || owners->count != 1 ||
        (owners->items[0]->summary.file.has_main && job->summary.file.has_main))
      continue;
    EACH (kernel, owners->items[0]->summary.own_kernels) {
      if (!strcmp(kernel->link_name, *name)) {
        PUSH(arena, job->request.foreign_kernels, *kernel);
        job->is_done = false;
      }
    }
  }
}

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
    hand_over_traffic(arena, job, &owners_by_kernel);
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

static const char *variable_of(const Site *site) {
  return site->memory.variable ? site->memory.variable : "";
}

static bool is_same_site(Arena *arena, const Site *a, const Site *b) {
  bool is_same = a->role == b->role && a->at.column == b->at.column &&
                 a->memory.space == b->memory.space && a->memory.parameter == b->memory.parameter &&
                 !strcmp(variable_of(a), variable_of(b)) && a->callers.count == b->callers.count &&
                 is_same_line(arena, a->at, b->at);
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
  if (!into->verdict.status)
    into->verdict = minor.verdict;
  if (minor.architecture > into->architecture)
    into->architecture = minor.architecture;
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

typedef struct {
  Sources *sources;
  const Options *options;
  Map users, bugs, suppressions;
  Map given; // The paths of the files that were asked for.
  VEC(Finding *) merged;
  Owners owners; // The first job that gave each of the merged findings.
  Report report;
} Linker;

static bool is_given(Linker *linker, Span at) {
  const char *path = source_at(linker->sources, at.file)->path;
  return map_get(&linker->given, path, strlen(path));
}

static bool touches_given_file(Linker *linker, const Finding *finding) {
  bool touches = is_given(linker, finding->at);
  EACH (note, finding->notes)
    touches |= is_given(linker, note->at);
  EACH (site, finding->sites)
    touches |= is_given(linker, site->at);
  return touches;
}

// A missing barrier in a header's kernel or helper may show at accesses in any file.
static bool concerns_run(Linker *linker, const Job *job, const Finding *finding) {
  if (!job->is_context)
    return true;
  bool includes_given = false;
  EACH (header, job->headers)
    includes_given |= map_get(&linker->given, *header, strlen(*header)) != NULL;
  bool is_in_given_kernel = false;
  EACH (kernel, job->summary.file.kernels)
    is_in_given_kernel |= includes_given && lists_text(finding->kernels, kernel->name) &&
                          is_given(linker, kernel->at);
  return is_in_given_kernel || touches_given_file(linker, finding);
}

static void add_candidate(Linker *linker, Job *job, Candidate *candidate) {
  Arena *arena = linker->sources->arena;
  Finding *finding = &candidate->finding;
  // A file that calls or launches it knows better how it runs.
  const Job *user = candidate->lone_root ? map_get(&linker->users, candidate->lone_root,
                                                   strlen(candidate->lone_root))
                                         : NULL;
  if (!concerns_run(linker, job, finding) ||
      is_suppressed(linker->sources, &linker->suppressions, finding) || (user && user != job) ||
      !is_rule_wanted(linker->options, job->config, finding->rule) ||
      is_excluded(arena, job->config, finding->at.file))
    return;
  const char *bug =
      arena_printf(arena, "%s %s", finding->rule, place_key(arena, finding->sites.items->at));
  void **first = map_slot(arena, &linker->bugs, bug, strlen(bug));
  if (*first) {
    merge(arena, *first, finding);
    return;
  }
  PUSH(arena, linker->merged, *first = finding);
  PUSH(arena, linker->owners, job);
}

static void add_finding(Linker *linker, const Config *config, Finding finding) {
  finding.own_severity = finding.severity;
  EACH (choice, config->severities)
    if (!strcmp(choice->rule, finding.rule))
      finding.severity = choice->severity;
  PUSH(linker->sources->arena, linker->report.findings, finding);
}

static void add_unused_suppressions(Linker *linker, const Job *job) {
  Arena *arena = linker->sources->arena;
  const Suppressions *comments = suppressions_in(linker->sources, &linker->suppressions, job->path);
  EACH (comment, *comments) {
    const char *problem =
        strpbrk(comment->pattern, "*?") ? NULL : check_rule_id(arena, comment->pattern);
    if (comment->is_used ||
        (!problem && !is_rule_wanted(linker->options, job->config, comment->pattern)))
      continue;
    Finding finding = {.rule = UNUSED_SUPPRESSION, .at = comment->at, .fix = "remove the comment"};
    if (!problem && !comment->last_line)
      problem = arena_printf(arena, "this has no NOLINTEND(cudalint-%s), and so suppresses nothing",
                             comment->pattern);
    finding.message =
        problem ? problem
                : arena_printf(arena, "this suppresses '%s', which finds nothing %s line %u",
                               comment->pattern,
                               comment->last_line > comment->silenced_line ? "from here to" : "on",
                               comment->last_line);
    finding.fix = problem ? NULL : finding.fix;
    add_finding(linker, job->config, finding);
  }
}

static void merge_kernel(Arena *arena, FileResult *into, Kernel kernel) {
  EACH (known, into->kernels) {
    if (known->at.line == kernel.at.line && !strcmp(known->at.file, kernel.at.file) &&
        !strcmp(known->spelling ? known->spelling : "", kernel.spelling ? kernel.spelling : "")) {
      merge_coverage(arena, &known->coverage, &kernel.coverage);
      return;
    }
  }
  PUSH(arena, into->kernels, kernel);
}

// The build that was understood worst speaks, with the kernels of all.
static void merge_file(Arena *arena, FileResult *into, FileResult other) {
  FileResult minor = other.status > into->status ? *into : other;
  *into = other.status > into->status ? other : *into;
  EACH (kernel, minor.kernels)
    merge_kernel(arena, into, *kernel);
}

// A file that is built in several ways has a job for each, and they follow each other.
static void add_file(Linker *linker, const Job *job, bool judges_headers) {
  Report *report = &linker->report;
  FileResult file = job->summary.file;
  file.file = job->path;
  file.flags = job->build_flags;
  if (job->shortfall && file.status != FILE_FAILED) {
    file.reason = file.status
                      ? arena_printf(linker->sources->arena, "%s; %s", job->shortfall, file.reason)
                      : job->shortfall;
    file.status = FILE_PARTIAL;
  }
  if (job->request.compilation.focus)
    file = (FileResult){file.file, file.status, file.reason, file.target, .flags = file.flags};
  if (report->files.count && LAST(report->files).file == job->path) {
    merge_file(linker->sources->arena, &LAST(report->files), file);
    return;
  }
  PUSH(linker->sources->arena, report->files, file);
  if (file.status == FILE_COMPLETE && (judges_headers || !has_header_suffix(job->path)) &&
      is_rule_wanted(linker->options, job->config, UNUSED_SUPPRESSION))
    add_unused_suppressions(linker, job);
}

// A header's kernels count as its includers instantiate them.
static void lend_kernels(Linker *linker, const Job *context) {
  EACH (file, linker->report.files) {
    const Source *source = source_at(linker->sources, file->file);
    EACH (kernel, context->summary.file.kernels) {
      if (source_at(linker->sources, kernel->at.file) != source || !kernel->spelling)
        continue;
      Kernel lent = *kernel;
      lent.at.file = file->file;
      merge_kernel(linker->sources->arena, file, lent);
    }
  }
}

Report link_report(Sources *sources, Jobs jobs, const Options *options, bool judges_headers) {
  Linker linker = {.sources = sources, .options = options};
  EACH (job, jobs) {
    const char *path = source_at(sources, job->path)->path;
    if (!job->is_context)
      *map_slot(sources->arena, &linker.given, path, strlen(path)) = job;
  }
  EACH (job, jobs)
    EACH (key, job->summary.used_definitions)
      *map_slot(sources->arena, &linker.users, *key, strlen(*key)) = job;
  EACH (job, jobs)
    EACH (candidate, job->summary.candidates)
      add_candidate(&linker, job, candidate);
  for (size_t i = 0; i < linker.merged.count; i++)
    add_finding(&linker, linker.owners.items[i]->config, *linker.merged.items[i]);
  EACH (job, jobs) {
    if (job->is_context)
      lend_kernels(&linker, job);
    else
      add_file(&linker, job, judges_headers);
  }
  sort_findings(&linker.report);
  return linker.report;
}
