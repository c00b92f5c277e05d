// Starts other programs.
#ifndef CUDALINT_BASE_PROCESS_H
#define CUDALINT_BASE_PROCESS_H

#include "common/base/arena.h"
#include "common/base/clock.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  Strings words;
  Strings environment;     // NAME=VALUE settings that replace or add to our own.
  const char *output_path; // Takes its stdout and stderr. If NULL, both go to our stderr.
  int input, output;       // If not 0, descriptors that replace its stdin and stdout.
} Command;

// -1, with errno set, if it cannot be started.
pid_t start_command(Arena *arena, Command command);
// Waits for it, and says whether it exited with 0.
bool run_command(Arena *arena, Command command);
// Waits for it, with `input` as its stdin. Returns its stdout, and its status as waitpid() gives
// it; or NULL, with errno set, if it cannot be started. `size` may be NULL.
char *capture_command(Arena *arena, Command command, const char *input, size_t *size, int *status);
// Splits at blanks, honouring quotes and backslashes as a shell does, but expands nothing.
// Returns false if a quote is left open.
bool split_words(Arena *arena, const char *text, Strings *words);
// The same for a line that a build system wrote, where an apostrophe within a word is itself.
bool split_command(Arena *arena, const char *text, Strings *words);
// Progress and trouble, as one line on stderr.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
// The same for what is no trouble, unless `hides_progress` is set.
void say_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
extern bool hides_progress;

#endif
