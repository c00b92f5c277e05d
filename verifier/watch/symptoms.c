#include "verifier/watch/symptoms.h"

#include "common/order/causes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

Symptom symptom_of(const Finding *finding) {
  static const struct {
    const char *rule;
    Symptom symptom;
  } symptoms[] = {
#define RULE(id, check, symptom, summary) {id, SYMPTOM_##symptom},
#include "common/report/rules.def"
#undef RULE
  };
  if (!strcmp(finding->rule, "divergent-barrier") && site_of(finding, SITE_LOOP))
    return SYMPTOM_GRID_WAIT;
  if (!strcmp(finding->rule, "grid-sync-launch") && finding->is_latent)
    return SYMPTOM_GRID_SIZE;
  for (size_t i = 0; i < COUNT_OF(symptoms); i++)
    if (!strcmp(finding->rule, symptoms[i].rule))
      return symptoms[i].symptom;
  return SYMPTOM_NONE;
}

bool is_about_a_wait(const Finding *finding) {
  Symptom symptom = symptom_of(finding);
  return symptom == SYMPTOM_SCHEDULE || symptom == SYMPTOM_POLL || symptom == SYMPTOM_GRID_WAIT;
}

bool is_about_a_lock(const Finding *finding) {
  return site_of(finding, SITE_ACQUIRE);
}

bool is_about_async_work(const Finding *finding) {
  for (size_t i = 0; i < RACE_CAUSES; i++)
    if (cause_words[i].rule && !strcmp(finding->rule, cause_words[i].rule))
      return true;
  return false;
}

bool is_about_streams(const Finding *finding) {
  return symptom_of(finding) == SYMPTOM_STREAM_ORDER;
}

bool needs_log(const Finding *finding) {
  return is_about_streams(finding) || symptom_of(finding) == SYMPTOM_RACE ||
         symptom_of(finding) == SYMPTOM_ARRIVALS;
}

const Site *site_of(const Finding *finding, SiteRole role) {
  EACH (site, finding->sites)
    if (site->role == role)
      return site;
  return NULL;
}

bool has_writer_in_kernel(const Finding *finding) {
  return site_of(finding, SITE_WRITER) || site_of(finding, SITE_RELEASE);
}

Site loop_site(const Finding *finding) {
  const Site *site = site_of(finding, SITE_LOOP);
  return site ? *site : (Site){.at = finding->at};
}

bool span_holds_line(Span span, unsigned line) {
  return line == span.line || (line > span.line && line <= span.end_line);
}

// The Itanium C++ ABI writes a kernel's name as _Z [N] {[L] length identifier}. Template arguments
// or parameters follow it.
const char *kernel_name(Arena *arena, const char *symbol) {
  const char *at = strncmp(symbol, "__nv_static_", 12) ? symbol : strstr(symbol, "__Z");
  at = at && at != symbol ? at + 1 : symbol;
  if (strncmp(at, "_Z", 2) != 0)
    return symbol;
  bool is_nested = at[2] == 'N';
  const char *name = NULL;
  for (at += 2 + is_nested; isdigit((unsigned char)at[*at == 'L']) && (is_nested || !name);) {
    char *part;
    size_t length = strtoul(at + (*at == 'L'), &part, 10);
    if (length > strlen(part))
      break;
    if (strncmp(part, "_GLOBAL__N", 10) != 0 && strncmp(part, "_INTERNAL", 9) != 0)
      name = arena_printf(arena, "%s%s%.*s", name ? name : "", name ? "::" : "", (int)length, part);
    at = part + length;
  }
  return name ? name : symbol;
}

static const char *last_part(const char *path, char separator) {
  const char *found = strrchr(path, separator);
  return found ? found + 1 : path;
}

// Source may leave out an inline namespace, and an extern "C" symbol has no namespaces at all.
bool is_kernel_named(const char *symbol, const char *name) {
  Arena scratch = {0};
  const char *found = kernel_name(&scratch, symbol);
  bool same = !strcmp(last_part(found, ':'), last_part(name, ':'));
  const char *enclosed = arena_printf(&scratch, ":%s:", found);
  char *rest = arena_strdup(&scratch, name);
  for (const char *part; same && found != symbol && (part = strsep(&rest, ":"));)
    if (*part && *part != '(')
      same = strstr(enclosed, arena_printf(&scratch, ":%s:", part));
  arena_free(&scratch);
  return same;
}

bool names_kernel(const Finding *finding, const char *symbol) {
  EACH (name, finding->kernels)
    if (is_kernel_named(symbol, *name))
      return true;
  return false;
}

// A function's variable comes last, after an E and its length, and before any discriminator.
const char *variable_name(Arena *arena, const char *symbol) {
  for (size_t at = strncmp(symbol, "_ZZ", 3) ? 0 : strlen(symbol); at--;) {
    char *name = NULL;
    size_t length = symbol[at] == 'E' && isdigit((unsigned char)symbol[at + 1])
                        ? strtoul(symbol + at + 1, &name, 10)
                        : 0;
    if (length && length <= strlen(name) &&
        (!name[length] || name[length] == '_' || name[length] == '$'))
      return arena_strndup(arena, name, length);
  }
  return kernel_name(arena, symbol);
}

Span kernel_place(const Report *report, const char *symbol) {
  EACH (file, report->files)
    EACH (kernel, file->kernels)
      if (is_kernel_named(symbol, kernel->name))
        return kernel->at;
  return (Span){"<unknown>", 1, 1, 1, 1};
}

bool is_same_file(const char *left, const char *right) {
  struct stat a, b;
  if (!stat(left, &a) && !stat(right, &b))
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
  return !strcmp(last_part(left, '/'), last_part(right, '/'));
}
