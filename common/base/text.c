#include "common/base/text.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_UTF8_SEQUENCE = 4 };

// 0 if no character starts here. The judge is Jansson, which must accept the result.
static size_t sequence_length(const char *text) {
  if (!(*text & 0x80))
    return 1;
  for (size_t length = 2; length <= LONGEST_UTF8_SEQUENCE && text[length - 1]; length++) {
    json_t *piece = json_stringn(text, length);
    json_decref(piece);
    if (piece)
      return length;
  }
  return 0;
}

const char *as_utf8(Arena *arena, const char *text) {
  static const char replacement[] = "\xef\xbf\xbd";
  char *valid = arena_alloc(arena, strlen(text) * strlen(replacement) + 1);
  for (char *out = valid; *text;) {
    size_t length = sequence_length(text);
    out = length ? mempcpy(out, text, length) : stpcpy(out, replacement);
    text += length ? length : 1;
  }
  return valid;
}

// C0, DEL, C1 in UTF-8 or as a lone byte, and the characters that reorder a line.
static bool is_control(const char *at, size_t length) {
  unsigned char first = (unsigned char)at[0], last = (unsigned char)at[length - 1];
  if (length == 1)
    return (first < ' ' && first != '\t') || (first >= 0x7f && first < 0xa0);
  return (first == 0xc2 && last < 0xa0) ||
         (after_prefix(at, "\xe2\x80") && last >= 0xa8 && last <= 0xae) ||
         (after_prefix(at, "\xe2\x81") && last >= 0xa6 && last <= 0xa9);
}

const char *printable(Arena *arena, const char *text) {
  char *copy = arena_alloc(arena, strlen(text) * strlen("\\x00") + 1), *out = copy;
  for (const char *at = text; *at;) {
    size_t length = sequence_length(at);
    length += !length;
    // GitHub's runner looks for "##[" anywhere in a line.
    bool opens_command = *at == '[' && at - text >= 2 && at[-1] == '#' && at[-2] == '#';
    bool is_escaped = opens_command || is_control(at, length);
    for (; length--; at++)
      out += sprintf(out, !is_escaped ? "%c" : *at == '\n' ? "\\n" : "\\x%02x", (unsigned char)*at);
  }
  return copy;
}

const char *printable_lines(Arena *arena, const char *text) {
  char *copy = arena_alloc(arena, strlen(text) * strlen("\\x00") + 1), *out = copy;
  char *rest = arena_strdup(arena, text);
  for (const char *line; (line = strsep(&rest, "\n"));)
    out = stpcpy(stpcpy(out, printable(arena, line)), rest ? "\n" : "");
  return copy;
}

unsigned utf16_length(const char *text, size_t bytes) {
  unsigned units = 0;
  for (size_t at = 0; at < bytes && text[at];) {
    size_t length = sequence_length(text + at);
    units += length == LONGEST_UTF8_SEQUENCE ? 2 : 1;
    at += length ? length : 1;
  }
  return units;
}

const char *percent_encoded(Arena *arena, const char *path) {
  char *copy = arena_alloc(arena, strlen(path) * strlen("%00") + 1), *out = copy;
  for (; *path; path++)
    out += sprintf(out, isalnum((unsigned char)*path) || strchr("/-._~", *path) ? "%c" : "%%%02X",
                   (unsigned char)*path);
  return copy;
}

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static size_t edit_distance(Arena *arena, const char *a, const char *b) {
  size_t length = strlen(b), *row = NEW_ARRAY(arena, size_t, length + 1);
  for (size_t i = 0; i <= length; i++)
    row[i] = i;
  for (; *a; a++) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i <= length; i++) {
      size_t changed = diagonal + (tolower((unsigned char)*a) != b[i - 1]);
      diagonal = row[i];
      row[i] = least(changed, least(row[i], row[i - 1]) + 1);
    }
  }
  return row[length];
}

const char *suggestion(Arena *arena, const char *word, Strings known) {
  const char *nearest = NULL;
  size_t best = strlen(word) / 2 + 1;
  EACH (other, known) {
    size_t distance = edit_distance(arena, word, *other);
    if (distance < best || (!nearest && strlen(word) > 2 && strstr(*other, word))) {
      best = least(best, distance);
      nearest = *other;
    }
  }
  return nearest ? arena_printf(arena, "; did you mean '%s'?", nearest) : "";
}

const char *after_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

const char *without_blanks(Arena *arena, const char *text) {
  char *copy = arena_alloc(arena, strlen(text) + 1);
  for (char *out = copy; *text; text++)
    if (!isspace((unsigned char)*text))
      *out++ = *text;
  return copy;
}
