#include "analyzer/ir/models.h"

#include "common/base/embedded.h"
#include "common/base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <err.h>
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
    {KEY_PART, BARRIER_ARRIVE, "arrive"}, {KEY_PART, BARRIER_WAIT, "wait"},
    {KEY_WORK, PTX_COPY, "copy"}, {KEY_WORK, PTX_COMMIT, "commit"},
    {KEY_WORK, PTX_AWAIT_GROUPS, "wait"}, {KEY_WORK, PTX_TRACK, "track"},
    {KEY_WORK, PTX_INIT, "init"}, {KEY_WORK, PTX_TEST, "mbarrier"},
    {KEY_WORK, PTX_AWAIT_GRID, "wait-for-grid"}, {KEY_WORK, PTX_TRIGGER, "none"},
    {KEY_WORK, WORK_FILL, "fill"}, {KEY_WORK, WORK_CALLBACK, "callback"},
    {KEY_WORK, WORK_STATUS_CALLBACK, "status-callback"}, {KEY_WORK, WORK_GRAPH, "graph"},
    {KEY_WORK, WORK_ALGORITHM, "algorithm"}, {KEY_WORK, WORK_QUERY, "query"},
    {KEY_WORK, WORK_HINT, "hint"},
    {KEY_DIRECTION, COPY_HOST_TO_DEVICE, "htod"}, {KEY_DIRECTION, COPY_DEVICE_TO_HOST, "dtoh"},
    {KEY_DIRECTION, COPY_DEVICE_TO_DEVICE, "dtod"},
    {KEY_MEMBER, MEMBER_AT, "operator[] at"}, {KEY_MEMBER, MEMBER_FIRST, "front data begin"},
    {KEY_MEMBER, MEMBER_LAST, "back top"}, {KEY_MEMBER, MEMBER_END, "end"},
    {KEY_MEMBER, MEMBER_SIZE, "size"}, {KEY_MEMBER, MEMBER_EMPTY, "empty"},
    {KEY_MEMBER, MEMBER_POINTEE, "pointee"}, {KEY_MEMBER, MEMBER_OWN, "own"},
    {KEY_MEMBER, MEMBER_CONSTRUCT, "vector deque queue stack assign"},
    {KEY_MEMBER, MEMBER_CLEAR, "clear"}, {KEY_MEMBER, MEMBER_RESIZE, "resize"},
    {KEY_MEMBER, MEMBER_RESERVE, "reserve"}, {KEY_MEMBER, MEMBER_INSERT, "insert"},
    {KEY_MEMBER, MEMBER_PUSH, "push push_back emplace_back"},
    {KEY_MEMBER, MEMBER_POP_BACK, "pop_back"}, {KEY_MEMBER, MEMBER_POP_FRONT, "pop_front"},
    {KEY_ACCESS, ACCESS_NON_COHERENT, "non-coherent"},
    {KEY_ACCESS, ACCESS_BYPASSES_L1, "bypasses-l1"},
    {KEY_KIND, COLLECTIVE_BALLOT, "ballot"}, {KEY_KIND, COLLECTIVE_ANY, "any"},
    {KEY_KIND, COLLECTIVE_ALL, "all"}, {KEY_KIND, COLLECTIVE_REDUCE, "uni reduce"},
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

// Kept for the life of the process.
static Arena table_arena;
static VEC(Row) rows;

static const char *find_name(Arena *arena, const char *what, const char *const *names,
                             unsigned count, const char *name, unsigned *index) {
  Strings known = {0};
  for (*index = 0; *index < count; ++*index) {
    if (!strcmp(names[*index], name))
      return NULL;
    PUSH(arena, known, names[*index]);
  }
  return arena_printf(arena, "there is no %s '%s'%s", what, name, suggestion(arena, name, known));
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
  return (Slot){SLOT_ABSENT, 0};
}

// Blanks separate fields, except inside the brackets of a pattern.
static char *end_of_pattern(char *line) {
  while (*line && *line != ' ')
    line += *line == '[' ? strcspn(line, "]") : 1;
  return line;
}

static const char *read_row(Arena *arena, const char *text, Row *row) {
  char *line = arena_strdup(arena, text), *end = end_of_pattern(line), *rest = NULL;
  int error = 0;
  PCRE2_SIZE offset = 0;
  row->pattern = pcre2_compile((PCRE2_SPTR)line, (PCRE2_SIZE)(end - line),
                               PCRE2_ANCHORED | PCRE2_ENDANCHORED, &error, &offset, NULL);
  if (!row->pattern) {
    PCRE2_UCHAR message[128];
    pcre2_get_error_message(error, message, sizeof message);
    return arena_printf(arena, "the pattern is faulty: %s", message);
  }
  const char *effect = strtok_r(end, " ", &rest);
  unsigned index = 0;
  const char *problem =
      effect ? find_name(arena, "effect", effect_names, COUNT_OF(effect_names), effect, &index)
             : "an effect must follow the pattern";
  row->model.effect = index;
  for (char *field; !problem && (field = strtok_r(NULL, " ", &rest));) {
    const char *name = strsep(&field, "=");
    problem = find_name(arena, "field", key_names, KEY_COUNT, name, &index);
    if (problem)
      break;
    row->model.slots[index] = read_slot(index, field ? field : "");
    if (!row->model.slots[index].kind)
      problem = arena_printf(arena, "%s cannot be '%s'", name, field ? field : "");
  }
  return problem;
}

const char *check_model(Arena *arena, const char *text) {
  Row row = {0};
  const char *problem = read_row(arena, text, &row);
  pcre2_code_free(row.pattern);
  if (!problem && row.model.effect <= EFFECT_COMPARE_EXCHANGE && !row.model.slots[KEY_ADDRESS].kind)
    return "an access needs an address";
  return problem;
}

static void add_row(const char *text, bool is_users) {
  Row row = {.model.is_users = is_users};
  const char *problem = read_row(&table_arena, text, &row);
  if (problem)
    errx(EXIT_TROUBLE, "bad primitive '%s': %s", text, problem);
  PUSH(&table_arena, rows, row);
}

void load_models(Strings user_rows) {
  EACH (row, user_rows)
    add_row(*row, true);
  for (const EmbeddedFile *file = embedded_models; file->name; file++) {
    char *rest = arena_strdup(&table_arena, file->text);
    for (char *line; (line = strsep(&rest, "\n"));)
      if (*line && *line != '#')
        add_row(line, false);
  }
}

bool has_user_models(void) {
  return rows.items[0].model.is_users;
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
