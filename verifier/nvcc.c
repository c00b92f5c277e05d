#include "verifier/nvcc.h"

#include "common/files.h"
#include "common/nvcc_flags.h"
#include "common/process.h"
#include "verifier/programs.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The default of CUDA 13, which is also the first target whose PTX states the order of each access.
enum { USUAL_TARGET = 75 };

const char *find_nvcc(Arena *arena) {
  const char *toolkit = find_toolkit(arena);
  const char *nvcc = toolkit ? arena_printf(arena, "%s/bin/nvcc", toolkit) : NULL;
  return nvcc && !access(nvcc, X_OK) ? nvcc : NULL;
}

static Command nvcc_command(Arena *arena, const Build *build) {
  Command command = {.output_path = arena_printf(arena, "%s/nvcc.log", build->folder)};
  PUSH(arena, command.words, find_nvcc(arena));
  PUSH(arena, command.environment, arena_printf(arena, "TMPDIR=%s", build->folder));
  return command;
}

// The lowest architecture from `wanted` on that this nvcc knows. CUDA 13 knows none before 75.
static unsigned nearest_architecture(Arena *arena, const Build *build, unsigned wanted) {
  Command command = nvcc_command(arena, build);
  PUSH(arena, command.words, "--list-gpu-arch");
  const char *line =
      run_command(arena, command) ? read_file(arena, command.output_path, NULL) : NULL;
  unsigned nearest = 0;
  for (; line; line = next_line(line)) {
    unsigned known = (unsigned)strtoul(line + strcspn(line, "0123456789"), NULL, 10);
    if (known >= wanted && (!nearest || known < nearest))
      nearest = known;
  }
  return nearest ? nearest : wanted;
}

// The highest stated architecture that the GPU runs, or NULL for nvcc's default. A lone -arch=sm_N
// keeps the PTX, which the user's own -gencode may not.
static const char *architecture_flag(Arena *arena, const Build *build) {
  SourceFlags stated = {0};
  read_flags(arena, (FlagLine){.words = build->flags}, &stated);
  unsigned wanted = stated.highest_target;
  if (!wanted || (build->capability && wanted > build->capability))
    wanted = build->target;
  if (build->capability && wanted > build->capability)
    wanted = build->capability;
  if (!wanted && !build->runtime)
    return NULL;
  unsigned chosen = nearest_architecture(arena, build, wanted ? wanted : USUAL_TARGET);
  if (wanted && chosen != build->target && chosen != stated.highest_target)
    say("building for sm_%u, the nearest to the stated target that nvcc and the GPU take", chosen);
  bool is_specific = stated.has_specific_features && chosen == stated.highest_target;
  return arena_printf(arena, "-arch=%s_%u%s", build->runtime ? "compute" : "sm", chosen,
                      is_specific ? "a" : "");
}

// Flags that choose the architecture, the kind of output, or where files are written.
static bool is_ours_to_set(const char *flag) {
  return !fnmatch("@(-arch|--gpu-architecture|-code|--gpu-code|-gencode|--generate-code|-o|"
                  "--output-file|-c|--compile|-ptx|--ptx|-cubin|--cubin|-fatbin|--fatbin|-shared|"
                  "--shared|-lib|--lib|-run|--run|-keep|--keep|-M|-MM|-MD|-MMD|-MP|-MT|-MF|"
                  "--generate-dependencies*|--dependency-output|--dependency-target-name|"
                  "-lineinfo|--generate-line-info|-cudart|--cudart|-lcudart|-lcudart_static)?(=*)",
                  flag, FNM_EXTMATCH);
}

// Linked device code leaves no PTX for the simulator. Returns whether that was asked for in vain.
static bool add_user_flags(Arena *arena, Strings *words, const Build *build) {
  Strings flags = build->flags;
  bool has_dropped = false;
  for (size_t i = 0; i < flags.count; i++) {
    const char *flag = flags.items[i];
    bool has_value = nvcc_flag_takes_next_word(flag) && i + 1 < flags.count;
    bool compiles_relocatable = !strcmp(flag, "-dc") || !strcmp(flag, "--device-c");
    i += has_value;
    bool is_dropped =
        build->runtime &&
        !fnmatch("@(-dc|--device-c|-rdc|--relocatable-device-code)?(=*)", flag, FNM_EXTMATCH);
    has_dropped |= is_dropped;
    if (is_ours_to_set(flag) || is_dropped)
      continue;
    PUSH(arena, *words, compiles_relocatable ? "-rdc=true" : flag);
    if (has_value)
      PUSH(arena, *words, flags.items[i]);
  }
  return has_dropped;
}

// nvcc hands its file names to a shell, so it gets only names of our own: each source is included
// from a file in the build folder. That file also lets a header be built, and holds the driver.
static const char *add_source(Arena *arena, const Build *build, size_t index, Strings *words) {
  const char *source = build->sources.items[index], *driver = index ? NULL : build->driver;
  char path[PATH_MAX];
  if (!realpath(source, path))
    return arena_printf(arena, "cannot read %s: %s", source, strerror(errno));
  if (strpbrk(path, "\"\n\r"))
    return arena_printf(arena, "nvcc cannot build %s, whose path holds a quote or a line break",
                        source);
  bool is_host_code = !driver && is_host_source(source);
  const char *unit =
      arena_printf(arena, "%s/unit%zu.%s", build->folder, index, is_host_code ? "cpp" : "cu");
  FILE *file = fopen(unit, "we");
  if (file)
    fprintf(file, "#include \"%s\"\n%s", path, driver ? driver : "");
  if (!file || fclose(file))
    return arena_printf(arena, "cannot write %s: %s", unit, strerror(errno));
  PUSH(arena, *words, unit);
  return NULL;
}

static const char *link_runtime(Arena *arena, const Build *build, Strings *words) {
  const char *link = arena_printf(arena, "%s%s", build->folder, strrchr(build->runtime, '/'));
  if (symlink(build->runtime, link) && errno != EEXIST)
    return arena_printf(arena, "cannot write %s: %s", link, strerror(errno));
  const char *const flags[] = {"-cudart=none", link,
                               arena_printf(arena, "-Xlinker=-rpath=%s", build->folder)};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    PUSH(arena, *words, flags[i]);
  return NULL;
}

static const char *compile(Arena *arena, const Build *build, const char *mode, const char *output) {
  Command command = nvcc_command(arena, build);
  const char *const fixed[] = {"-lineinfo", "-o", output, mode, architecture_flag(arena, build)};
  for (size_t i = 0; i < COUNT_OF(fixed); i++)
    if (fixed[i])
      PUSH(arena, command.words, fixed[i]);
  for (size_t i = 0; i < build->sources.count; i++) {
    const char *problem = add_source(arena, build, i, &command.words);
    if (problem)
      return problem;
  }
  // A file with no main is part of something larger, which its host functions may call.
  if (build->driver && !mode) {
    PUSH(arena, command.words, "-Xcompiler=-ffunction-sections,-fdata-sections");
    PUSH(arena, command.words, "-Xlinker=--gc-sections");
  }
  // It comes before the user's libraries, so that it answers for those that need a GPU.
  const char *problem = build->runtime && !mode ? link_runtime(arena, build, &command.words) : NULL;
  if (problem)
    return problem;
  bool lacks_linking = add_user_flags(arena, &command.words, build);
  say("building %s", build->sources.items[0]);
  if (run_command(arena, command))
    return NULL;
  const char *log = read_file(arena, command.output_path, NULL);
  fputs(log ? log : "", stderr);
  if (lacks_linking)
    return arena_printf(
        arena, "%s did not build without -rdc, and the simulator cannot run linked device code",
        build->sources.items[0]);
  return arena_printf(arena,
                      "%s did not build%s; flags that nvcc needs, such as -arch, -I or -l, "
                      "go after --",
                      build->sources.items[0], build->driver ? " with the generated driver" : "");
}

const char *build_executable(Arena *arena, Build build, const char **path) {
  *path = arena_printf(arena, "%s/program", build.folder);
  return compile(arena, &build, NULL, *path);
}

const char *build_ptx(Arena *arena, Build build, const char **ptx) {
  const char *path = arena_printf(arena, "%s/program.ptx", build.folder);
  build.sources.count = 1;
  const char *problem = compile(arena, &build, "-ptx", path);
  *ptx = problem ? NULL : read_file(arena, path, NULL);
  return problem || *ptx ? problem
                         : arena_printf(arena, "nvcc wrote no PTX for %s", build.sources.items[0]);
}
