#include "analyzer/project/pytorch.h"

#include "common/files.h"
#include "common/process.h"
#include "common/text.h"

#include <string.h>

// Importing torch takes seconds, so this only finds it. It imports nothing from the user's folder.
static const char question[] =
    "import sys\n"
    "sys.path = [folder for folder in sys.path if folder]\n"
    "import importlib.util, sysconfig\n"
    "spec = importlib.util.find_spec('torch')\n"
    "print(spec.submodule_search_locations[0] if spec else '', sysconfig.get_path('include'),\n"
    "      sep='\\n')\n";

static Strings flags_for(Arena *arena, const char *torch, const char *python_headers) {
  const char *builder =
      read_file(arena, arena_printf(arena, "%s/utils/cpp_extension.py", torch), NULL);
  const char *words[] = {builder && strstr(builder, "-std=c++20") ? "-std=c++20" : "-std=c++17",
                         arena_printf(arena, "-isystem=%s/include", torch),
                         arena_printf(arena, "-isystem=%s/include/torch/csrc/api/include", torch),
                         arena_printf(arena, "-isystem=%s", python_headers),
                         "-DTORCH_EXTENSION_NAME=extension",
                         "--expt-relaxed-constexpr"};
  Strings flags = {0};
  // A build for the CPU alone lacks the first.
  if (exists(arena_printf(arena, "%s/include/c10/cuda/impl/cuda_cmake_macros.h", torch)) &&
      exists(arena_printf(arena, "%s/Python.h", python_headers)))
    for (size_t i = 0; i < COUNT_OF(words); i++)
      PUSH(arena, flags, words[i]);
  return flags;
}

// NULL if it does not run. Empty if it has no headers that we can use.
static Strings *ask(Arena *arena, const char *python) {
  const char *words[] = {python, "-c", question};
  int status = 0;
  char *answer = capture_command(
      arena, (Command){.words = {words, COUNT_OF(words), 0}, .output_path = "/dev/null"}, "", NULL,
      &status);
  const char *torch = strsep(&answer, "\n"), *python_headers = strsep(&answer, "\n");
  if (!python_headers || status)
    return NULL;
  Strings *flags = NEW(arena, Strings);
  if (*torch)
    *flags = flags_for(arena, torch, python_headers);
  return flags;
}

const char *provide_pytorch(Map *answers, const char *python, Strings names,
                            Compilation *compilation) {
  Arena *arena = compilation->sources->arena;
  const char *program = python ? python : "python3";
  Strings **flags = (Strings **)map_slot(arena, answers, program, strlen(program));
  // PyTorch's own headers need the toolkit's.
  if (!*flags && compilation->toolkit)
    *flags = ask(arena, program);
  if (!*flags && compilation->toolkit && python)
    return arena_printf(arena, "cannot run %s, the configured python", python);
  *flags = *flags ? *flags : NEW(arena, Strings);
  Strings words = **flags;
  if (!words.count) {
    compilation->torch_stand_ins = names;
    return NULL;
  }
  if (compilation->flags.standard)
    words = (Strings){words.items + 1, words.count - 1, 0};
  return read_flags(arena, (FlagLine){.words = words, .is_for_clang = true}, &compilation->flags);
}
