#include "analyzer/models.h"

#include "analyzer/embedded.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAME_OF(name, text) text,
static const char *const effect_names[] = {EFFECTS(NAME_OF)};
static const char *const key_names[] = {KEYS(NAME_OF)};

// clang-format off
static const struct {
  Key key;
  unsigned number;
  const char *words;
} vocabulary[] = {
    {KEY_UPDATE, UPDATE_CAS, "cas"}, {KEY_UPDATE, UPDATE_EXCHANGE, "exch exchange"},
    {KEY_UPDATE, UPDATE_ADD, "add += ++"}, {KEY_UPDATE, UPDATE_SUB, "sub -= --"},
    {KEY_UPDATE, UPDATE_INC, "inc"}, {KEY_UPDATE, UPDATE_DEC, "dec"},
    {KEY_UPDATE, UPDATE_AND, "and &="}, {KEY_UPDATE, UPDATE_OR, "or |="},
    {KEY_UPDATE, UPDATE_XOR, "xor ^="}, {KEY_UPDATE, UPDATE_OTHER, "min max"},
    {KEY_ORDER, ORDER_WEAK, "weak"}, {KEY_ORDER, ORDER_RELAXED, "relaxed"},
    {KEY_ORDER, ORDER_ACQUIRE, "acquire"}, {KEY_ORDER, ORDER_RELEASE, "release"},
    {KEY_SCOPE, SCOPE_THREAD, "thread"}, {KEY_SCOPE, SCOPE_WARP, "warp"},
    {KEY_SCOPE, SCOPE_BLOCK, "block"}, {KEY_SCOPE, SCOPE_CLUSTER, "cluster"},
    {KEY_SCOPE, SCOPE_DEVICE, "device"}, {KEY_SCOPE, SCOPE_SYSTEM, "system"},
    {KEY_ACCESS, ACCESS_NON_COHERENT, "non-coherent"},
    {KEY_ACCESS, ACCESS_BYPASSES_L1, "bypasses-l1"},
    {KEY_KIND, COLLECTIVE_BALLOT, "ballot"}, {KEY_KIND, COLLECTIVE_VOTE, "any all uni"},
    {KEY_KIND, COLLECTIVE_SHUFFLE, "shfl"}, {KEY_KIND, COLLECTIVE_SHUFFLE_UP, "shfl_up"},
    {KEY_KIND, COLLECTIVE_SHUFFLE_DOWN, "shfl_down"},
    {KEY_KIND, COLLECTIVE_SHUFFLE_XOR, "shfl_xor"}, {KEY_KIND, COLLECTIVE_MATCH, "match_any"},
    {KEY_KIND, COLLECTIVE_ELECT, "elect"}, {KEY_KIND, COLLECTIVE_ACTIVE_MASK, "active-mask"},
    {KEY_KIND, GROUP_LANES, "lanes"}, {KEY_KIND, GROUP_TILE, "tile"},
    {KEY_KIND, GROUP_BLOCK, "block"}, {KEY_KIND, GROUP_CLUSTER, "cluster"},
    {KEY_KIND, GROUP_GRID, "grid"}, {KEY_KIND, LAUNCH_KIND_DRIVER, "driver"},
    {KEY_KIND, LAUNCH_KIND_ANY_NODE, "any-node"},
    {KEY_KIND, SPECIAL_THREAD_INDEX, "thread-index"}, {KEY_KIND, SPECIAL_BLOCK_INDEX, "block-index"},
    {KEY_KIND, SPECIAL_BLOCK_SIZE, "block-size"}, {KEY_KIND, SPECIAL_GRID_SIZE, "grid-size"},
};
// clang-format on

typedef struct {
  pcre2_code *pattern;
  Model model;
} Row;

// Compiled at the first look-up, and kept for the life of the process.
static Arena table_arena;
static VEC(Row) rows;

// The model files are part of the program, so a fault in them is ours.
static _Noreturn void reject(const char *what, const char *text) {
  fprintf(stderr, "cudalint: bad %s '%s' in the built-in primitives\n", what, text);
  abort();
}

static unsigned index_of(const char *const *names, size_t count, const char *name) {
  for (unsigned i = 0; name && i < count; i++)
    if (!strcmp(names[i], name))
      return i;
  reject("name", name ? name : "");
}

static bool lists_word(const char *words, const char *word) {
  for (const char *at = words; *at; at += strspn(at, " ")) {
    size_t length = strcspn(at, " ");
    if (length == strlen(word) && !strncasecmp(at, word, length))
      return true;
    at += length;
  }
  return false;
}

static Slot read_slot(Key key, const char *text) {
  static const char sigils[] = "$*&@";
  const char *sigil = *text && isdigit((unsigned char)text[1]) ? strchr(sigils, *text) : NULL;
  if (sigil)
    return (Slot){SLOT_VALUE + (unsigned)(sigil - sigils), (unsigned)strtoul(text + 1, NULL, 10)};
  if (isdigit((unsigned char)*text))
    return (Slot){SLOT_NUMBER, (unsigned)strtoul(text, NULL, 10)};
  if (!strcmp(text, "type"))
    return (Slot){SLOT_TYPE, 0};
  for (size_t i = 0; i < COUNT_OF(vocabulary); i++)
    if (vocabulary[i].key == key && lists_word(vocabulary[i].words, text))
      return (Slot){SLOT_NUMBER, vocabulary[i].number};
  reject("value", text);
}

// Blanks separate fields, except inside the brackets of a pattern.
static char *end_of_pattern(char *line) {
  while (*line && *line != ' ')
    line += *line == '[' ? strcspn(line, "]") : 1;
  return line;
}

static void read_row(char *line) {
  char *end = end_of_pattern(line), *rest = NULL;
  int error = 0;
  PCRE2_SIZE offset = 0;
  Row row = {.pattern = pcre2_compile((PCRE2_SPTR)line, (PCRE2_SIZE)(end - line),
                                      PCRE2_ANCHORED | PCRE2_ENDANCHORED, &error, &offset, NULL)};
  if (!row.pattern)
    reject("pattern", line);
  row.model.effect = index_of(effect_names, COUNT_OF(effect_names), strtok_r(end, " ", &rest));
  for (char *field; (field = strtok_r(NULL, " ", &rest));) {
    Key key = index_of(key_names, KEY_COUNT, strsep(&field, "="));
    row.model.slots[key] = read_slot(key, field ? field : "");
  }
  PUSH(&table_arena, rows, row);
}

static void read_rows(void) {
  for (const EmbeddedFile *file = embedded_models; file->name; file++) {
    char *rest = arena_strdup(&table_arena, file->text);
    for (char *line; (line = strsep(&rest, "\n"));)
      if (*line && *line != '#')
        read_row(line);
  }
}

static void fill_from_named_groups(pcre2_match_data *match, Model *model) {
  for (Key key = 0; key < KEY_COUNT; key++) {
    PCRE2_UCHAR word[32];
    PCRE2_SIZE size = sizeof word;
    if (!pcre2_substring_copy_byname(match, (PCRE2_SPTR)key_names[key], word, &size))
      model->slots[key] = read_slot(key, (const char *)word);
  }
}

const Model *find_model(Arena *arena, const char *name) {
  enum { MOST_GROUPS = 16 };
  if (!rows.count)
    read_rows();
  pcre2_match_data *match = pcre2_match_data_create(MOST_GROUPS, NULL);
  Model *model = NULL;
  for (size_t i = 0; i < rows.count && !model; i++) {
    if (pcre2_match(rows.items[i].pattern, (PCRE2_SPTR)name, strlen(name), 0, 0, match, NULL) < 0)
      continue;
    model = NEW(arena, Model);
    *model = rows.items[i].model;
    fill_from_named_groups(match, model);
  }
  pcre2_match_data_free(match);
  return model;
}
