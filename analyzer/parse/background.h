// A parse on another thread, which shares nothing that changes with this one.
#ifndef CUDALINT_PARSE_BACKGROUND_H
#define CUDALINT_PARSE_BACKGROUND_H

#include "analyzer/parse/parse.h"

typedef struct BackgroundParse BackgroundParse;

// NULL if no thread can be started.
BackgroundParse *start_parse(Arena *arena, ParseRequest request);
// Ends as parse_unit() would have.
const char *await_parse(BackgroundParse *parse, Unit **unit);

#endif
