#include "common/base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16 };

struct ArenaChunk {
  ArenaChunk *next;
  size_t used, size;
  alignas(max_align_t) char bytes[];
};

void *zeroed(size_t size) {
  void *block = calloc(1, size);
  if (!block) {
    fputs("cudalint: out of memory\n", stderr);
    exit(2);
  }
  return block;
}

static ArenaChunk *new_chunk(size_t size) {
  ArenaChunk *chunk = zeroed(sizeof *chunk + size);
  chunk->size = size;
  ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
  return chunk;
}

void *arena_alloc(Arena *arena, size_t size) {
  size_t padded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  ArenaChunk *chunk = arena->chunks;
  if (!chunk || chunk->size - chunk->used < padded) {
    chunk = new_chunk(padded > CHUNK_BYTES / 4 ? padded : CHUNK_BYTES);
    // A block with a chunk to itself goes second, so that the first keeps filling.
    ArenaChunk **link =
        arena->chunks && chunk->size == padded ? &arena->chunks->next : &arena->chunks;
    chunk->next = *link;
    *link = chunk;
  }
  void *block = chunk->bytes + chunk->used;
  chunk->used += padded;
  ASAN_UNPOISON_MEMORY_REGION(block, size);
  return block;
}

Arena *arena_child(Arena *parent) {
  Arena *child = NEW(parent, Arena);
  child->next_child = parent->first_child;
  return parent->first_child = child;
}

void arena_free(Arena *arena) {
  for (; arena->first_child; arena->first_child = arena->first_child->next_child)
    arena_free(arena->first_child);
  while (arena->chunks) {
    ArenaChunk *chunk = arena->chunks;
    arena->chunks = chunk->next;
    free(chunk);
  }
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
  return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(Arena *arena, const char *text) {
  return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *text = arena_alloc(arena, size);
  vsnprintf(text, size, format, arguments);
  return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = arena_vprintf(arena, format, arguments);
  va_end(arguments);
  return text;
}

void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
  if (items && count < *capacity)
    return items;
  *capacity = count < 2 ? 4 : count * 2;
  void *larger = arena_alloc(arena, *capacity * item_size);
  return items ? memcpy(larger, items, count * item_size) : larger;
}

bool lists_text(Strings list, const char *text) {
  EACH (item, list)
    if (!strcmp(*item, text))
      return true;
  return false;
}
