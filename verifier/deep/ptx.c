// Gets a source's PTX, from the cache or from nvcc.
#include "common/base/files.h"
#include "common/base/process.h"
#include "common/cache/inputs.h"
#include "verifier/build/programs.h"
#include "verifier/deep/rig.h"

#include <string.h>
#include <sys/stat.h>

// Taking the address of each makes nvcc instantiate it. NULL if there are none.
static const char *guessed_instantiations(Arena *arena, const FileResult *file) {
  const char *list = NULL;
  EACH (kernel, file->kernels)
    if (!kernel->spelling && kernel->launches.count && !strcmp(kernel->at.file, file->file))
      list =
          arena_printf(arena, "%s(void *)%s, ", list ? list : "", kernel->launches.items->spelling);
  return list ? arena_printf(arena, "void *cudalint_guessed_kernels[] = {%s};\n", list) : NULL;
}

static const char *key_for(Arena *arena, const DeepOptions *options, const DeepUnit *unit) {
  Strings parts = {0};
  PUSH(arena, parts, "ptx");
  PUSH(arena, parts, unit->stamp);
  PUSH(arena, parts, resolved_path(arena, find_nvcc(arena)));
  EACH (flag, options->nvcc_flags)
    PUSH(arena, parts, *flag);
  EACH (flag, unit->report.files.items->flags)
    PUSH(arena, parts, *flag);
  return key_of(options->cache, parts);
}

// nvcc may have read headers that libclang did not.
static void save_ptx(Inputs *inputs, const char *key, const Build *build, const char *ptx) {
  Arena *arena = inputs->cache->arena;
  const char *rule = read_file(arena, build->dependency_file, NULL);
  Strings words = {0};
  if (!rule || !split_command(arena, rule, &words))
    return;
  depend_on_time(inputs, find_nvcc(arena));
  EACH (word, words)
    if (!lies_within(build->folder, *word) && exists(*word))
      depend_on_time(inputs, *word);
  if (!inputs->is_unsettled)
    save_entry(inputs->cache, key, entry_of(inputs, ptx));
}

static const char *compile_unit(Arena *arena, Build *build, const FileResult *file,
                                const char **ptx) {
  build->harness = guessed_instantiations(arena, file);
  const char *problem = build_ptx(arena, build, 0, ptx);
  if (!problem || !build->harness)
    return problem;
  build->harness = NULL;
  return build_ptx(arena, build, 0, ptx);
}

const char *provide_ptx(Arena *arena, const DeepOptions *options, const DeepUnit *unit,
                        size_t index) {
  const char *key = options->cache && unit->stamp ? key_for(arena, options, unit) : NULL;
  const char *ptx = key ? load_payload(options->cache, key, NULL) : NULL;
  Build build = build_of(arena, &(Program){.report = unit->report}, options->nvcc_flags, 0);
  build.folder = arena_printf(arena, "%s/%zu", options->folder, index);
  build.dependency_file = arena_printf(arena, "%s/headers", build.folder);
  build.is_quiet = true;
  mkdir(build.folder, S_IRWXU);
  if (!ptx) {
    Inputs inputs = start_inputs(options->cache);
    const char *problem = compile_unit(arena, &build, unit->report.files.items, &ptx);
    if (problem)
      return arena_printf(arena, "!%s", problem);
    if (key)
      save_ptx(&inputs, key, &build, ptx);
  }
  const char *path = arena_printf(arena, "%s/module.ptx", build.folder);
  return replace_file(arena, path, ptx, strlen(ptx))
             ? path
             : arena_printf(arena, "!cannot write %s", path);
}
