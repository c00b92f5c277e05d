#include "cli/project/python.h"

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/report/sources.h"

#include <stdlib.h>
#include <string.h>

static const char *on_path(Arena *arena, const char *name) {
  Strings folders = folders_in_variable(arena, "PATH");
  EACH (folder, folders)
    if (exists(arena_printf(arena, "%s/%s", *folder, name)))
      return arena_printf(arena, "%s/%s", *folder, name);
  return NULL;
}

static Strings lines_of(Arena *arena, const char *path) {
  Strings lines = {0};
  const char *text = NULL;
  read_text(arena, path, 1, &text);
  for (; text && *text; text = next_line(text))
    PUSH(arena, lines, arena_strndup(arena, text, strcspn(text, "\r\n")));
  return lines;
}

// Of a virtual environment (PEP 405); NULL if it has none.
static const char *setting_of(Arena *arena, const char *prefix, const char *key) {
  Strings lines = lines_of(arena, arena_printf(arena, "%s/pyvenv.cfg", prefix));
  EACH (line, lines) {
    const char *rest = after_prefix(*line, key);
    if (rest && rest[strspn(rest, " ")] == '=')
      return rest + strspn(rest, " =");
  }
  return NULL;
}

// pyenv's shim is a script that stands for the version which is selected.
static const char *behind_shim(Arena *arena, const char *program) {
  const char *folder = folder_of(arena, program), *root = folder_of(arena, folder);
  if (strcmp(basename(folder), "shims") != 0)
    return program;
  const char *local = folder_holding(arena, resolved_path(arena, "."), ".python-version");
  Strings listed = lines_of(arena, local ? arena_printf(arena, "%s/.python-version", local)
                                         : arena_printf(arena, "%s/version", root));
  const char *version = getenv("PYENV_VERSION");
  version = version ? version : listed.count ? listed.items[0] : "system";
  return arena_printf(arena, "%s/versions/%s/bin/%s", root, version, basename(program));
}

// A .pth file lists more folders, as an editable install leaves them.
static void add_package_folders(Arena *arena, const char *prefix, const char *name,
                                Python *python) {
  Strings folders = paths_matching(
      arena, arena_printf(arena, "%s/{local/lib,lib,lib64}/{%s,python3}/{site,dist}-packages",
                          escaped_for_glob(arena, prefix), name));
  EACH (folder, folders) {
    PUSH(arena, python->package_folders, *folder);
    Strings lists =
        paths_matching(arena, arena_printf(arena, "%s/*.pth", escaped_for_glob(arena, *folder)));
    EACH (list, lists) {
      Strings lines = lines_of(arena, *list);
      EACH (line, lines)
        PUSH(arena, python->package_folders, path_from(arena, *folder, *line));
    }
  }
}

bool find_python(Arena *arena, const char *program, Python *python) {
  program = strchr(program, '/') ? program : on_path(arena, program);
  if (!program || !exists(program))
    return false;
  program = behind_shim(arena, program);
  const char *prefix = folder_of(arena, resolved_path(arena, folder_of(arena, program)));
  const char *real = resolved_path(arena, program), *home = setting_of(arena, prefix, "home");
  const char *base = folder_of(arena, home ? home : folder_of(arena, real));
  const char *name = after_prefix(basename(real), "python3.")
                         ? escaped_for_glob(arena, basename(real))
                         : "python3.*";
  const char *sees_base = setting_of(arena, prefix, "include-system-site-packages");
  bool is_isolated = sees_base && strcmp(sees_base, "true") != 0;

  *python = (Python){.package_folders = folders_in_variable(arena, "PYTHONPATH")};
  if (!home && getenv("HOME"))
    add_package_folders(arena, arena_printf(arena, "%s/.local", getenv("HOME")), name, python);
  add_package_folders(arena, prefix, name, python);
  if (!is_isolated)
    add_package_folders(arena, base, name, python);
  // To read a kernel, the system's will do as well as its own.
  Strings headers = paths_matching(
      arena,
      arena_printf(arena, "{%s/include/%s,%s/include/%s,/usr/include/python3*}/Python.h",
                   escaped_for_glob(arena, prefix), name, escaped_for_glob(arena, base), name));
  python->headers = headers.count ? folder_of(arena, headers.items[0]) : NULL;
  return true;
}
