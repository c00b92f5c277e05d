// .cudalint.yaml. docs/projects.md lists its keys.
#ifndef CUDALINT_PROJECT_CONFIG_H
#define CUDALINT_PROJECT_CONFIG_H

#include "cli/options.h"
#include "common/base/map.h"
#include "common/report/findings.h"

typedef struct {
  const char *rule;
  Severity severity;
} SeverityChoice;

// Its paths can be used from the working directory.
typedef struct {
  const char *folder; // Resolved. NULL in the configuration of a file that has none.
  Strings select, ignore, exclude, flags, primitives;
  VEC(SeverityChoice) severities;
  const char *python, *build_folder, *baseline;
  const char *slip; // What in it could not be followed, which leaves its files partial; or NULL.
} Config;

// The nearest one at or above the folder. `known` keeps those that were read. Returns NULL, or what
// is wrong.
const char *find_config(Arena *arena, Map *known, const char *folder, const Config **config);
bool is_excluded(Arena *arena, const Config *config, const char *path);
bool is_rule_wanted(const Options *options, const Config *config, const char *rule);

#endif
