#include "analyzer/parse/includes.h"

#include "common/base/files.h"
#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

static const char *after_blanks(const char *text) {
  return text + strspn(text, " \t");
}

const char *after_directive(const char *text, const char *word) {
  text = after_blanks(text);
  text = *text == '#' ? after_prefix(after_blanks(text + 1), word) : NULL;
  return text && !isalnum((unsigned char)*text) && *text != '_' ? after_blanks(text) : NULL;
}

const char *read_header_name(Arena *arena, const char *text, Include *include) {
  if (!text || (*text != '<' && *text != '"'))
    return NULL;
  size_t length = strcspn(text + 1, ">\"\r\n");
  *include = (Include){arena_strndup(arena, text + 1, length), *text == '"'};
  return length && text[length + 1] == (include->is_quoted ? '"' : '>') ? text + length + 2 : NULL;
}

static const char *file_in(Arena *arena, const char *folder, const char *name) {
  const char *path = *name == '/' ? name : arena_printf(arena, "%s/%s", folder, name);
  return exists(path) && !is_folder(path) ? path : NULL;
}

const char *find_header(Arena *arena, Include include, const char *includer, Strings folders) {
  const char *path = include.is_quoted || *include.name == '/'
                         ? file_in(arena, folder_of(arena, includer), include.name)
                         : NULL;
  EACH (folder, folders)
    path = path ? path : file_in(arena, *folder, include.name);
  return path;
}
