#include "verifier/judge/call_stacks.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "verifier/watch/symptoms.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *function;
  Span at;
} SourceFrame;
// Of one address, which is several where calls were inlined.
typedef VEC(SourceFrame) SourceFrames;

typedef struct {
  const char *path;
  VEC(char) questions;
  VEC(SourceFrames *) answers;
} ProgramFile;

static size_t line_length(const char *line) {
  return strcspn(line, "\n");
}

// For each address, addr2line writes a line that repeats it, and two for each frame.
static void ask_addr2line(Arena *arena, ProgramFile *file) {
  const char *words[] = {"addr2line", "--addresses", "--inlines", "--functions", "-e", file->path};
  int status = 0;
  PUSH(arena, file->questions, '\0');
  const char *line = capture_command(arena, (Command){.words = {words, COUNT_OF(words), 0}},
                                     file->questions.items, NULL, &status);
  for (size_t count = 0; line && *line; line = next_line(line)) {
    if (!strncmp(line, "0x", 2)) {
      count++;
      continue;
    }
    const char *function = arena_strndup(arena, line, line_length(line));
    line = next_line(line);
    if (!line || count - 1 >= file->answers.count)
      return;
    char *path = arena_strndup(arena, line, line_length(line)), *colon = strrchr(path, ':');
    unsigned number = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (!number)
      continue;
    *colon = '\0';
    PUSH(arena, *file->answers.items[count - 1],
         (SourceFrame){function, {resolved_path(arena, path), number, 1, number, 1}});
  }
}

static Span named_as_given(const Report *report, Span place) {
  EACH (file, report->files)
    if (is_same_file(file->file, place.file))
      place.file = file->file;
  return place;
}

static void add_lines(Arena *arena, const Report *report, CallStack *stack, const Map *answers,
                      const char *toolkit) {
  bool is_after_stub = false;
  for (const char *line = stack->frames; line && *line; line = next_line(line)) {
    const SourceFrames *frames = map_get(answers, line, line_length(line));
    for (size_t i = 0; frames && i < frames->count; i++) {
      SourceFrame frame = frames->items[i];
      // nvcc's stub is called by a host function that has the kernel's own lines.
      bool is_stub = strstr(frame.function, "__device_stub_");
      if (is_stub || is_after_stub)
        stack->lines.count = 0;
      else if (!lies_within("/usr/include", frame.at.file) &&
               !(toolkit && lies_within(toolkit, frame.at.file)))
        PUSH(arena, stack->lines, named_as_given(report, frame.at));
      is_after_stub = is_stub;
    }
  }
}

void find_lines(Arena *arena, const Report *report, CallStacks stacks) {
  static const char not_the_users[] = "*/lib@(cudalint-*|cuda|cudart|cupti|c|stdc++).so*";
  Map answers = {0}, by_path = {0};
  VEC(ProgramFile *) files = {0};
  EACH (stack, stacks) {
    for (const char *line = (*stack)->frames; line && *line; line = next_line(line)) {
      size_t digits = strcspn(line, " \n"), length = line_length(line);
      const char *path =
          arena_strndup(arena, line + digits + 1, length - digits - (length > digits));
      if (map_get(&answers, line, length) || !fnmatch(not_the_users, path, FNM_EXTMATCH))
        continue;
      ProgramFile **file = (ProgramFile **)map_slot(arena, &by_path, path, strlen(path));
      if (!*file) {
        PUSH(arena, files, *file = NEW(arena, ProgramFile));
        (*file)->path = path;
      }
      for (size_t i = 0; i <= digits; i++)
        PUSH(arena, (*file)->questions, i < digits ? line[i] : '\n');
      PUSH(arena, (*file)->answers, NEW(arena, SourceFrames));
      *map_slot(arena, &answers, line, length) = LAST((*file)->answers);
    }
  }
  EACH (file, files)
    ask_addr2line(arena, *file);
  const char *toolkit = find_toolkit(arena);
  EACH (stack, stacks)
    add_lines(arena, report, *stack, &answers, toolkit ? resolved_path(arena, toolkit) : NULL);
}

bool passes_through(const CallStack *stack, Span place) {
  EACH (line, stack->lines)
    if (span_holds_line(place, line->line) && is_same_file(place.file, line->file))
      return true;
  return false;
}
