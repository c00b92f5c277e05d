#include "common/nvcc/flags.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "common/report/sources.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum { DEEPEST_RESPONSE_FILE = 8, LARGEST_RESPONSE_FILE_MIB = 16 };

bool has_header_suffix(const char *path) {
  return !fnmatch("*.@(cuh|h|hh|hpp|hxx|inl)", path, FNM_EXTMATCH);
}

bool has_source_suffix(const char *path) {
  return has_header_suffix(path) || !fnmatch("*.@(cu|cpp|cc|cxx)", path, FNM_EXTMATCH);
}

// nvcc splits a value at each comma that is neither quoted nor escaped.
static Strings split_list(Arena *arena, const char *list, const char *separators) {
  Strings items = {0};
  char *out = arena_alloc(arena, strlen(list) + 1);
  const char *item = out;
  bool quoted = false;
  for (const char *at = list;; at++) {
    if (*at == '\\' && at[1] == ',') {
      *out++ = *++at;
    } else if (*at && (quoted || !strchr(separators, *at))) {
      quoted ^= *at == '"';
      *out++ = *at;
    } else {
      if (*item)
        PUSH(arena, items, item);
      item = ++out;
      if (!*at)
        return items;
    }
  }
}

static const char *add_target(Arena *arena, const char *name, SourceFlags *flags) {
  // These depend on the machine or the toolkit, and so state no target.
  if (!strcmp(name, "native") || after_prefix(name, "all"))
    return NULL;
  Target target = parse_target(name);
  if (!target.number)
    return arena_printf(arena, "'%s' is not an architecture; write it like sm_80", name);
  PUSH(arena, flags->targets, target);
  if (!flags->lowest_target || target.number < flags->lowest_target)
    flags->lowest_target = target.number;
  if (target.number > flags->highest_target)
    flags->highest_target = target.number;
  return NULL;
}

typedef struct {
  Arena *arena;
  FlagLine line;
  SourceFlags *flags;
  unsigned depth;
} Reader;

static const char *read_words(Reader reader, Strings words);

static const char *located(const Reader *reader, const char *path) {
  return reader->line.folder ? path_from(reader->arena, reader->line.folder, path) : path;
}

static void pass_whole(const Reader *reader, const char *name, const char *value) {
  PUSH(reader->arena, reader->flags->for_nvcc, name);
  if (value)
    PUSH(reader->arena, reader->flags->for_nvcc, value);
}

static void note_stray(const Reader *reader, const char *word) {
  reader->flags->stray = reader->flags->stray ? reader->flags->stray : word;
}

static void pass_on(const Reader *reader, const char *name, const char *item) {
  char *escaped = arena_alloc(reader->arena, 2 * strlen(item) + 1);
  bool is_quoted = false;
  for (char *out = escaped; *item; *out++ = *item++) {
    is_quoted ^= *item == '"';
    if (*item == ',' && !is_quoted)
      *out++ = '\\';
  }
  pass_whole(reader, name, escaped);
}

static const char *read_response_file(Reader reader, const char *name) {
  const char *path = located(&reader, name), *text = NULL;
  const char *problem = ++reader.depth > DEEPEST_RESPONSE_FILE
                            ? "it includes itself"
                            : read_text(reader.arena, path, LARGEST_RESPONSE_FILE_MIB, &text);
  Strings words = {0};
  if (!problem && !split_command(reader.arena, without_byte_order_mark(text), &words))
    problem = "a quote is not closed";
  return problem ? arena_printf(reader.arena, "cannot read the response file %s: %s", path, problem)
                 : read_words(reader, words);
}

static const char *add_item(const Reader *reader, const ValueFlag *flag, const char *item) {
  Arena *arena = reader->arena;
  SourceFlags *flags = reader->flags;
  const char *name = flag->short_name;
  switch (flag->kind) {
  case FLAG_FOLDER:
    name = "-I";
    PUSH(arena, flags->folders, item = located(reader, item));
    break;
  case FLAG_SYSTEM_FOLDER:
    name = "-isystem";
    PUSH(arena, flags->system_folders, item = located(reader, item));
    break;
  case FLAG_DEFINITION:
    if (!isalpha((unsigned char)*item) && *item != '_') {
      note_stray(reader, arena_printf(arena, "%s%s", name, item));
      return NULL;
    }
    PUSH(arena, flags->definitions, arena_printf(arena, "%s%s", name, item));
    break;
  case FLAG_FORCED_INCLUDE:
    // One that is not there is looked for like any header.
    item = exists(located(reader, item)) ? located(reader, item) : item;
    PUSH(arena, flags->forced_includes, item);
    break;
  case FLAG_ARCH: {
    // To clang, -arch names the host's processor.
    if (reader->line.is_for_clang && !strcmp(name, "-arch") && !parse_target(item).number)
      return NULL;
    const char *problem = add_target(arena, item, flags);
    if (!problem)
      pass_on(reader, "-arch", item);
    return problem;
  }
  case FLAG_RESPONSE_FILE:
    return read_response_file(*reader, item);
  default:
    item = name[1] == 'L' ? located(reader, item) : item;
  }
  pass_on(reader, name, item);
  return NULL;
}

// The preprocessor's flags count for device code too.
static void apply_host_flags(const Reader *reader, const char *list) {
  Strings words = split_list(reader->arena, list, ", ");
  for (size_t i = 0; i < words.count; i++) {
    const char *item = NULL;
    const ValueFlag *inner = match_flag(words.items[i], &item);
    if (inner && inner->kind < FLAG_STANDARD && (item || i + 1 < words.count))
      add_item(reader, inner, item ? item : words.items[++i]);
    else
      pass_on(reader, "-Xcompiler", words.items[i]);
  }
}

static void set_relocation(const Reader *reader, bool is_relocatable) {
  reader->flags->is_relocatable = is_relocatable;
  pass_whole(reader, "-rdc", is_relocatable ? "true" : "false");
}

static const char *apply_flag(const Reader *reader, const ValueFlag *flag, const char *value) {
  Arena *arena = reader->arena;
  const char *problem = NULL;
  switch (flag->kind) {
  case FLAG_OUTPUT:
    return NULL;
  case FLAG_PROGRAM:
    value = strchr(value, '/') && *value != '/' && reader->line.folder
                ? arena_printf(arena, "%s/%s", reader->line.folder, value)
                : value;
    // Falls through.
  case FLAG_BUILD:
    pass_whole(reader, flag->short_name, value);
    return NULL;
  case FLAG_RELOCATION:
    set_relocation(reader, !strcmp(value, "true"));
    return NULL;
  case FLAG_LANGUAGE:
    reader->flags->is_cuda = after_prefix(value, "cu");
    if (reader->flags->is_cuda)
      pass_whole(reader, "-x", "cu");
    return NULL;
  case FLAG_STANDARD:
    reader->flags->standard = value;
    pass_on(reader, "-std",
            after_prefix(value, "gnu") ? arena_printf(arena, "c%s", value + 3) : value);
    return NULL;
  case FLAG_GENCODE: {
    const char *arch = strstr(value, "arch="), *name = arch ? arch + strlen("arch=") : NULL;
    return name ? add_item(reader, &(ValueFlag){"-gencode", .kind = FLAG_ARCH},
                           arena_strndup(arena, name, strcspn(name, ",")))
                : arena_printf(arena, "-gencode '%s' has no arch=", value);
  }
  case FLAG_HOST:
    apply_host_flags(reader, value);
    return NULL;
  default:
    if (reader->line.is_for_clang && flag->kind != FLAG_ARCH)
      return add_item(reader, flag, value);
    Strings items = split_list(arena, value, ",");
    EACH (item, items)
      problem = problem ? problem : add_item(reader, flag, *item);
    return problem;
  }
}

// Of another compiler's switches, those that change what the program does.
static void translate_switch(const Reader *reader, const char *word) {
  const char *stream = after_prefix(word, "-fgpu-default-stream=");
  if (stream)
    pass_whole(reader, "-default-stream", stream);
  else if (!strcmp(word, "-fgpu-rdc"))
    set_relocation(reader, true);
  else if (after_prefix(word, "-xcu"))
    apply_flag(reader, &(ValueFlag){.kind = FLAG_LANGUAGE}, "cu");
  else if (!fnmatch("-@(O[0-3]|fopenmp|pthread|march=*|m@(avx|sse|fma|f16c)*)", word, FNM_EXTMATCH))
    pass_whole(reader, word, NULL);
}

static void apply_switch(const Reader *reader, const char *word) {
  if (reader->line.is_for_clang) {
    translate_switch(reader, word);
  } else if (!fnmatch("@(-dc|--device-c)", word, FNM_EXTMATCH)) {
    set_relocation(reader, true);
  } else if (!is_output_switch(word)) {
    if (!is_build_switch(word) && !is_host_switch(word))
      note_stray(reader, word);
    pass_whole(reader, word, NULL);
  }
}

static void apply_operand(const Reader *reader, const char *word) {
  // The compiler and its source, as in a line that was pasted, or the value of -Werror.
  bool is_idle = has_source_suffix(word) ||
                 !fnmatch("@(?(*/)nvcc|all-warnings|cross-execution-space-call|reorder|"
                          "default-stream-launch|deprecated-declarations|missing-launch-bounds|"
                          "ext-lambda-captures-this)?(,*)",
                          word, FNM_EXTMATCH);
  if (!reader->line.is_for_clang && !fnmatch("*.@(o|a|so*(.[0-9]*))", word, FNM_EXTMATCH))
    pass_whole(reader, located(reader, word), NULL);
  else if (!is_idle)
    note_stray(reader, word);
}

// A faulty flag does not cost those after it.
static const char *read_words(Reader reader, Strings words) {
  const char *first_problem = NULL;
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i], *value = NULL, *problem = NULL;
    const ValueFlag *flag = match_flag(word, &value);
    if (*word == '@')
      problem = read_response_file(reader, word + 1);
    else if (*word != '-')
      apply_operand(&reader, word);
    else if (!flag || (reader.line.is_for_clang && flag->kind == FLAG_BUILD))
      apply_switch(&reader, word);
    else if (!value && i + 1 == words.count)
      problem = arena_printf(reader.arena, "%s needs a value", word);
    else
      problem = apply_flag(&reader, flag, value ? value : words.items[++i]);
    first_problem = first_problem ? first_problem : problem;
  }
  return first_problem;
}

const char *read_flags(Arena *arena, FlagLine line, SourceFlags *flags) {
  return read_words((Reader){arena, line, flags, 0}, line.words);
}
