// Rewrites what only nvcc's parser takes, without moving any other byte.
#include "analyzer/frontend/cursors.h"

#include <string.h>

// The end of three `symbol`s that may have blanks between them, or NULL.
static char *after_triple(char *at, char symbol) {
  for (int i = 0; i < 3; i++) {
    at += i ? strspn(at, " \t") : 0;
    if (*at++ != symbol)
      return NULL;
  }
  return at;
}

static void close_up(char *begin, const char *end) {
  memset(begin + 1, *begin, 2);
  memset(begin + 3, ' ', (size_t)(end - begin) - 3);
}

// Visual Studio's formatter writes a launch as `kernel << <1, 2 >> > ()`.
const char *with_joined_chevrons(Arena *arena, const char *text) {
  char *copy = arena_strdup(arena, text);
  for (char *opening = copy; (opening = strchr(opening, '<')); opening++) {
    char *inside = after_triple(opening, '<');
    for (char *closing = inside; closing && *closing && *closing != ';'; closing++) {
      const char *end = after_triple(closing, '>');
      if (!end || end[strspn(end, " \t\r\n\\")] != '(')
        continue;
      close_up(opening, inside);
      close_up(closing, end);
      opening = closing;
      break;
    }
  }
  return copy;
}
