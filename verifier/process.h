// Starts and ends other programs.
#ifndef CUDALINT_PROCESS_H
#define CUDALINT_PROCESS_H

#include "common/arena.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  Strings words;
  Strings environment;     // NAME=VALUE settings that replace or add to our own.
  const char *output_path; // Takes its stdout and stderr. If NULL, both go to our stderr.
} Command;

// -1, with errno set, if it cannot be started.
pid_t start_command(Arena *arena, Command command);
// Waits for it, and says whether it exited with 0.
bool run_command(Arena *arena, Command command);
// Kills and reaps all that this process has started. It must be a child subreaper.
void end_descendants(void);
// Splits at blanks, honouring quotes and backslashes as a shell does, but expands nothing.
// Returns false if a quote is left open.
bool split_words(Arena *arena, const char *text, Strings *words);
// Progress and trouble, as one line on stderr.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
