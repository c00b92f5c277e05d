// Users' text, made safe to print or to compare.
#ifndef CUDALINT_BASE_TEXT_H
#define CUDALINT_BASE_TEXT_H

#include "common/base/arena.h"

// Bytes that are not UTF-8 become U+FFFD.
const char *as_utf8(Arena *arena, const char *text);
// One line that neither a terminal nor a CI runner takes for a command.
const char *printable(Arena *arena, const char *text);
// The same for each line of the text.
const char *printable_lines(Arena *arena, const char *text);
// How many UTF-16 code units the first `bytes` of the text make.
unsigned utf16_length(const char *text, size_t bytes);
// A path as a URI writes it.
const char *percent_encoded(Arena *arena, const char *path);
// "; did you mean 'X'?" for the nearest of the words, or "" if none is near.
const char *suggestion(Arena *arena, const char *word, Strings known);
const char *without_blanks(Arena *arena, const char *text);
// What follows the prefix, or NULL if the text does not start with it.
const char *after_prefix(const char *text, const char *prefix);

#endif
