#include "verifier/replay.h"

#include <string.h>

static const char *quoted(Arena *arena, const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
  if (*word && !word[strspn(word, plain)])
    return word;
  const char *text = "'";
  for (size_t length; word[length = strcspn(word, "'")]; word += length + 1)
    text = arena_printf(arena, "%s%.*s'\\''", text, (int)length, word);
  return arena_printf(arena, "%s%s'", text, word);
}

static const char *with_option(Arena *arena, const char *text, const char *name,
                               const char *value) {
  return value ? arena_printf(arena, "%s %s%s", text, name, quoted(arena, value)) : text;
}

const char *replay_command(Arena *arena, const VerifyOptions *options, const Report *program,
                           unsigned seed) {
  const char *text = arena_printf(arena, "cudalint verify --backend sim --seed %u%s", seed,
                                  options->watch_all ? " --all" : "");
  text = with_option(arena, text, "-p ", options->build_folder);
  if (options->shard)
    text = arena_printf(arena, "%s --shard %u/%u", text, options->shard, options->shard_count);
  text = with_option(arena, text, "--run ", options->run_command);
  text = with_option(arena, text, "--args ", options->program_arguments);
  EACH (launch, options->launches)
    text = with_option(arena, text, "--launch ", *launch);
  EACH (file, program->files)
    text = with_option(arena, text, "", file->file);
  EACH (flag, options->nvcc_flags)
    text = with_option(arena, text, flag == options->nvcc_flags.items ? "-- " : "", *flag);
  return text;
}

const char *deep_replay_command(Arena *arena, const FileResult *file, Strings nvcc_flags) {
  const char *text = with_option(arena, "cudalint --deep", "", file->file);
  EACH (flag, file->flags)
    text = with_option(arena, text, flag == file->flags.items ? "-- " : "", *flag);
  EACH (flag, nvcc_flags)
    text = with_option(arena, text, flag == nvcc_flags.items && !file->flags.count ? "-- " : "",
                       *flag);
  return text;
}
