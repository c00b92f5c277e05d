// cmocka, an arena for each test, and seeded random numbers.
#ifndef CUDALINT_PTX_TESTING_H
#define CUDALINT_PTX_TESTING_H

#include "common/base/arena.h"

#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static Arena arena;

static inline int free_arena(void **state) {
  (void)state;
  arena_free(&arena);
  return 0;
}

#define TEST(name) static void name(void **state __attribute__((unused)))
#define LISTED(name) cmocka_unit_test_teardown(name, free_arena)

static inline void assert_holds(const char *text, const char *part) {
  if (!text || !strstr(text, part))
    fail_msg("'%s' is not in '%s'", part, text ? text : "(null)");
}

// SplitMix64, so that a seed means the same on every machine.
static inline size_t random_below(uint64_t *seed, size_t limit) {
  uint64_t bits = *seed += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return limit ? (bits ^ bits >> 31) % limit : 0;
}

// A damaged copy, in a block of just its size so that the sanitizer sees any read past it.
static inline char *mutated(uint64_t *seed, const char *bytes, size_t *size) {
  if (!random_below(seed, 4))
    *size = 1 + random_below(seed, *size);
  char *copy = memcpy(arena_alloc(&arena, *size), bytes, *size);
  for (size_t left = 1 + random_below(seed, 3); left; left--) {
    size_t at = random_below(seed, *size);
    copy[at] = (char)(random_below(seed, 2) ? (size_t)bytes[random_below(seed, *size)]
                                            : random_below(seed, 256));
  }
  return copy;
}

#endif
