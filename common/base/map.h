// A hash table from byte strings to pointers, in an arena. All zeroes is the empty table.
#ifndef CUDALINT_BASE_MAP_H
#define CUDALINT_BASE_MAP_H

#include "common/base/arena.h"

typedef struct MapEntry MapEntry;
typedef struct {
  MapEntry *entries;
  size_t count, capacity;
} Map;

// NULL when the key is absent.
void *map_get(const Map *map, const void *key, size_t key_size);
// The place of the key's value, made empty if the key is new. It moves at the next insertion.
void **map_slot(Arena *arena, Map *map, const void *key, size_t key_size);

#endif
