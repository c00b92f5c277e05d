#include "verifier/process.h"

#include "common/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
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

// In /proc/N/stat the parent follows the name, which may hold anything, and a one-letter state.
static bool is_child(const char *process) {
  Arena scratch = {0};
  const char *stat = read_file(&scratch, arena_printf(&scratch, "/proc/%s/stat", process), NULL);
  const char *name_end = stat ? strrchr(stat, ')') : NULL;
  bool is_ours = name_end && strtol(name_end + strlen(") S"), NULL, 10) == getpid();
  arena_free(&scratch);
  return is_ours;
}

static void kill_children(void) {
  DIR *processes = opendir("/proc");
  if (!processes)
    return;
  for (const struct dirent *entry; (entry = readdir(processes));)
    if (isdigit((unsigned char)entry->d_name[0]) && is_child(entry->d_name))
      kill((pid_t)strtol(entry->d_name, NULL, 10), SIGKILL);
  closedir(processes);
}

// As each child dies its own children become ours, even those that left the session.
void end_descendants(void) {
  for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
    if (!reaped) {
      kill_children();
      usleep(2000);
    }
  }
}

bool split_words(Arena *arena, const char *text, Strings *words) {
  char *out = arena_alloc(arena, strlen(text) + 1);
  char quote = '\0';
  for (bool in_word = false; *text; text++) {
    if (!quote && isspace((unsigned char)*text)) {
      out += in_word;
      in_word = false;
      continue;
    }
    if (!in_word)
      PUSH(arena, *words, out);
    in_word = true;
    if (*text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\", text[1]))))
      *out++ = *++text;
    else if (*text == quote)
      quote = '\0';
    else if (!quote && (*text == '"' || *text == '\''))
      quote = *text;
    else
      *out++ = *text;
  }
  return !quote;
}

void say(const char *format, ...) {
  Arena scratch = {0};
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "cudalint: %s\n", arena_vprintf(&scratch, format, arguments));
  va_end(arguments);
  arena_free(&scratch);
}
