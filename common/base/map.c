#include "common/base/map.h"

#include <stdint.h>
#include <string.h>

struct MapEntry {
  const char *key;
  uint32_t key_size, hash;
  void *value;
};

static uint32_t hash_bytes(const char *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29;
  }
  return (uint32_t)(hash * 0x9e3779b97f4a7c15U >> 32);
}

static MapEntry *probe(const Map *map, const void *key, size_t key_size, uint32_t hash) {
  for (size_t at = hash;; at++) {
    MapEntry *entry = &map->entries[at & (map->capacity - 1)];
    if (!entry->key ||
        (entry->hash == hash && entry->key_size == key_size && !memcmp(entry->key, key, key_size)))
      return entry;
  }
}

static void grow(Arena *arena, Map *map) {
  Map old = *map;
  map->capacity = old.capacity ? old.capacity * 2 : 8;
  map->entries = NEW_ARRAY(arena, MapEntry, map->capacity);
  for (size_t i = 0; i < old.capacity; i++) {
    const MapEntry *entry = &old.entries[i];
    if (entry->key)
      *probe(map, entry->key, entry->key_size, entry->hash) = *entry;
  }
}

void *map_get(const Map *map, const void *key, size_t key_size) {
  return map->count ? probe(map, key, key_size, hash_bytes(key, key_size))->value : NULL;
}

void **map_slot(Arena *arena, Map *map, const void *key, size_t key_size) {
  if (map->count * 2 >= map->capacity)
    grow(arena, map);
  uint32_t hash = hash_bytes(key, key_size);
  MapEntry *entry = probe(map, key, key_size, hash);
  if (!entry->key) {
    *entry = (MapEntry){arena_strndup(arena, key, key_size), (uint32_t)key_size, hash, NULL};
    map->count++;
  }
  return &entry->value;
}
