#include "verifier/build/nvcc.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Every toolkit that we support builds for this and later targets.
enum { FIRST_SURE_TARGET = 75 };

// One attempt at a build.
typedef struct {
  Arena *arena;
  const Build *build;
  bool links_device_code; // As -rdc asks.
  bool watches_host;
  const char *log; // What nvcc said when it failed.
} Builder;

const char *find_nvcc(Arena *arena) {
  const char *toolkit = find_toolkit(arena);
  const char *nvcc = toolkit ? arena_printf(arena, "%s/bin/nvcc", toolkit) : NULL;
  return nvcc && !access(nvcc, X_OK) ? nvcc : NULL;
}

bool is_host_unit(const Build *build, size_t index) {
  const BuildUnit *unit = &build->units.items[index];
  return (index || !build->harness) && !unit->flags.is_cuda &&
         !fnmatch("*.@(cpp|cc|cxx)", unit->path, FNM_EXTMATCH);
}

static void add_words(Arena *arena, Strings *words, const char *const *more) {
  for (; *more; more++)
    PUSH(arena, *words, *more);
}
#define ADD(builder, words, ...)                                                                   \
  add_words((builder)->arena, words, (const char *const[]){__VA_ARGS__, NULL})

static const char *in_folder(const Builder *builder, const char *name, size_t index,
                             const char *suffix) {
  return arena_printf(builder->arena, "%s/%s%zu%s", builder->build->folder, name, index, suffix);
}

// Leaves what it said in `log`.
static bool run_nvcc(Builder *builder, Strings words) {
  Arena *arena = builder->arena;
  Command command = {.output_path = arena_printf(arena, "%s/nvcc.log", builder->build->folder)};
  ADD(builder, &command.words, find_nvcc(arena), "-w", "-forward-unknown-to-host-compiler");
  EACH (word, words)
    PUSH(arena, command.words, *word);
  PUSH(arena, command.environment, arena_printf(arena, "TMPDIR=%s", builder->build->folder));
  bool has_worked = run_command(arena, command);
  builder->log = read_file(arena, command.output_path, NULL);
  return has_worked;
}

// CUDA 13 knows no target before 75.
static Target nearest_target(Builder *builder, Target wanted) {
  Strings words = {0};
  ADD(builder, &words, "--list-gpu-arch");
  if (wanted.number >= FIRST_SURE_TARGET || !run_nvcc(builder, words))
    return wanted;
  unsigned nearest = FIRST_SURE_TARGET;
  for (const char *line = builder->log; line; line = next_line(line)) {
    unsigned known = parse_target(line).number;
    nearest = known >= wanted.number && known < nearest ? known : nearest;
  }
  return (Target){nearest, 0};
}

// The user's own -gencode may keep no PTX, and -arch=sm_90a would compile for sm_90 as well.
static const char *target_flag(Builder *builder, const BuildUnit *unit) {
  Arena *arena = builder->arena;
  const char *digits = target_digits(arena, nearest_target(builder, unit->target));
  // Only ptxas tells that a function of another file is called.
  const char *machine_code = builder->build->runtime && !unit->flags.is_relocatable
                                 ? ""
                                 : arena_printf(arena, "sm_%s,", digits);
  return arena_printf(arena, "-gencode=arch=compute_%s,code=[%scompute_%s]", digits, machine_code,
                      digits);
}

static bool is_for_compiling(const char *flag) {
  return *flag == '-' && fnmatch("-@(arch|x|rdc|l|L|Xlinker|Xnvlink)", flag, FNM_EXTMATCH);
}

static bool is_for_linking(const char *flag) {
  return *flag != '-' || is_host_switch(flag) ||
         !fnmatch("-@(l|L|Xlinker|Xnvlink|Xcompiler|ccbin|cudadevrt|allow-unsupported-compiler)",
                  flag + (flag[1] == '-'), FNM_EXTMATCH);
}

static void add_own_flags(Builder *builder, const BuildUnit *unit, bool (*is_wanted)(const char *),
                          Strings *words) {
  Strings flags = unit->flags.for_nvcc;
  for (size_t i = 0; i < flags.count; i++) {
    const char *flag = flags.items[i];
    const char *value =
        nvcc_flag_takes_next_word(flag) && i + 1 < flags.count ? flags.items[++i] : NULL;
    if (is_wanted(flag))
      ADD(builder, words, flag, value);
  }
}

// nvcc hands its file names to a shell, so it gets only names of our own: each source is included
// from a file in the build folder. That file also lets a header be built, and holds the harness.
static const char *add_source(Builder *builder, size_t index, Strings *words) {
  Arena *arena = builder->arena;
  const Build *build = builder->build;
  const char *source = build->units.items[index].path, *harness = index ? NULL : build->harness;
  if (access(source, R_OK))
    return arena_printf(arena, "cannot read %s: %s", source, strerror(errno));
  // The headers beside a source that is a link are those beside the link.
  const char *path = arena_printf(arena, "%s/%s", resolved_path(arena, folder_of(arena, source)),
                                  basename(source));
  if (strpbrk(path, "\"\n\r"))
    return arena_printf(arena, "nvcc cannot build %s, whose path holds a quote or a line break",
                        source);
  const char *unit = in_folder(builder, "unit", index, is_host_unit(build, index) ? ".cpp" : ".cu");
  FILE *file = fopen(unit, "we");
  // Clang would not tell the hooks which accesses are volatile.
  if (file)
    fprintf(file, "%s#include \"%s\"\n%s",
            builder->watches_host ? "#ifdef __clang__\n#error\n#endif\n" : "", path,
            harness ? harness : "");
  if (!file || fclose(file))
    return arena_printf(arena, "cannot write %s: %s", unit, strerror(errno));
  PUSH(arena, *words, unit);
  return NULL;
}

static const char *describe_failure(const Builder *builder, size_t index) {
  return arena_printf(
      builder->arena,
      "%s did not build%s; flags that nvcc needs, such as -arch, -I or -l, go after --",
      builder->build->units.items[index].path,
      builder->build->harness ? " with the generated harness" : "");
}

static const char *compile(Builder *builder, size_t index, const char *mode, const char *output) {
  const BuildUnit *unit = &builder->build->units.items[index];
  Strings words = {0};
  builder->log = NULL;
  const char *problem = add_source(builder, index, &words);
  if (problem)
    return problem;
  ADD(builder, &words, mode, "-o", output, "-lineinfo", target_flag(builder, unit));
  if (builder->build->dependency_file)
    ADD(builder, &words, "-MD", "-MF", builder->build->dependency_file);
  // CUB would launch from the device, which does need linking.
  if (unit->flags.is_relocatable && !builder->links_device_code)
    ADD(builder, &words, "-D__CUDACC_RDC__", "-DCUB_DISABLE_CDP");
  else if (unit->flags.is_relocatable)
    ADD(builder, &words, "-rdc=true");
  // A file with no main is part of something larger, which its host functions may call.
  if (builder->build->harness)
    ADD(builder, &words, "-Xcompiler=-ffunction-sections,-fdata-sections");
  if (builder->build->host_library)
    ADD(builder, &words, "-Xcompiler=-g1");
  if (builder->watches_host)
    ADD(builder, &words,
        "-Xcompiler=-fsanitize=thread,-U__SANITIZE_THREAD__,--param=tsan-distinguish-volatile=1,"
        "--param=tsan-instrument-func-entry-exit=0");
  add_own_flags(builder, unit, is_for_compiling, &words);
  return run_nvcc(builder, words) ? NULL : describe_failure(builder, index);
}

static const char *add_library(Builder *builder, const char *path, const char *flag,
                               Strings *words) {
  const Build *build = builder->build;
  const char *link = arena_printf(builder->arena, "%s%s", build->folder, strrchr(path, '/'));
  if (symlink(path, link) && errno != EEXIST)
    return arena_printf(builder->arena, "cannot write %s: %s", link, strerror(errno));
  ADD(builder, words, flag, link,
      arena_printf(builder->arena, "-Xlinker=-rpath=%s", build->folder));
  return NULL;
}

static const char *run_linker(Builder *builder, Strings words) {
  const Build *build = builder->build;
  for (size_t i = 0; i < build->units.count; i++) {
    const BuildUnit *unit = &build->units.items[i];
    const char *target = target_flag(builder, unit);
    if (!is_host_unit(build, i) && !lists_text(words, target))
      ADD(builder, &words, target);
    add_own_flags(builder, unit, is_for_linking, &words);
  }
  // nvcc from PyPI looks in lib64, while its libraries lie in lib.
  ADD(builder, &words, arena_printf(builder->arena, "-L%s/lib", find_toolkit(builder->arena)));
  return run_nvcc(builder, words) ? NULL : describe_failure(builder, 0);
}

// With -cudart=none, nvcc leaves this step out.
static const char *link_device_code(Builder *builder, Strings *objects) {
  Strings words = {objects->items, objects->count, objects->count};
  const char *linked = in_folder(builder, "linked", 0, ".o");
  ADD(builder, &words, "-dlink", "-o", linked);
  PUSH(builder->arena, *objects, linked);
  return run_linker(builder, words);
}

static const char *compile_and_link(Builder *builder, const char *path) {
  const Build *build = builder->build;
  Strings words = {0};
  const char *problem = NULL;
  for (size_t i = 0; i < build->units.count && !problem; i++) {
    PUSH(builder->arena, words, in_folder(builder, "unit", i, ".o"));
    problem = compile(builder, i, "-c", LAST(words));
  }
  if (!problem && build->runtime && builder->links_device_code)
    problem = link_device_code(builder, &words);
  // The stand-in comes before the user's libraries, so that it answers for those that need a GPU.
  if (!problem && build->runtime)
    problem = add_library(builder, build->runtime, "-cudart=none", &words);
  if (!problem && builder->watches_host)
    problem = add_library(builder, build->host_library,
                          "-Xlinker=--wrap=memcpy,--wrap=memmove,--wrap=memset", &words);
  if (problem)
    return problem;
  ADD(builder, &words, "-o", path);
  if (build->harness)
    ADD(builder, &words, "-Xlinker=--gc-sections");
  return run_linker(builder, words);
}

static const char *concluded(const Builder *builder, const char *problem) {
  const char *error = problem && builder->log ? strstr(builder->log, "error") : NULL;
  if (builder->build->is_quiet && error) {
    while (error > builder->log && error[-1] != '\n')
      error--;
    return arena_printf(builder->arena, "nvcc cannot build it: %.*s", (int)strcspn(error, "\n"),
                        error);
  }
  if (problem && builder->log && !builder->build->is_quiet)
    fputs(printable_lines(builder->arena, builder->log), stderr);
  return problem;
}

// On a GPU, linked device code leaves no PTX to watch. Where nothing crosses between its files, the
// program is the same without.
const char *build_executable(Arena *arena, const Build *build, const char **path) {
  Builder builder = {arena, build, .watches_host = build->host_library};
  const char *name = build->units.items->path;
  *path = arena_printf(arena, "%s/program", build->folder);
  say_progress("building %s", name);
  const char *problem = compile_and_link(&builder, *path);
  // The user's compiler, or a sanitizer of their own, may rule the hooks out.
  if (problem && builder.watches_host) {
    builder.watches_host = false;
    problem = compile_and_link(&builder, *path);
  }
  EACH (unit, build->units)
    builder.links_device_code |= problem && unit->flags.is_relocatable;
  if (builder.links_device_code)
    problem = compile_and_link(&builder, *path);
  return concluded(&builder, problem);
}

const char *build_ptx(Arena *arena, const Build *build, size_t index, const char **ptx) {
  Builder builder = {arena, build, .links_device_code = true};
  const char *path = in_folder(&builder, "unit", index, ".ptx"),
             *name = build->units.items[index].path;
  if (!build->is_quiet)
    say_progress("building %s", name);
  const char *problem = concluded(&builder, compile(&builder, index, "-ptx", path));
  *ptx = problem ? NULL : read_file(arena, path, NULL);
  return problem || *ptx ? problem : arena_printf(arena, "nvcc wrote no PTX for %s", name);
}
