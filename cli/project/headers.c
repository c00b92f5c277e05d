#include "cli/project/headers.h"

#include "analyzer/parse/includes.h"
#include "cli/project/paths.h"
#include "common/base/embedded.h"
#include "common/base/files.h"
#include "common/base/text.h"

#include <fnmatch.h>
#include <string.h>

// Outside a repository, nothing says how far up the project goes.
enum { LEVELS_WITHOUT_REPOSITORY = 3 };

typedef VEC(Include) Includes;

typedef struct {
  Arena *arena;
  HeaderIndex *index;
  Compilation *compilation;
  bool guesses;
  Headers found;
  Map visited;
} Scan;

static const Includes *includes_of(Scan *scan, const Source *source) {
  Includes **list = (Includes **)map_slot(scan->arena, &scan->index->includes_by_path, source->path,
                                          strlen(source->path));
  if (*list)
    return *list;
  *list = NEW(scan->arena, Includes);
  for (const char *line = source->text ? without_byte_order_mark(source->text) : NULL; line;
       line = next_line(line)) {
    Include include;
    if (read_header_name(scan->arena, after_directive(line, "include"), &include))
      PUSH(scan->arena, **list, include);
  }
  return *list;
}

static bool is_of_pytorch(const char *name) {
  return !fnmatch("@(@(torch|ATen|c10|THC|pybind11)/*|Python.h)", name, FNM_EXTMATCH) &&
         !strstr(name, "..");
}

// The C++ library's headers have no suffix.
static bool is_of_system(const Scan *scan, const char *name) {
  const char *toolkit = scan->compilation->toolkit ? scan->compilation->toolkit : "/usr";
  const char *folders[] = {"/usr/include", arena_printf(scan->arena, "%s/include", toolkit),
                           arena_printf(scan->arena, "%s/include/cccl", toolkit)};
  for (const EmbeddedFile *file = embedded_headers; file->name; file++)
    if (!strcmp(strchr(file->name, '/') + 1, name))
      return true;
  return !strchr(name, '.') || after_prefix(name, "sys/") ||
         !fnmatch("@(std*|float|*intrin).h", name, FNM_EXTMATCH) ||
         find_header(scan->arena, (Include){name, false}, NULL,
                     (Strings){folders, COUNT_OF(folders), 0});
}

static const char *in_usual_place(const Scan *scan, const char *name, const char *folder,
                                  const char *root) {
  static const char places[] = "{.,include,inc,src,csrc,[cC]ommon,[cC]ommon/inc,"
                               "{third_party,3rdparty,extern,external,deps}/*/include}";
  Arena *arena = scan->arena;
  const char *path = NULL;
  for (unsigned level = 1; !path; level++, folder = folder_of(arena, folder)) {
    Strings matches =
        paths_matching(arena, arena_printf(arena, "%s/%s/%s", escaped_for_glob(arena, folder),
                                           places, escaped_for_glob(arena, name)));
    path = matches.count ? matches.items[0] : NULL;
    if (root ? !strcmp(folder, root) : level == LEVELS_WITHOUT_REPOSITORY)
      break;
  }
  return path;
}

static const char *nearest_in_repository(Scan *scan, const char *name, const char *folder,
                                         const char *root) {
  Arena *arena = scan->arena;
  Strings **files =
      (Strings **)map_slot(arena, &scan->index->headers_by_repository, root, strlen(root));
  if (!*files) {
    *files = NEW(arena, Strings);
    **files = files_under(arena, root);
  }
  const char *nearest = NULL, *ending = arena_printf(arena, "/%s", name);
  EACH (file, **files) {
    const char *match = strstr(*file, ending);
    if (match && !strcmp(match, ending) &&
        (!nearest || common_length(*file, folder) > common_length(nearest, folder)))
      nearest = *file;
  }
  return nearest;
}

static const char *guess(Scan *scan, const char *name) {
  Arena *arena = scan->arena;
  const char *folder = folder_of(arena, resolved_path(arena, scan->compilation->path));
  const char *root = repository_root(arena, folder);
  const char *path = in_usual_place(scan, name, folder, root);
  path = path || !root ? path : nearest_in_repository(scan, name, folder, root);
  if (path) {
    const char *words[] = {
        "-I", path_from(arena, ".", arena_strndup(arena, path, strlen(path) - strlen(name)))};
    read_flags(arena, (FlagLine){.words = {words, COUNT_OF(words), 0}, .is_for_clang = true},
               &scan->compilation->flags);
  }
  return path;
}

static bool visits(Scan *scan, const char *key) {
  void **slot = map_slot(scan->arena, &scan->visited, key, strlen(key));
  bool is_first = !*slot;
  *slot = scan;
  return is_first;
}

static void scan_file(Scan *scan, const Source *source) {
  const SourceFlags *flags = &scan->compilation->flags;
  const Includes *includes = includes_of(scan, source);
  EACH (include, *includes) {
    const char *path = find_header(scan->arena, *include, source->path, flags->folders);
    bool is_missing = !path && visits(scan, include->name) &&
                      !find_header(scan->arena, *include, source->path, flags->system_folders);
    if (is_missing && is_of_pytorch(include->name))
      PUSH(scan->arena, scan->found.pytorch, include->name);
    else if (is_missing && scan->guesses && !is_of_system(scan, include->name))
      path = guess(scan, include->name);
    if (path && is_special_file(path))
      scan->found.special = path;
    const Source *header = path ? source_at(scan->compilation->sources, path) : NULL;
    if (header && visits(scan, header->path)) {
      PUSH(scan->arena, scan->found.own, header->path);
      scan_file(scan, header);
    }
  }
}

Headers find_headers(HeaderIndex *index, Compilation *compilation, bool guesses) {
  Scan scan = {compilation->sources->arena, index, compilation, .guesses = guesses};
  scan_file(&scan, source_at(compilation->sources, compilation->path));
  return scan.found;
}
