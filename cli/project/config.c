#include "cli/project/config.h"

#include "analyzer/ir/models.h"
#include "cli/project/flag_words.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/nvcc/flags.h"
#include "common/report/catalog.h"
#include "common/report/sources.h"

#include <fnmatch.h>
#include <string.h>
#include <yaml.h>

#define CONFIG_NAME ".cudalint.yaml"
#define OTHER_NAME ".cudalint.yml"
enum { LARGEST_CONFIG_MIB = 1 };

typedef struct {
  Arena *arena;
  yaml_document_t document;
  const char *path, *problem;
  Config *config;
} Reader;

static void complain(Reader *reader, const yaml_node_t *node, const char *problem) {
  if (problem && !reader->problem)
    reader->problem =
        arena_printf(reader->arena, "%s:%zu: %s", reader->path, node->start_mark.line + 1, problem);
}

static void note_slip(Reader *reader, const yaml_node_t *node, const char *slip) {
  if (!reader->config->slip)
    reader->config->slip =
        arena_printf(reader->arena, "%s:%zu: %s", reader->path, node->start_mark.line + 1, slip);
}

static const yaml_node_t *node_at(Reader *reader, int index) {
  return yaml_document_get_node(&reader->document, index);
}

static bool is_empty(const yaml_node_t *node) {
  return node->type == YAML_SCALAR_NODE && !node->data.scalar.length;
}

static const char *read_word(Reader *reader, const yaml_node_t *node) {
  if (node->type == YAML_SCALAR_NODE)
    return arena_strdup(reader->arena, (const char *)node->data.scalar.value);
  complain(reader, node, "a single value belongs here");
  return "";
}

typedef const char *Checker(Arena *arena, const char *item);

// One item may stand for a list.
static Strings read_list(Reader *reader, const yaml_node_t *node, Checker *check) {
  bool is_list = node->type == YAML_SEQUENCE_NODE;
  ptrdiff_t count =
      is_list ? node->data.sequence.items.top - node->data.sequence.items.start : !is_empty(node);
  Strings items = {0};
  for (ptrdiff_t i = 0; i < count; i++) {
    const yaml_node_t *item = is_list ? node_at(reader, node->data.sequence.items.start[i]) : node;
    PUSH(reader->arena, items, read_word(reader, item));
    complain(reader, item, check ? check(reader->arena, LAST(items)) : NULL);
  }
  return items;
}

static unsigned read_choice(Reader *reader, const yaml_node_t *node, const char *what,
                            const char *const *names, unsigned count) {
  const char *word = read_word(reader, node), *all = "";
  Strings known = {0};
  for (unsigned i = 0; i < count; i++) {
    if (!strcmp(word, names[i]))
      return i;
    PUSH(reader->arena, known, names[i]);
    all = arena_printf(reader->arena, "%s%s%s", all, i ? ", " : "; use one of ", names[i]);
  }
  const char *hint = suggestion(reader->arena, word, known);
  complain(reader, node,
           arena_printf(reader->arena, "there is no %s '%s'%s", what, word, *hint ? hint : all));
  return 0;
}

static void read_pairs(Reader *reader, const yaml_node_t *node,
                       void (*read)(Reader *, const yaml_node_t *, const yaml_node_t *)) {
  if (node->type != YAML_MAPPING_NODE) {
    complain(reader, node, is_empty(node) ? NULL : "lines of the form `key: value` belong here");
    return;
  }
  Strings seen = {0};
  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++) {
    const yaml_node_t *key = node_at(reader, pair->key);
    const char *name = read_word(reader, key);
    if (lists_text(seen, name))
      complain(reader, key, arena_printf(reader->arena, "'%s' is given twice", name));
    PUSH(reader->arena, seen, name);
    read(reader, key, node_at(reader, pair->value));
  }
}

static void read_severity(Reader *reader, const yaml_node_t *key, const yaml_node_t *value) {
  SeverityChoice choice = {
      read_word(reader, key),
      read_choice(reader, value, "severity", severity_names, COUNT_OF(severity_names))};
  complain(reader, key, check_rule_id(reader->arena, choice.rule));
  PUSH(reader->arena, reader->config->severities, choice);
}

static void read_config_flags(Reader *reader, const yaml_node_t *value) {
  Config *config = reader->config;
  Strings items = read_list(reader, value, NULL);
  EACH (item, items) {
    if (value->type != YAML_SCALAR_NODE)
      add_flag_item(reader->arena, *item, &config->flags);
    else if (!add_flag_line(reader->arena, *item, &config->flags))
      complain(reader, value, "a quote is not closed");
  }
  SourceFlags flags = {0};
  complain(reader, value,
           read_flags(reader->arena, (FlagLine){.words = config->flags, .folder = config->folder},
                      &flags));
  if (flags.stray)
    note_slip(reader, value, arena_printf(reader->arena, "'%s' is no flag of nvcc", flags.stray));
}

// Links stay, since a virtual environment's interpreter is one.
static const char *located(const Reader *reader, const char *path) {
  return *path == '/' ? path : arena_printf(reader->arena, "%s/%s", reader->config->folder, path);
}

static void read_setting(Reader *reader, const yaml_node_t *key, const yaml_node_t *value) {
  enum { SELECT, IGNORE, SEVERITY, EXCLUDE, FLAGS, PRIMITIVES, PYTHON, BASELINE, BUILD };
  static const char *const keys[] = {"select",     "ignore", "severity", "exclude", "flags",
                                     "primitives", "python", "baseline", "build"};
  Config *config = reader->config;
  switch (read_choice(reader, key, "key", keys, COUNT_OF(keys))) {
  case SELECT:
    config->select = read_list(reader, value, check_rule_id);
    break;
  case IGNORE:
    config->ignore = read_list(reader, value, check_rule_id);
    break;
  case SEVERITY:
    read_pairs(reader, value, read_severity);
    break;
  case EXCLUDE:
    config->exclude = read_list(reader, value, NULL);
    break;
  case FLAGS:
    read_config_flags(reader, value);
    break;
  case PRIMITIVES:
    config->primitives = read_list(reader, value, check_model);
    break;
  case PYTHON:
    config->python = is_empty(value) ? NULL : read_word(reader, value);
    if (config->python && strchr(config->python, '/'))
      config->python = located(reader, config->python);
    break;
  case BASELINE:
    config->baseline = is_empty(value) ? NULL : located(reader, read_word(reader, value));
    break;
  default:
    config->build_folder = is_empty(value) ? NULL : located(reader, read_word(reader, value));
  }
}

static bool has_file(Arena *arena, const char *folder, const char *name) {
  return exists(arena_printf(arena, "%s/%s", folder, name));
}

static void check_for_more_documents(Reader *reader, yaml_parser_t *parser) {
  yaml_document_t more;
  if (!yaml_parser_load(parser, &more))
    return;
  const yaml_node_t *root = yaml_document_get_root_node(&more);
  if (root && !is_empty(root))
    note_slip(reader, root,
              "this follows a `---`, which starts another document, and was left out");
  yaml_document_delete(&more);
}

static const char *read_config(Arena *arena, Config *config) {
  bool has_usual_name = has_file(arena, config->folder, CONFIG_NAME);
  Reader reader = {
      arena, .path = path_from(arena, config->folder, has_usual_name ? CONFIG_NAME : OTHER_NAME),
      .config = config};
  if (has_usual_name && has_file(arena, config->folder, OTHER_NAME))
    config->slip = arena_printf(
        arena, "%s is read, and the " OTHER_NAME " beside it is not; keep one", reader.path);
  const char *text = NULL, *problem = read_text(arena, reader.path, LARGEST_CONFIG_MIB, &text);
  if (problem)
    return arena_printf(arena, "cannot read %s: %s", reader.path, problem);
  text = as_utf8(arena, without_byte_order_mark(text));
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
  if (yaml_parser_load(&parser, &reader.document)) {
    const yaml_node_t *root = yaml_document_get_root_node(&reader.document);
    if (root)
      read_pairs(&reader, root, read_setting);
    yaml_document_delete(&reader.document);
    check_for_more_documents(&reader, &parser);
  } else {
    reader.problem = arena_printf(arena, "%s:%zu: not YAML: %s", reader.path,
                                  parser.problem_mark.line + 1, parser.problem);
  }
  yaml_parser_delete(&parser);
  return reader.problem;
}

const char *find_config(Arena *arena, Map *known, const char *folder, const Config **config) {
  static const Config none;
  folder = resolved_path(arena, folder);
  const char *other = folder_holding(arena, folder, OTHER_NAME);
  folder = folder_holding(arena, folder, CONFIG_NAME);
  folder = other && (!folder || strlen(other) > strlen(folder)) ? other : folder;
  *config = folder ? map_get(known, folder, strlen(folder)) : &none;
  if (!folder || *config)
    return NULL;
  Config *fresh = NEW(arena, Config);
  fresh->folder = folder;
  *config = *map_slot(arena, known, folder, strlen(folder)) = fresh;
  return read_config(arena, fresh);
}

static bool matches_from(const char *pattern, const char *path, bool may_skip_folders) {
  for (; path; path = may_skip_folders && strchr(path, '/') ? strchr(path, '/') + 1 : NULL)
    if (!fnmatch(pattern, path, FNM_LEADING_DIR | (strstr(pattern, "**") ? 0 : FNM_PATHNAME)))
      return true;
  return false;
}

// As in .gitignore, a pattern with no slash but at its end matches at any depth.
bool is_excluded(Arena *arena, const Config *config, const char *path) {
  path = config->exclude.count ? path_within(config->folder, resolved_path(arena, path)) : "/";
  EACH (written, config->exclude) {
    char *pattern = arena_strdup(arena, *written), *inner = strstr(pattern, "/**/");
    size_t length = strlen(pattern);
    if (length && pattern[length - 1] == '/')
      pattern[length - 1] = '\0';
    if (inner)
      memmove(inner + 3, inner + 4, strlen(inner + 4) + 1);
    const char *floating = after_prefix(pattern, "**/"), *rooted = after_prefix(pattern, "./");
    rooted = rooted ? rooted : pattern + (*pattern == '/');
    if (*path != '/' &&
        matches_from(floating ? floating : rooted, path, floating || !strchr(pattern, '/')))
      return true;
  }
  return false;
}

// A choice on the command line goes before the configured one.
bool is_rule_wanted(const Options *options, const Config *config, const char *rule) {
  return is_rule_selected(options, rule) &&
         (options->select.count || ((!config->select.count || lists_text(config->select, rule)) &&
                                    !lists_text(config->ignore, rule)));
}
