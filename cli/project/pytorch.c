#include "cli/project/pytorch.h"

#include "cli/project/python.h"
#include "common/base/files.h"

#include <string.h>

// Empty if the interpreter has no PyTorch whose headers we can use.
static Strings flags_for(Arena *arena, const Python *python) {
  const char *torch = NULL, *builder = "";
  EACH (folder, python->package_folders)
    if (!torch && is_folder(arena_printf(arena, "%s/torch/include", *folder)))
      torch = arena_printf(arena, "%s/torch", *folder);
  Strings flags = {0};
  // A build for the CPU alone lacks this header.
  if (!torch || !python->headers ||
      !exists(arena_printf(arena, "%s/include/c10/cuda/impl/cuda_cmake_macros.h", torch)))
    return flags;
  read_text(arena, arena_printf(arena, "%s/utils/cpp_extension.py", torch), LARGEST_SOURCE_MIB,
            &builder);
  const char *words[] = {strstr(builder, "-std=c++20") ? "-std=c++20" : "-std=c++17",
                         arena_printf(arena, "-isystem=%s/include", torch),
                         arena_printf(arena, "-isystem=%s/include/torch/csrc/api/include", torch),
                         arena_printf(arena, "-isystem=%s", python->headers),
                         "-DTORCH_EXTENSION_NAME=extension"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    PUSH(arena, flags, words[i]);
  return flags;
}

const char *provide_pytorch(Map *answers, const char *python, Strings names,
                            Compilation *compilation) {
  Arena *arena = compilation->sources->arena;
  const char *program = python ? python : "python3";
  Strings **flags = (Strings **)map_slot(arena, answers, program, strlen(program));
  // PyTorch's own headers need the toolkit's.
  if (!*flags && compilation->toolkit) {
    Python found = {0};
    if (!find_python(arena, program, &found) && python)
      return arena_printf(arena, "there is no %s, the configured python", python);
    *flags = NEW(arena, Strings);
    **flags = flags_for(arena, &found);
  }
  if (!compilation->toolkit || !(*flags)->count) {
    compilation->torch_stand_ins = names;
    return NULL;
  }
  Strings words = **flags;
  if (compilation->flags.standard)
    words = (Strings){words.items + 1, words.count - 1, 0};
  PUSH(arena, compilation->flags.for_nvcc, "--expt-relaxed-constexpr");
  return read_flags(arena, (FlagLine){.words = words, .is_for_clang = true}, &compilation->flags);
}
