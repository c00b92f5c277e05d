// What a rule wants edited. A later pass finds the place in the source.
#ifndef CUDALINT_IR_INTENTS_H
#define CUDALINT_IR_INTENTS_H

#include "analyzer/ir/ir.h"

typedef enum {
  INSERT_AFTER,       // A statement that runs after `place` and before `bound`, as soon as it can.
  INSERT_BEFORE,      // One that runs after `bound`, just before `place`.
  INSERT_BEFORE_LOOP, // One that runs once, before the loop at `place`.
  REPLACE_CALL,
  STORE_ATOMICALLY,
  READ_AS_VOLATILE,
  MAKE_ASSEMBLY_VOLATILE,
  PASS_STREAM, // To a launch or call that leaves it out: the only one in scope.
} IntentKind;

typedef struct EditIntent {
  IntentKind kind;
  Place place, bound;
  const char *text;
  const char *callee;                 // Of the call to replace.
  const struct EditIntent *otherwise; // For where the code has a form that makes this one unsafe.
} EditIntent;
typedef VEC(EditIntent) EditIntents;

#endif
