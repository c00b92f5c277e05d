// The changes that a fix can make. Each adds its edits, or returns false if the code has a form
// where that would not be safe. The place's unit must still be open.
#ifndef CUDALINT_EDITS_H
#define CUDALINT_EDITS_H

#include "analyzer/ir/ir.h"

// A statement of device code that runs after `place` and before `later`, as soon as it can.
bool insert_after(Place place, Place later, const char *text, Edits *edits);
// One that runs after `earlier`, just before `place`.
bool insert_before(Place place, Place earlier, const char *text, Edits *edits);
bool replace_call(Place place, const char *callee, const char *text, Edits *edits);
bool store_atomically(Place place, Edits *edits);
bool read_as_volatile(Place place, Edits *edits);
bool make_assembly_volatile(Place place, Edits *edits);

#endif
