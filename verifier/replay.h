#ifndef CUDALINT_REPLAY_H
#define CUDALINT_REPLAY_H

#include "common/findings.h"
#include "common/options.h"

// The shell command that simulates the files of `program` again, with one seed.
const char *replay_command(Arena *arena, const Options *options, const Report *program,
                           unsigned seed);

#endif
