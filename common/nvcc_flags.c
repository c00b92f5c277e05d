#include "common/nvcc_flags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum { FLAG_LIST, FLAG_STANDARD, FLAG_ARCH, FLAG_GENCODE, FLAG_HOST, FLAG_OTHER } FlagKind;

typedef struct {
  const char *short_name, *long_name;
  FlagKind kind;
} ValueFlag;

// The flags that take a value. A list flag has the same short name in clang.
static const ValueFlag value_flags[] = {
    {"-I", "--include-path", FLAG_LIST},
    {"-D", "--define-macro", FLAG_LIST},
    {"-U", "--undefine-macro", FLAG_LIST},
    {"-include", "--pre-include", FLAG_LIST},
    {"-isystem", "--system-include", FLAG_LIST},
    {"-std", "--std", FLAG_STANDARD},
    {"-arch", "--gpu-architecture", FLAG_ARCH},
    {"-gencode", "--generate-code", FLAG_GENCODE},
    {"-Xcompiler", "--compiler-options", FLAG_HOST},
    {"-code", "--gpu-code", FLAG_OTHER},
    {"-o", "--output-file", FLAG_OTHER},
    {"-x", "--x", FLAG_OTHER},
    {"-t", "--threads", FLAG_OTHER},
    {"-L", "--library-path", FLAG_OTHER},
    {"-l", "--library", FLAG_OTHER},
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

static const char *after_prefix(const char *word, const char *prefix) {
  return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

// Leaves `value` NULL when it is the next word.
static const ValueFlag *match_flag(const char *word, const char **value) {
  for (const ValueFlag *flag = value_flags; flag < value_flags + COUNT_OF(value_flags); flag++) {
    const char *rest = after_prefix(word, flag->long_name);
    bool may_be_joined = !rest && flag->kind == FLAG_LIST;
    rest = rest ? rest : after_prefix(word, flag->short_name);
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
  return flag && flag->kind < FLAG_HOST;
}

bool has_source_suffix(const char *path) {
  static const char *const suffixes[] = {".cu",  ".cuh", ".h",  ".hpp", ".hxx",
                                         ".inl", ".cpp", ".cc", ".cxx"};
  const char *suffix = strrchr(path, '.');
  for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
    if (!strcmp(suffix, suffixes[i]))
      return true;
  return false;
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

static void add_list(Arena *arena, const ValueFlag *flag, const char *list, SourceFlags *flags) {
  Strings items = split_list(arena, list, ",");
  EACH (item, items) {
    PUSH(arena, flags->preprocessor, flag->short_name);
    PUSH(arena, flags->preprocessor, *item);
  }
}

static const char *apply_flag(Arena *arena, const ValueFlag *flag, const char *value,
                              SourceFlags *flags) {
  switch (flag->kind) {
  case FLAG_LIST:
    add_list(arena, flag, value, flags);
    return NULL;
  case FLAG_STANDARD:
    flags->standard = value;
    return NULL;
  case FLAG_ARCH:
    return add_target(arena, value, flags);
  case FLAG_GENCODE: {
    const char *arch = strstr(value, "arch=");
    return arch ? add_target(arena, arch + strlen("arch="), flags)
                : arena_printf(arena, "-gencode '%s' has no arch=", value);
  }
  case FLAG_HOST: {
    Strings host_words = split_list(arena, value, ", ");
    EACH (word, host_words) {
      const char *joined = NULL;
      const ValueFlag *inner = match_flag(*word, &joined);
      if (inner && inner->kind == FLAG_LIST && joined)
        add_list(arena, inner, joined, flags);
    }
    return NULL;
  }
  default:
    return NULL;
  }
}

// Libraries test for the macros that these switches define.
static void apply_switch(Arena *arena, const char *word, SourceFlags *flags) {
  static const struct {
    const char *name, *definition;
  } switches[] = {{"extended-lambda", "-D__CUDACC_EXTENDED_LAMBDA__"},
                  {"expt-extended-lambda", "-D__CUDACC_EXTENDED_LAMBDA__"},
                  {"expt-relaxed-constexpr", "-D__CUDACC_RELAXED_CONSTEXPR__"}};
  for (size_t i = 0; i < COUNT_OF(switches); i++)
    if (!strcmp(word + strspn(word, "-"), switches[i].name))
      PUSH(arena, flags->preprocessor, switches[i].definition);
}

const char *read_nvcc_flags(Arena *arena, Strings words, SourceFlags *flags) {
  for (size_t i = 0; i < words.count; i++) {
    const char *value = NULL;
    const ValueFlag *flag = match_flag(words.items[i], &value);
    apply_switch(arena, words.items[i], flags);
    if (!flag)
      continue;
    if (!value && i + 1 == words.count)
      return arena_printf(arena, "%s needs a value", words.items[i]);
    const char *problem = apply_flag(arena, flag, value ? value : words.items[++i], flags);
    if (problem)
      return problem;
  }
  return NULL;
}
