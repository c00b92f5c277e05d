#include "cli/lsp/messages.h"

#include "common/base/files.h"
#include "common/base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_MESSAGE = 256 << 20, LSP_ERROR = 1, LSP_WARNING, LSP_INFORMATION, LSP_HINT };

static bool is_escape_of(const char *text, const char *digits) {
  return !fnmatch(digits, text, FNM_CASEFOLD | FNM_EXTMATCH);
}

// An editor's buffer may hold a NUL, or half of a surrogate pair, which Jansson or C would refuse.
// What takes their place is as wide, so that positions hold.
static void mend_characters(char *text, size_t size) {
  enum { ESCAPE = sizeof "\\u0000" - 1 };
  for (char *at = text; at < text + size; at++) {
    *at = (char)(*at ? *at : ' ');
    if (*at != '\\')
      continue;
    char two[2 * ESCAPE + 1] = "";
    memcpy(two, at, strnlen(at, sizeof two - 1));
    if (is_escape_of(two, "\\\\ud[89ab]??\\\\ud[c-f]??"))
      at += ESCAPE;
    else if (is_escape_of(two, "\\\\u@(0000|d[89a-f])*"))
      memcpy(at + 2, at[2] == '0' ? "0020" : "fffd", ESCAPE - 2);
    at++;
  }
}

json_t *receive_message(void) {
  static const char field[] = "Content-Length:";
  char line[256];
  size_t size = 0;
  do {
    if (!fgets(line, sizeof line, stdin))
      return NULL;
    if (!strncasecmp(line, field, strlen(field)))
      size = strtoul(line + strlen(field), NULL, 10);
  } while (!strchr("\r\n", *line));
  if (size > LARGEST_MESSAGE)
    return NULL;
  Arena arena = {0};
  char *text = arena_alloc(&arena, size + 1);
  bool is_whole = fread(text, 1, size, stdin) == size;
  mend_characters(text, size);
  json_t *message =
      is_whole ? json_loads(as_utf8(&arena, without_byte_order_mark(text)), 0, NULL) : NULL;
  arena_free(&arena);
  return message || !is_whole ? message : json_null();
}

void send_message(json_t *message) {
  json_object_set_new(message, "jsonrpc", json_string("2.0"));
  char *text = json_dumps(message, JSON_COMPACT);
  printf("Content-Length: %zu\r\n\r\n%s", strlen(text), text);
  fflush(stdout);
  free(text);
  json_decref(message);
}

bool is_file_uri(const char *uri) {
  return !strncasecmp(uri, "file:/", strlen("file:/"));
}

const char *path_of_uri(Arena *arena, const char *uri) {
  if (!is_file_uri(uri))
    return NULL;
  uri += strlen("file:");
  uri += after_prefix(uri, "//") ? 2 : 0;
  char *path = arena_alloc(arena, strlen(uri) + 1), *out = path;
  for (uri += strcspn(uri, "/"); *uri; uri++) {
    bool is_escape =
        *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
    *out++ = (char)(is_escape ? strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16) : *uri);
    uri += is_escape ? 2 : 0;
  }
  return path;
}

const char *uri_of_path(Sources *sources, const char *path) {
  return arena_printf(sources->arena, "file://%s",
                      percent_encoded(sources->arena, source_at(sources, path)->path));
}

static json_t *range_of(Span at) {
  return json_pack("{s{sI sI} s{sI sI}}", "start", "line", (json_int_t)at.line - 1, "character",
                   (json_int_t)at.column - 1, "end", "line", (json_int_t)at.end_line - 1,
                   "character", (json_int_t)at.end_column - 1);
}

// An editor that sends the byte order mark counts it as a character.
static json_t *editor_range(Sources *sources, Span at) {
  const Source *source = source_at(sources, at.file);
  bool has_mark = source->text && source->text != source->saved_text &&
                  without_byte_order_mark(source->text) != source->text;
  at = in_utf16(sources, at);
  at.column += has_mark && at.line == 1;
  at.end_column += has_mark && at.end_line == 1;
  return range_of(at);
}

static json_t *marked_range(Sources *sources, Span at) {
  return editor_range(sources, first_line_of(sources, at));
}

static json_t *related_place(Sources *sources, Span at, const char *message) {
  return json_pack("{s{ss so} so}", "location", "uri", uri_of_path(sources, at.file), "range",
                   marked_range(sources, at), "message", json_text(message));
}

json_t *finding_to_diagnostic(Sources *sources, const Finding *finding) {
  static const int severities[] = {LSP_INFORMATION, LSP_WARNING, LSP_ERROR};
  json_t *related = json_array();
  EACH (note, finding->notes)
    json_array_append_new(related, related_place(sources, note->at, note->message));
  const char *message =
      finding->fix ? arena_printf(sources->arena, "%s\nfix: %s", finding->message, finding->fix)
                   : finding->message;
  return json_pack("{so si ss ss so so}", "range", marked_range(sources, finding->at), "severity",
                   severities[finding->severity], "code", finding->rule, "source", "cudalint",
                   "message", json_text(message), "relatedInformation", related);
}

json_t *unread_file_diagnostic(Arena *arena, const char *reason) {
  return json_pack("{so si ss so}", "range", range_of((Span){NULL, 1, 1, 1, 1}), "severity",
                   LSP_INFORMATION, "source", "cudalint", "message",
                   json_text(arena_printf(arena, "not linted in full: %s", reason)));
}

json_t *coverage_to_diagnostic(Sources *sources, const WrittenKernel *kernel) {
  json_t *related = json_array();
  EACH (gap, kernel->coverage.gaps)
    json_array_append_new(related, related_place(sources, gap->at, gap->message));
  const char *message = describe_shortfall(sources->arena, kernel);
  if (kernel->coverage.gaps.count)
    message =
        arena_printf(sources->arena, "%s: line %u: %s", message,
                     kernel->coverage.gaps.items->at.line, kernel->coverage.gaps.items->message);
  return json_pack("{so si ss ss so so}", "range", marked_range(sources, kernel->at), "severity",
                   LSP_HINT, "code", "coverage", "source", "cudalint", "message",
                   json_text(message), "relatedInformation", related);
}

json_t *finding_to_action(Sources *sources, const Finding *finding, json_t *uris) {
  json_t *changes = json_object();
  EACH (edit, finding->edits) {
    const char *uri = uri_of_path(sources, edit->at.file);
    uri = json_object_get(uris, uri) ? json_string_value(json_object_get(uris, uri)) : uri;
    if (!json_object_get(changes, uri))
      json_object_set_new(changes, uri, json_array());
    json_array_append_new(json_object_get(changes, uri),
                          json_pack("{so so}", "range", editor_range(sources, edit->at), "newText",
                                    json_text(edit->text)));
  }
  return json_pack("{so ss sb s[o] s{so}}", "title", json_text(finding->fix), "kind", "quickfix",
                   "isPreferred", true, "diagnostics", finding_to_diagnostic(sources, finding),
                   "edit", "changes", changes);
}
