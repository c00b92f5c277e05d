#include "common/nvcc_flags.h"

#include "common/files.h"
#include "common/process.h"
#include "common/sources.h"
#include "common/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
  FLAG_FOLDER,
  FLAG_SYSTEM_FOLDER,
  FLAG_DEFINITION,
  FLAG_FORCED_INCLUDE,
  FLAG_STANDARD,
  FLAG_ARCH,
  FLAG_GENCODE,
  FLAG_LIBRARY,
  FLAG_HOST,
  FLAG_RESPONSE_FILE,
  FLAG_OTHER,
} FlagKind;

enum { DEEPEST_RESPONSE_FILE = 8, LARGEST_RESPONSE_FILE_MIB = 16 };

typedef struct {
  const char *short_name, *long_name;
  FlagKind kind;
} ValueFlag;

// The flags that take a value: nvcc's, and those of clang that say the same.
static const ValueFlag value_flags[] = {
    {"-I", "--include-path", FLAG_FOLDER},
    {"-iquote", "-iquote", FLAG_FOLDER},
    {"-isystem", "--system-include", FLAG_SYSTEM_FOLDER},
    {"-idirafter", "-idirafter", FLAG_SYSTEM_FOLDER},
    {"-D", "--define-macro", FLAG_DEFINITION},
    {"-U", "--undefine-macro", FLAG_DEFINITION},
    {"-include-pch", "-include-pch", FLAG_OTHER},
    {"-include", "--pre-include", FLAG_FORCED_INCLUDE},
    {"-std", "--std", FLAG_STANDARD},
    {"-arch", "--gpu-architecture", FLAG_ARCH},
    {"--cuda-gpu-arch", "--offload-arch", FLAG_ARCH},
    {"-gencode", "--generate-code", FLAG_GENCODE},
    {"-Xcompiler", "--compiler-options", FLAG_HOST},
    {"-optf", "--options-file", FLAG_RESPONSE_FILE},
    {"-Xclang", "-mllvm", FLAG_OTHER},
    {"-code", "--gpu-code", FLAG_OTHER},
    {"-o", "--output-file", FLAG_OTHER},
    {"-x", "--x", FLAG_OTHER},
    {"-t", "--threads", FLAG_OTHER},
    {"-L", "--library-path", FLAG_LIBRARY},
    {"-l", "--library", FLAG_LIBRARY},
    {"-MT", "--dependency-target-name", FLAG_OTHER},
    {"-MF", "--dependency-output", FLAG_OTHER},
    {"-ccbin", "--compiler-bindir", FLAG_OTHER},
    {"-rdc", "--relocatable-device-code", FLAG_OTHER},
    {"-cudart", "--cudart", FLAG_OTHER},
    {"-maxrregcount", "--maxrregcount", FLAG_OTHER},
    {"-default-stream", "--default-stream", FLAG_OTHER},
    {"-Xlinker", "--linker-options", FLAG_OTHER},
    {"-Xptxas", "--ptxas-options", FLAG_OTHER},
    {"-Xnvlink", "--nvlink-options", FLAG_OTHER},
    {"-Xcudafe", "--Xcudafe", FLAG_OTHER},
};

// Leaves `value` NULL when it is the next word.
static const ValueFlag *match_flag(const char *word, const char **value) {
  for (const ValueFlag *flag = value_flags; flag < value_flags + COUNT_OF(value_flags); flag++) {
    const char *rest = after_prefix(word, flag->long_name);
    bool may_be_joined = (!rest || flag->long_name[1] != '-') &&
                         (flag->kind < FLAG_STANDARD || flag->kind == FLAG_LIBRARY);
    rest = rest ? rest : after_prefix(word, flag->short_name);
    // Of nvcc's own flags, these would pass for -l with a joined value.
    if (flag->kind == FLAG_LIBRARY &&
        !fnmatch("-@(lineinfo|lib|link|lto*|ldir)", word, FNM_EXTMATCH))
      continue;
    if (rest && (!*rest || *rest == '=' || may_be_joined)) {
      *value = *rest ? rest + (*rest == '=') : NULL;
      return flag;
    }
  }
  return NULL;
}

bool nvcc_flag_takes_next_word(const char *word) {
  const char *value = NULL;
  return match_flag(word, &value) && !value;
}

bool is_source_flag(const char *word) {
  const char *value = NULL;
  const ValueFlag *flag = match_flag(word, &value);
  return flag && flag->kind < FLAG_LIBRARY;
}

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
  const char *digits = after_prefix(name, "sm_");
  digits = digits ? digits : after_prefix(name, "compute_");
  char *suffix = NULL;
  unsigned long target = digits ? strtoul(digits, &suffix, 10) : 0;
  if (target < 10 || target > 999)
    return arena_printf(arena, "'%s' is not an architecture; write it like sm_80", name);
  if (!flags->lowest_target || target < flags->lowest_target)
    flags->lowest_target = (unsigned)target;
  if (target >= flags->highest_target) {
    flags->highest_target = (unsigned)target;
    flags->has_specific_features = isalpha((unsigned char)*suffix);
  }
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

static void pass_on(const Reader *reader, const char *name, const char *item) {
  char *escaped = arena_alloc(reader->arena, 2 * strlen(item) + 1);
  bool is_quoted = false;
  for (char *out = escaped; *item; *out++ = *item++) {
    is_quoted ^= *item == '"';
    if (*item == ',' && !is_quoted)
      *out++ = '\\';
  }
  PUSH(reader->arena, reader->flags->for_nvcc, name);
  PUSH(reader->arena, reader->flags->for_nvcc, escaped);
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
    PUSH(arena, flags->definitions, arena_printf(arena, "%s%s", name, item));
    break;
  case FLAG_FORCED_INCLUDE:
    // One that is not there is looked for like any header.
    item = exists(located(reader, item)) ? located(reader, item) : item;
    PUSH(arena, flags->forced_includes, item);
    break;
  case FLAG_ARCH:
    pass_on(reader, "-arch", item);
    return add_target(arena, item, flags);
  case FLAG_RESPONSE_FILE:
    return read_response_file(*reader, item);
  default:
    item = name[1] == 'L' ? located(reader, item) : item;
  }
  pass_on(reader, name, item);
  return NULL;
}

static const char *apply_flag(const Reader *reader, const ValueFlag *flag, const char *value) {
  Arena *arena = reader->arena;
  const char *problem = NULL;
  switch (flag->kind) {
  case FLAG_OTHER:
    return NULL;
  case FLAG_STANDARD:
    reader->flags->standard = value;
    pass_on(reader, "-std",
            after_prefix(value, "gnu") ? arena_printf(arena, "c%s", value + 3) : value);
    return NULL;
  case FLAG_GENCODE: {
    const char *arch = strstr(value, "arch="), *name = arch ? arch + strlen("arch=") : NULL;
    return name ? add_item(reader, &(ValueFlag){.kind = FLAG_ARCH},
                           arena_strndup(arena, name, strcspn(name, ",")))
                : arena_printf(arena, "-gencode '%s' has no arch=", value);
  }
  case FLAG_HOST: {
    Strings words = split_list(arena, value, ", ");
    for (size_t i = 0; i < words.count; i++) {
      const char *item = NULL;
      const ValueFlag *inner = match_flag(words.items[i], &item);
      if (inner && inner->kind < FLAG_STANDARD && (item || i + 1 < words.count))
        add_item(reader, inner, item ? item : words.items[++i]);
    }
    return NULL;
  }
  default:
    if (reader->line.is_for_clang && flag->kind != FLAG_ARCH)
      return add_item(reader, flag, value);
    Strings items = split_list(arena, value, ",");
    EACH (item, items)
      problem = problem ? problem : add_item(reader, flag, *item);
    return problem;
  }
}

// Device code may not build without these.
static void apply_switch(Arena *arena, const char *word, SourceFlags *flags) {
  static const char *const switches[] = {"extended-lambda", "expt-extended-lambda",
                                         "expt-relaxed-constexpr"};
  for (size_t i = 0; i < COUNT_OF(switches); i++)
    if (!strcmp(word + strspn(word, "-"), switches[i]))
      PUSH(arena, flags->for_nvcc, word);
}

static const char *read_words(Reader reader, Strings words) {
  const char *problem = NULL;
  for (size_t i = 0; i < words.count && !problem; i++) {
    const char *word = words.items[i], *value = NULL;
    const ValueFlag *flag = match_flag(word, &value);
    apply_switch(reader.arena, word, reader.flags);
    if (*word == '@')
      problem = read_response_file(reader, word + 1);
    else if (flag && !value && i + 1 == words.count)
      problem = arena_printf(reader.arena, "%s needs a value", word);
    else if (flag)
      problem = apply_flag(&reader, flag, value ? value : words.items[++i]);
  }
  return problem;
}

const char *read_flags(Arena *arena, FlagLine line, SourceFlags *flags) {
  return read_words((Reader){arena, line, flags, 0}, line.words);
}
