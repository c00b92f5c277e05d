// The flags that make clang take what nvcc takes.
#include "analyzer/parse/invocation.h"
#include "common/base/embedded.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/nvcc/macros.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const char *libclang_path(Arena *arena) {
  Dl_info library;
  dladdr((void *)clang_createIndex, &library);
  return resolved_path(arena, library.dli_fname);
}

static const char *resource_folder(Arena *arena) {
  const char *folder = folder_of(arena, libclang_path(arena));
  const char *carried = arena_printf(arena, "%s/clang/22", folder);
  return resolved_path(arena, exists(carried)
                                  ? carried
                                  : arena_printf(arena, "%s/" RESOURCES_FROM_LIBCLANG, folder));
}

UnsavedFiles bundled_headers(Arena *arena, const Compilation *compilation) {
  static const char forward[] = "#include <cudalint/torch.h>\n";
  const char *resources = resource_folder(arena);
  UnsavedFiles files = {0};
  for (const EmbeddedFile *file = embedded_headers; file->name; file++) {
    const char *replaced = after_prefix(file->name, "clang/");
    const char *path = replaced ? arena_printf(arena, "%s/include/%s", resources, replaced)
                                : arena_printf(arena, BUNDLED "%s", file->name);
    PUSH(arena, files, (struct CXUnsavedFile){path, file->text, file->size});
  }
  EACH (name, compilation->torch_stand_ins)
    PUSH(arena, files,
         (struct CXUnsavedFile){arena_printf(arena, BUNDLED "torch/%s", *name), forward,
                                strlen(forward)});
  return files;
}

static void add_words(Arena *arena, Strings *words, const char *const *more) {
  for (; *more; more++)
    PUSH(arena, *words, *more);
}
#define ADD(...) add_words(arena, &words, (const char *const[]){__VA_ARGS__, NULL})

static unsigned toolkit_version(Arena *arena, const char *toolkit) {
  static const char definition[] = "#define CUDA_VERSION ";
  enum { BUNDLED_VERSION = 13000 };
  const char *text = NULL;
  if (toolkit)
    read_text(arena, arena_printf(arena, "%s/include/cuda.h", toolkit), LARGEST_SOURCE_MIB, &text);
  const char *found = text ? strstr(text, definition) : NULL;
  return found ? (unsigned)strtoul(found + strlen(definition), NULL, 10) : BUNDLED_VERSION;
}

Strings command_line(Arena *arena, const ParseRequest *request) {
  const SourceFlags *flags = &request->compilation->flags;
  const char *toolkit = request->compilation->toolkit, *resources = resource_folder(arena);
  unsigned version = toolkit_version(arena, toolkit);
  unsigned major = version / 1000, minor = version % 1000 / 10;
  Strings words = {0};
  // clang looks for a C++ library near its own executable, which is where conda keeps one.
  ADD(arena_printf(arena, "%s/../../../bin/clang", resources));
  ADD("-x", "cuda", "-nocudainc", "-nocudalib", "-fgpu-rdc", "-w", "-Wno-everything",
      "-ferror-limit=0");
  ADD("-fno-spell-checking", "-fgnu-keywords", "-resource-dir", resources);
  ADD(arena_printf(arena, "-std=%s", flags->standard ? flags->standard : "c++17"));
  ADD("-Xclang", arena_printf(arena, "-target-sdk-version=%u.%u", major, minor));
  ADD(arena_printf(arena, "-D__CUDACC_VER_MAJOR__=%u", major),
      arena_printf(arena, "-D__CUDACC_VER_MINOR__=%u", minor), "-D__CUDACC_VER_BUILD__=0");
  ADD(arena_printf(arena, "-D__CUDA_API_VER_MAJOR__=%u", major),
      arena_printf(arena, "-D__CUDA_API_VER_MINOR__=%u", minor));
  Target target = request->target;
  if (target.number)
    ADD("--cuda-device-only", arena_printf(arena, "--cuda-gpu-arch=sm_%u%s", target.number,
                                           target.suffix == 'a' ? "a" : ""));
  else
    ADD("--cuda-host-only");
  Strings macros = nvcc_macros(arena, flags, request->compilation->target, target);
  EACH (macro, macros)
    ADD(*macro);
  EACH (definition, flags->definitions)
    ADD(*definition);
  EACH (folder, flags->folders)
    ADD("-I", *folder);
  EACH (folder, flags->system_folders)
    ADD("-isystem", *folder);
  ADD("-isystem", BUNDLED "compat");
  if (request->compilation->torch_stand_ins.count)
    ADD("-isystem", BUNDLED "torch");
  // Debian's toolkit lies in /usr, whose headers must keep their place after the C++ library's.
  if (toolkit)
    ADD("-include", "__clang_cuda_runtime_wrapper.h", "-isystem",
        arena_printf(arena, "%s/include/cccl", toolkit),
        strcmp(toolkit, "/usr") ? "-isystem" : "-idirafter",
        arena_printf(arena, "%s/include", toolkit));
  else
    ADD("-isystem", BUNDLED "standin", "-include", BUNDLED "standin/cuda_runtime.h");
  ADD("-idirafter", BUNDLED "fallback", "-include", BUNDLED "compat/nvcc_compat.h");
  return words;
}

CXTranslationUnit run_clang(CXIndex index, const char *path, Strings words, UnsavedFiles files,
                            unsigned options) {
  CXTranslationUnit tree = NULL;
  clang_parseTranslationUnit2FullArgv(index, path, words.items, (int)words.count, files.items,
                                      (unsigned)files.count, options | CXTranslationUnit_KeepGoing,
                                      &tree);
  return tree;
}
