// Turns the `flags` of a configuration into words, as its writer meant them.
#ifndef CUDALINT_PROJECT_FLAG_WORDS_H
#define CUDALINT_PROJECT_FLAG_WORDS_H

#include "common/base/arena.h"

// For flags in one string, which are a command line. False if a quote is left open.
bool add_flag_line(Arena *arena, const char *line, Strings *words);
// For an item of a list, whose values need no quotes.
void add_flag_item(Arena *arena, const char *item, Strings *words);

#endif
