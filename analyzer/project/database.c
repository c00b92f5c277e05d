#include "analyzer/project/database.h"

#include "analyzer/project/paths.h"
#include "common/files.h"
#include "common/process.h"
#include "common/report.h"

#include <string.h>

// The compiler may follow a launcher, such as ccache.
static bool runs_nvcc(Strings words) {
  for (size_t i = 0; i < words.count && *words.items[i] != '-'; i++)
    if (strstr(basename(words.items[i]), "nvcc"))
      return true;
  return false;
}

static bool names_cuda_language(Strings words) {
  for (size_t i = 0; i < words.count; i++)
    if (!strncmp(words.items[i], "-xcu", 4) || !strncmp(words.items[i], "-x=cu", 5) ||
        (i && !strcmp(words.items[i - 1], "-x") && !strncmp(words.items[i], "cu", 2)))
      return true;
  return false;
}

static const char *add_entry(Arena *arena, json_t *entry, const char *home, Database *database) {
  const char *folder = get_text(arena, entry, "directory"), *file = get_text(arena, entry, "file");
  const char *command = get_text(arena, entry, "command");
  FlagLine line = {.words = strings_from_json(arena, json_object_get(entry, "arguments"))};
  if (!folder || !file || (!command && !line.words.count))
    return "needs \"directory\", \"file\", and \"command\" or \"arguments\"";
  if (!line.words.count && !split_command(arena, command, &line.words))
    return "has a quote that is not closed";
  line.folder = path_from(arena, home, folder);
  line.is_for_clang = !runs_nvcc(line.words);
  const char *path = resolved_path(arena, path_from(arena, line.folder, file));
  Compiled **compiled = (Compiled **)map_slot(arena, &database->by_path, path, strlen(path));
  if (!*compiled) {
    *compiled = NEW(arena, Compiled);
    (*compiled)->path = path;
    PUSH(arena, database->files, *compiled);
  }
  (*compiled)->is_cuda |= has_cuda_suffix(path) || names_cuda_language(line.words);
  PUSH(arena, (*compiled)->lines, line);
  return NULL;
}

const char *read_database(Arena *arena, const char *path, Database *database) {
  path = is_folder(path) ? arena_printf(arena, "%s/compile_commands.json", path) : path;
  if (!exists(path))
    return arena_printf(
        arena, "there is no %s; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", path);
  json_t *json = NULL;
  const char *problem = read_json(arena, path, &json);
  if (!problem && !json_is_array(json))
    problem = arena_printf(arena, "%s is no compile database, which is a JSON array", path);
  for (size_t i = 0; !problem && i < json_array_size(json); i++) {
    problem = add_entry(arena, json_array_get(json, i), folder_of(arena, path), database);
    problem = problem ? arena_printf(arena, "%s: entry %zu %s", path, i + 1, problem) : NULL;
  }
  json_decref(json);
  return problem;
}

const Compiled *entry_for(Arena *arena, const Database *database, const char *path) {
  path = resolved_path(arena, path);
  const Compiled *nearest = map_get(&database->by_path, path, strlen(path));
  if (nearest)
    return nearest;
  EACH (file, database->files)
    if ((*file)->is_cuda &&
        (!nearest || common_length(path, (*file)->path) > common_length(path, nearest->path)))
      nearest = *file;
  return nearest;
}
