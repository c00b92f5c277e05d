// Memory by lifetime: an arena hands out zeroed blocks and frees them all at once.
#ifndef CUDALINT_BASE_ARENA_H
#define CUDALINT_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;
typedef struct Arena {
  ArenaChunk *chunks;
  struct Arena *first_child, *next_child;
} Arena;

// Never returns NULL: running out of memory ends the process with status 2.
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
void arena_free(Arena *arena);
// An arena for another thread, which is freed with its parent at the latest.
Arena *arena_child(Arena *parent);
// The same outside any arena, for a block of at least a byte that is given to free().
void *zeroed(size_t size) __attribute__((returns_nonnull));
char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#define NEW(arena, type) ((type *)arena_alloc((arena), sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_alloc((arena), sizeof(type) * (count)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// A growable array in an arena. All zeroes is the empty array.
#define VEC(type)                                                                                  \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

// Evaluating the new item must not push to the same array.
#define PUSH(arena, vec, ...)                                                                      \
  ((vec).items =                                                                                   \
       vec_make_room((arena), (vec).items, (vec).count, &(vec).capacity, sizeof *(vec).items),     \
   (vec).items[(vec).count] = (__VA_ARGS__), (void)(vec).count++)

// Declares `item` as a pointer to each element in turn. The array must not grow meanwhile.
#define EACH(item, vec)                                                                            \
  for (__typeof__((vec).items + 0) item = (vec).items; item && item < (vec).items + (vec).count;   \
       item++)

#define LAST(vec) ((vec).items[(vec).count - 1])

typedef VEC(const char *) Strings;

bool lists_text(Strings list, const char *text);

#endif
