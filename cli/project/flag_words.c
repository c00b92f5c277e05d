#include "cli/project/flag_words.h"

#include "common/base/process.h"
#include "common/base/text.h"
#include "common/nvcc/options.h"

#include <ctype.h>
#include <string.h>

// What text that was copied from a page holds in the place of ASCII.
static const struct {
  const char *typeset, *typed;
} lookalikes[] = {
    {"\u00a0", " "}, {"\u2002", " "}, {"\u2003", " "},  {"\u2009", " "},
    {"\u202f", " "}, {"\u3000", " "}, {"\u200b", ""},   {"\ufeff", ""},
    {"\u2010", "-"}, {"\u2011", "-"}, {"\u2012", "-"},  {"\u2013", "-"},
    {"\u2014", "-"}, {"\u2212", "-"}, {"\u201c", "\""}, {"\u201d", "\""},
};

static bool starts_flag(const char *text) {
  return *text == '-' && isalpha((unsigned char)text[1 + (text[1] == '-')]);
}

// Within quotes all stays as it is, and so does a dash within a word, which may be a folder's.
static char *as_typed(Arena *arena, const char *text) {
  char *copy = arena_alloc(arena, strlen(text) + 1), *out = copy;
  for (bool is_quoted = false; *text;) {
    const char *rest = NULL;
    bool starts_word = out == copy || isspace((unsigned char)out[-1]) || out[-1] == '-';
    for (size_t i = 0; !is_quoted && !rest && i < COUNT_OF(lookalikes); i++) {
      if (starts_word || *lookalikes[i].typed != '-')
        rest = after_prefix(text, lookalikes[i].typeset);
      out = rest ? stpcpy(out, lookalikes[i].typed) : out;
    }
    is_quoted ^= *text == '"';
    if (!rest)
      *out++ = *text;
    text = rest ? rest : text + 1;
  }
  return copy;
}

bool add_flag_line(Arena *arena, const char *line, Strings *words) {
  return split_command(arena, as_typed(arena, line), words);
}

// Up to the blank before the next flag.
static size_t flag_length(const char *text) {
  size_t length = 0;
  int depth = 0;
  for (bool is_quoted = false; text[length]; length++) {
    const char *at = text + length;
    if (!is_quoted && !depth && isspace((unsigned char)*at) &&
        starts_flag(at + strspn(at, " \t\n")))
      break;
    is_quoted ^= *at == '"';
    depth += (*at == '(') - (*at == ')');
  }
  return length;
}

static void add_flag(Arena *arena, char *flag, Strings *words) {
  size_t length = strcspn(flag, " \t");
  const char *name = arena_strndup(arena, flag, length), *joined = NULL;
  const ValueFlag *known = match_flag(name, &joined);
  // Only a path or a macro's value has blanks of its own.
  if (known && !joined && flag[length]) {
    PUSH(arena, *words, name);
    PUSH(arena, *words, flag + length + strspn(flag + length, " \t"));
  } else if (*flag != '-' ||
             (known && known->kind != FLAG_STANDARD && known->kind != FLAG_ARCH &&
              (known->kind != FLAG_DEFINITION || strpbrk(joined ? joined : "", "=(")))) {
    PUSH(arena, *words, flag);
  } else {
    split_command(arena, flag, words);
  }
}

void add_flag_item(Arena *arena, const char *item, Strings *words) {
  // YAML parts a list in brackets at the comma of -gencode's value.
  if (words->count && after_prefix(item, "code=")) {
    LAST(*words) = arena_printf(arena, "%s,%s", LAST(*words), item);
    return;
  }
  for (const char *rest = as_typed(arena, item); *(rest += strspn(rest, " \t\n"));) {
    size_t length = flag_length(rest);
    add_flag(arena, arena_strndup(arena, rest, length), words);
    rest += length;
  }
}
