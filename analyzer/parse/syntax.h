// The syntax tree and the text round a place that a fix wants changed.
#ifndef CUDALINT_PARSE_SYNTAX_H
#define CUDALINT_PARSE_SYNTAX_H

#include "analyzer/parse/cursors.h"

typedef struct {
  Parse *parse;
  Sources *sources;
  Cursors path; // From the function down to the innermost cursor that holds the place.
} Syntax;

bool encloses(const Span *outer, const Span *inner);
// The path is empty if the place is not the user's to edit.
Syntax syntax_at(Place place);
const char *start_of(const Syntax *syntax, Span at);
Span start_point(Span at);
Span end_point(Span at);
const char *text_of(const Syntax *syntax, CXCursor cursor);
bool is_loop(CXCursor cursor);
bool is_label(CXCursor cursor);
// Whether it stands where a statement may: in a block, after a label, or as an arm or a body.
bool is_statement_of(const Syntax *syntax, CXCursor cursor, CXCursor parent);
// Shortens the path to its innermost statement. False if there is none.
bool rise_to_statement(Syntax *syntax);
bool add_edit(const Syntax *syntax, Edits *edits, Span at, const char *before, const char *after);
// Whether the preprocessor may choose among parts of this text.
bool holds_directive(const char *begin, const char *end);
// Device code cannot be put where the host's compiler sees it.
bool takes_device_code(Place place);

// insertions.c and replacements.c; see IntentKind. Each adds its edits, or returns false if the
// code has a form where that would not be safe.
bool insert_after(Place place, Place later, const char *text, Edits *edits);
bool insert_before(Place place, Place earlier, const char *text, Edits *edits);
bool insert_before_loop(Place place, const char *text, Edits *edits);
bool replace_call(Place place, const char *callee, const char *text, Edits *edits);
bool store_atomically(Place place, Edits *edits);
bool read_as_volatile(Place place, Edits *edits);
bool make_assembly_volatile(Place place, Edits *edits);
// streams.c
bool pass_stream(Place place, Edits *edits);

#endif
