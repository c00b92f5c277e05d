#include "verifier/build/programs.h"

#include "common/nvcc/flags.h"
#include "verifier/watch/symptoms.h"

#include <string.h>

static void add_finding(Arena *arena, Program *program, const Report *report, size_t index) {
  PUSH(arena, program->report.findings, report->findings.items[index]);
  LAST(program->report.findings).verdict = (Verdict){0};
  PUSH(arena, program->origin, index);
}

Program whole_program(Arena *arena, const Report *report) {
  Program program = {0};
  EACH (file, report->files)
    if (file->has_main)
      PUSH(arena, program.report.files, *file);
  EACH (file, report->files)
    if (!file->has_main && file->status != FILE_FAILED)
      PUSH(arena, program.report.files, *file);
  for (size_t i = 0; i < report->findings.count; i++)
    add_finding(arena, &program, report, i);
  return program;
}

// A finding in a header belongs to each file that has its kernel, which many files may name alike.
static bool belongs_to(const Finding *finding, const FileResult *file) {
  if (is_same_file(finding->at.file, file->file))
    return true;
  EACH (site, finding->sites) {
    Span outermost = site->callers.count ? LAST(site->callers) : site->at;
    EACH (kernel, file->kernels)
      if (span_holds_line(kernel->at, outermost.line) &&
          is_same_file(kernel->at.file, outermost.file))
        return true;
  }
  if (!has_header_suffix(finding->at.file))
    return false;
  EACH (kernel, file->kernels)
    EACH (name, finding->kernels)
      if (!strcmp(*name, kernel->name))
        return true;
  return false;
}

Programs find_programs(Arena *arena, const Report *report) {
  Programs programs = {0};
  size_t mains = 0;
  EACH (file, report->files)
    mains += file->has_main;
  if (mains == 1) {
    Program whole = whole_program(arena, report);
    PUSH(arena, programs, whole);
    return programs;
  }
  EACH (file, report->files) {
    if (file->status == FILE_FAILED)
      continue;
    Program program = {0};
    PUSH(arena, program.report.files, *file);
    for (size_t i = 0; i < report->findings.count; i++)
      if (belongs_to(&report->findings.items[i], file))
        add_finding(arena, &program, report, i);
    PUSH(arena, programs, program);
  }
  return programs;
}

unsigned stated_target(const Program *program) {
  unsigned lowest = 0;
  EACH (file, program->report.files)
    if (file->target && (!lowest || file->target < lowest))
      lowest = file->target;
  return lowest;
}

// WatchedFindings that were made on another machine say what they were read for.
static Target target_for(const Program *program, const SourceFlags *flags, unsigned capability) {
  Target target = choose_target(flags->targets, capability);
  unsigned linted = 0;
  EACH (finding, program->report.findings)
    linted = finding->architecture > linted ? finding->architecture : linted;
  if (!flags->targets.count && linted >= FIRST_INDEPENDENT_TARGET)
    target.number = linted;
  return !capability || runs_on(target, capability) ? target : (Target){capability, 0};
}

Build build_of(Arena *arena, const Program *program, Strings more, unsigned capability) {
  Build build = {0};
  EACH (file, program->report.files) {
    if (build.units.count && has_header_suffix(file->file))
      continue;
    BuildUnit unit = {.path = file->file};
    read_flags(arena, (FlagLine){.words = file->flags}, &unit.flags);
    read_flags(arena, (FlagLine){.words = more}, &unit.flags);
    unit.target = target_for(program, &unit.flags, capability);
    PUSH(arena, build.units, unit);
  }
  return build;
}
