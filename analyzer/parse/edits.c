#include "analyzer/parse/edits.h"

#include "analyzer/parse/syntax.h"

static bool add_edits(const EditIntent *intent, Edits *edits) {
  switch (intent->kind) {
  case INSERT_AFTER:
    return insert_after(intent->place, intent->bound, intent->text, edits);
  case INSERT_BEFORE:
    return insert_before(intent->place, intent->bound, intent->text, edits);
  case INSERT_BEFORE_LOOP:
    return insert_before_loop(intent->place, intent->text, edits);
  case REPLACE_CALL:
    return replace_call(intent->place, intent->callee, intent->text, edits);
  case STORE_ATOMICALLY:
    return store_atomically(intent->place, edits);
  case READ_AS_VOLATILE:
    return read_as_volatile(intent->place, edits);
  case PASS_STREAM:
    return pass_stream(intent->place, edits);
  default:
    return make_assembly_volatile(intent->place, edits);
  }
}

Edits edits_for(EditIntents intents) {
  Edits edits = {0};
  EACH (first, intents) {
    const EditIntent *intent = first;
    while (intent && !add_edits(intent, &edits))
      intent = intent->otherwise;
    if (!intent)
      return (Edits){0};
  }
  return edits;
}
