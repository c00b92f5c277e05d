// Runs clang on one file, with the flags that make it take what nvcc takes.
#include "analyzer/embedded.h"
#include "analyzer/frontend/cursors.h"
#include "common/files.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

// The bundled headers exist only in memory, under this name.
#define BUNDLED "/cudalint-bundled/"
static const char replaced_folder[] = "clang/";

// A repair can uncover the next error in the same statement.
enum { MOST_PARSES = 4 };

static const char *resource_folder(Arena *arena) {
  Dl_info library;
  dladdr((void *)clang_createIndex, &library);
  char *folder = dirname(arena_strdup(arena, resolved_path(arena, library.dli_fname)));
  return resolved_path(arena, arena_printf(arena, "%s/" RESOURCES_FROM_LIBCLANG, folder));
}

static UnsavedFiles bundled_headers(Arena *arena) {
  const char *resources = resource_folder(arena);
  UnsavedFiles files = {0};
  for (const EmbeddedFile *file = embedded_headers; file->name; file++) {
    const char *path =
        strncmp(file->name, replaced_folder, strlen(replaced_folder))
            ? arena_printf(arena, BUNDLED "%s", file->name)
            : arena_printf(arena, "%s/include/%s", resources, file->name + strlen(replaced_folder));
    PUSH(arena, files, (struct CXUnsavedFile){path, file->text, file->size});
  }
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
  const char *text =
      toolkit ? read_file(arena, arena_printf(arena, "%s/include/cuda.h", toolkit), NULL) : NULL;
  const char *found = text ? strstr(text, definition) : NULL;
  return found ? (unsigned)strtoul(found + strlen(definition), NULL, 10) : BUNDLED_VERSION;
}

static Strings command_line(Arena *arena, const ParseRequest *request) {
  const SourceFlags *flags = request->flags;
  unsigned version = toolkit_version(arena, request->toolkit);
  unsigned major = version / 1000, minor = version % 1000 / 10;
  Strings words = {0};
  ADD("-x", "cuda", "-nocudalib", "-fgpu-rdc", "-w", "-Wno-everything", "-ferror-limit=0");
  ADD("-fno-spell-checking", "-resource-dir", resource_folder(arena));
  ADD(arena_printf(arena, "-std=%s", flags->standard ? flags->standard : "c++17"));
  ADD("-Xclang", arena_printf(arena, "-target-sdk-version=%u.%u", major, minor));
  ADD(arena_printf(arena, "-D__CUDACC_VER_MAJOR__=%u", major),
      arena_printf(arena, "-D__CUDACC_VER_MINOR__=%u", minor), "-D__CUDACC_VER_BUILD__=0");
  bool is_specific = flags->has_specific_features && request->architecture == flags->highest_target;
  if (request->architecture)
    ADD("--cuda-device-only", arena_printf(arena, "--cuda-gpu-arch=sm_%u%s", request->architecture,
                                           is_specific ? "a" : ""));
  else
    ADD("--cuda-host-only");
  EACH (word, flags->preprocessor)
    ADD(*word);
  ADD("-isystem", BUNDLED "compat");
  if (request->toolkit)
    ADD(arena_printf(arena, "--cuda-path=%s", request->toolkit), "-isystem",
        arena_printf(arena, "%s/include/cccl", request->toolkit), "-isystem",
        arena_printf(arena, "%s/include", request->toolkit));
  else
    ADD("-nocudainc", "-isystem", BUNDLED "standin");
  return words;
}

// Ours come before the user's own -include files, which may need the runtime.
static Strings with_preludes(Arena *arena, const ParseRequest *request, Strings rest) {
  Strings words = {0};
  // clang looks for a C++ library near its own executable, which is where conda keeps one.
  ADD(arena_printf(arena, "%s/../../../bin/clang", resource_folder(arena)));
  if (!request->toolkit)
    ADD("-include", BUNDLED "standin/cuda_runtime.h");
  ADD("-include", BUNDLED "compat/nvcc_compat.h");
  EACH (word, rest)
    ADD(*word);
  return words;
}

static void look_for_architecture_test(CXFile file, CXSourceLocation *stack, unsigned depth,
                                       CXClientData data) {
  (void)stack, (void)depth;
  static const char macro[] = "__CUDA_ARCH__";
  Parse *parse = data;
  if (clang_Location_isInSystemHeader(clang_getLocationForOffset(parse->tree, file, 0)))
    return;
  size_t size = 0;
  const char *text = clang_getFileContents(parse->tree, file, &size);
  const char *name = take_string(parse, clang_getFileName(file));
  if (text && strncmp(name, BUNDLED, strlen(BUNDLED)) != 0 &&
      memmem(text, size, macro, strlen(macro)))
    parse->unit.tests_architecture = true;
}

const char *parse_unit(Arena *arena, const ParseRequest *request, Unit **unit) {
  Parse *parse = NEW(arena, Parse);
  parse->arena = arena;
  parse->unit.architecture = request->architecture;
  parse->index = clang_createIndex(0, 0);
  Strings words = with_preludes(arena, request, command_line(arena, request));
  UnsavedFiles headers = bundled_headers(arena);
  const char *text = with_joined_chevrons(arena, request->text);
  PUSH(arena, headers, (struct CXUnsavedFile){request->path, text, strlen(text)});
  for (unsigned parses = 1;; parses++) {
    if (clang_parseTranslationUnit2FullArgv(parse->index, request->path, words.items,
                                            (int)words.count, headers.items,
                                            (unsigned)headers.count, CXTranslationUnit_KeepGoing,
                                            &parse->tree) != CXError_Success) {
      clang_disposeIndex(parse->index);
      return "libclang could not start on this file; check -std and -arch";
    }
    if (parses == MOST_PARSES || !repair_errors(parse, &headers))
      break;
    clang_disposeTranslationUnit(parse->tree);
  }
  clang_getInclusions(parse->tree, look_for_architecture_test, parse);
  find_functions(parse);
  find_errors(parse);
  *unit = &parse->unit;
  return NULL;
}

void close_unit(Unit *unit) {
  Parse *parse = (Parse *)unit;
  clang_disposeTranslationUnit(parse->tree);
  clang_disposeIndex(parse->index);
}
