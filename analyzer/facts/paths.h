// Follows the paths that one thread can take, remembering what its branches and phis decided. A
// test that is repeated, or kept in a flag, then goes the same way twice.
#ifndef CUDALINT_FACTS_PATHS_H
#define CUDALINT_FACTS_PATHS_H

#include "analyzer/facts/facts.h"

// A list in which `key` is known to equal `value`. NULL is the empty list.
typedef struct Fact {
  Value *key, *value;
  unsigned expires; // The last block that can use it.
  const struct Fact *next;
} Fact;

const Fact *with_fact(const Subject *subject, const Fact *facts, Value *key, Value *value);
// The value with the facts put in, folded.
Value *resolve(const Subject *subject, const Fact *facts, Value *value);
// False, with `facts` unchanged, if the condition is known to go the other way.
bool assume(const Subject *subject, const Fact **facts, Value *condition, bool holds);
// The branch that must have led to the block, if it has just one way in; `holds` is its outcome.
Block *guard_of(const Block *block, bool *holds);
// What the branches that must have led to the block say.
const Fact *facts_at(const Subject *subject, const Block *block);
// As resolve(), and for a phi the one operand whose way in the facts allow, if there is just one.
Value *resolve_choice(const Subject *subject, const Fact *facts, Value *value);
// What is known just after the acquire has succeeded. In locks.c.
const Fact *holder_facts(const Subject *subject, const Lock *lock);
size_t position_among_predecessors(const Block *from, unsigned slot);

typedef struct Walk Walk;
struct Walk {
  const Subject *subject;
  bool (*visit)(Walk *walk, Value *instruction, const Fact *facts); // False ends this path.
  void *data;
  const Loop *within;    // If set, a path ends on leaving it.
  bool follows_counters; // For the first turns of a loop, as long as they are constants.
  bool changes_thread;   // At a barrier, go on as any thread of the block.

  bool reached_end; // Of the function, or of `within`.
  Map seen;
};

void walk_after(Walk *walk, const Value *instruction, const Fact *facts);
void walk_from_entry(Walk *walk, const Fact *facts);

#endif
