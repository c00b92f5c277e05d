#include "common/base/process.h"

#include "common/base/files.h"
#include "common/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_replaced(Strings settings, const char *setting) {
  EACH (own, settings)
    if (!strncmp(*own, setting, strcspn(*own, "=") + 1))
      return true;
  return false;
}

static void append_all(Arena *arena, Strings *to, Strings from) {
  EACH (word, from)
    PUSH(arena, *to, *word);
  PUSH(arena, *to, NULL);
}

pid_t start_command(Arena *arena, Command command) {
  Strings words = {0}, environment = {0};
  append_all(arena, &words, command.words);
  for (char **setting = environ; *setting; setting++)
    if (!is_replaced(command.environment, *setting))
      PUSH(arena, environment, *setting);
  append_all(arena, &environment, command.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (command.output_path)
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, command.output_path,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, command.output ? command.output : STDERR_FILENO,
                                   STDOUT_FILENO);
  if (command.input)
    posix_spawn_file_actions_adddup2(&actions, command.input, STDIN_FILENO);
  pid_t child = -1;
  int error = posix_spawnp(&child, words.items[0], &actions, NULL, (char *const *)words.items,
                           (char *const *)environment.items);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return error ? -1 : child;
}

bool run_command(Arena *arena, Command command) {
  pid_t child = start_command(arena, command);
  if (child < 0)
    say("cannot start %s: %s", command.words.items[0], strerror(errno));
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

char *capture_command(Arena *arena, Command command, const char *input, size_t *size, int *status) {
  command.input = memfd_create("input", MFD_CLOEXEC);
  command.output = memfd_create("output", MFD_CLOEXEC);
  bool is_ready = command.output > 0 && pwrite(command.input, input, strlen(input), 0) >= 0;
  pid_t child = is_ready ? start_command(arena, command) : -1;
  char *output =
      child > 0 && waitpid(child, status, 0) == child
          ? read_file(arena, arena_printf(arena, "/proc/self/fd/%d", command.output), size)
          : NULL;
  int error = errno;
  close(command.input);
  close(command.output);
  errno = error;
  return output;
}

static bool split(Arena *arena, const char *text, bool quotes_within_words, Strings *words) {
  char *out = arena_alloc(arena, strlen(text) + 1);
  char quote = '\0';
  for (bool in_word = false; *text; text++) {
    if (!quote && isspace((unsigned char)*text)) {
      out += in_word;
      in_word = false;
      continue;
    }
    bool may_quote = quotes_within_words || !in_word || strchr("='\"", text[-1]);
    if (!in_word)
      PUSH(arena, *words, out);
    in_word = true;
    if (*text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\", text[1]))))
      *out++ = *++text;
    else if (*text == quote)
      quote = '\0';
    else if (!quote && (*text == '"' || (*text == '\'' && may_quote)))
      quote = *text;
    else
      *out++ = *text;
  }
  return !quote;
}

bool split_words(Arena *arena, const char *text, Strings *words) {
  return split(arena, text, true, words);
}

bool split_command(Arena *arena, const char *text, Strings *words) {
  return split(arena, text, false, words);
}

static void say_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
static void say_list(const char *format, va_list arguments) {
  Arena scratch = {0};
  fprintf(stderr, "cudalint: %s\n",
          printable(&scratch, arena_vprintf(&scratch, format, arguments)));
  arena_free(&scratch);
}

void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say_list(format, arguments);
  va_end(arguments);
}

bool hides_progress;

void say_progress(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!hides_progress)
    say_list(format, arguments);
  va_end(arguments);
}
