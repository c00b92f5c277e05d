// The command line, which `cudalint` and `cudalint-verify` share.
#ifndef CUDALINT_CLI_OPTIONS_H
#define CUDALINT_CLI_OPTIONS_H

#include "common/report/catalog.h"
#include "verifier/options.h"

#include <stdbool.h>

// The one argument with which cudalint-verify serves --deep, from JSON on stdin to JSON on stdout.
#define DEEP_SERVICE "--serve-deep"

typedef enum {
  FORMAT_TEXT,
  FORMAT_JSON,
  FORMAT_SARIF,
  FORMAT_GITHUB,
  FORMAT_GITLAB,
  FORMAT_HTML
} Format;
typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } ColorChoice;
typedef enum { FAIL_ON_FINDING, FAIL_ON_CONFIRMED } FailOn;

typedef struct {
  Strings paths;
  Strings nvcc_flags; // As given, without source files: -I, -D, -U, -std, -arch and all after `--`.
  Format format;
  ColorChoice color;
  Strings select, ignore;
  unsigned shard, shard_count; // The shard counts from 1; both are 0 if none was given.
  const char *build_folder, *baseline, *new_baseline, *sarif_path;
  double time_limit; // Seconds for each file.
  bool fix, diff, strict, no_toolkit, no_cache, print_ir, print_times, help, version;
  bool deep, quiet, lists_coverage;
  double min_coverage; // In percent.

  const char *verify_option; // The first option given that only verification takes, or NULL.
  VerifyOptions verify;
  FailOn fail_on;
  const char *findings_path, *launcher;
} Options;

// Reads the words after the program's name and command. Returns NULL, or what is wrong with them.
const char *parse_options(Arena *arena, int count, char **words, Options *options);

bool is_rule_selected(const Options *options, const char *rule);

extern const char lint_options_help[];
extern const char verify_options_help[];

#endif
