#include "cli/project/database.h"

#include "cli/project/paths.h"
#include "common/base/files.h"
#include "common/base/process.h"
#include "common/report/json.h"

#include <string.h>

// The compiler may follow a launcher, such as ccache.
static bool runs_nvcc(Strings words) {
  for (size_t i = 0; i < words.count && *words.items[i] != '-'; i++)
    if (strstr(basename(words.items[i]), "nvcc"))
      return true;
  return false;
}

static const char *read_line(Arena *arena, json_t *entry, const char *home, Entry *found) {
  const char *folder = get_text(arena, entry, "directory");
  const char *command = get_text(arena, entry, "command");
  FlagLine *line = &found->line;
  *line = (FlagLine){.words = strings_from_json(arena, json_object_get(entry, "arguments")),
                     .folder = path_from(arena, home, folder ? folder : ".")};
  if (!folder || !json_is_string(json_object_get(entry, "file")) ||
      (!command && !line->words.count))
    return "needs \"directory\", \"file\", and \"command\" or \"arguments\"";
  if (!line->words.count && !split_command(arena, command, &line->words))
    return "has a quote that is not closed";
  line->is_for_clang = !runs_nvcc(line->words);
  return NULL;
}

// Of a file that is also built in ways that we cannot follow, those are left out.
static void add_entry(Arena *arena, const char *file, Entry entry, Database *database) {
  const char *path = resolved_path(arena, path_from(arena, entry.line.folder, file));
  Compiled **slot = (Compiled **)map_slot(arena, &database->by_path, path, strlen(path));
  if (!*slot) {
    *slot = NEW(arena, Compiled);
    (*slot)->path = path;
    PUSH(arena, database->files, *slot);
  }
  Compiled *compiled = *slot;
  compiled->is_cuda |= has_cuda_suffix(path) || entry.is_cuda;
  if (compiled->entries.count && compiled->entries.items->problem && !entry.problem)
    compiled->entries.count = 0;
  if (!compiled->entries.count || !entry.problem)
    PUSH(arena, compiled->entries, entry);
}

// Returns NULL, or what is wrong with the form of the entry.
static const char *read_entry(Arena *arena, json_t *json, const char *name, const char *home,
                              Database *database) {
  Entry entry = {0};
  const char *fault = read_line(arena, json, home, &entry), *file = get_text(arena, json, "file");
  fault = fault ? arena_printf(arena, "%s %s", name, fault) : NULL;
  Arena scratch = {0};
  SourceFlags flags = {0};
  const char *problem = read_flags(&scratch, entry.line, &flags);
  entry.is_cuda = flags.is_cuda;
  entry.problem = fault || !problem ? fault : arena_printf(arena, "%s: %s", name, problem);
  arena_free(&scratch);
  if (file)
    add_entry(arena, file, entry, database);
  else
    say("%s, and was left out", fault);
  return fault;
}

const char *database_path(Arena *arena, const char *path) {
  return is_folder(path) ? arena_printf(arena, "%s/compile_commands.json", path) : path;
}

const char *read_database(Arena *arena, const char *path, Database *database) {
  path = database_path(arena, path);
  if (!exists(path) || is_special_file(path))
    return arena_printf(
        arena, "there is no file %s; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        path);
  json_t *json = NULL;
  const char *problem = read_json(arena, path, &json), *fault = NULL;
  if (!problem && !json_is_array(json))
    problem = arena_printf(arena, "%s is no compile database, which is a JSON array", path);
  bool has_sound_entry = false;
  for (size_t i = 0; i < json_array_size(json); i++) {
    fault = read_entry(arena, json_array_get(json, i),
                       arena_printf(arena, "%s: entry %zu", path, i + 1), folder_of(arena, path),
                       database);
    has_sound_entry |= !fault;
  }
  json_decref(json);
  return problem || has_sound_entry ? problem : fault;
}

const Compiled *entry_for(Arena *arena, const Database *database, const char *path) {
  path = resolved_path(arena, path);
  const Compiled *nearest = map_get(&database->by_path, path, strlen(path));
  if (nearest)
    return nearest;
  EACH (file, database->files)
    if ((*file)->is_cuda && !(*file)->entries.items->problem &&
        (!nearest || common_length(path, (*file)->path) > common_length(path, nearest->path)))
      nearest = *file;
  return nearest;
}
