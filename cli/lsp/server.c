// Lints the open buffers together, whenever the editor has been quiet for a moment.
#include "cli/lsp/server.h"

#include "cli/lsp/messages.h"
#include "cli/project/project.h"
#include "common/base/files.h"

#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MILLISECONDS = 200, PARSE_ERROR = -32700, METHOD_NOT_FOUND = -32601, FULL_SYNC = 1 };

typedef struct {
  const Options *options;
  json_t *buffers;     // The text of each, by URI.
  json_t *diagnostics; // As last published, by URI.
  json_t *actions;     // Lists, by URI.
  bool is_stale, is_shut_down;
} Server;

static void append_at(json_t *lists, const char *uri, json_t *item) {
  if (!json_object_get(lists, uri))
    json_object_set_new(lists, uri, json_array());
  json_array_append_new(json_object_get(lists, uri), item);
}

// Editors differ in what they escape, and know a buffer only by their own spelling.
static const char *editor_uri(Sources *sources, json_t *uris, const char *path) {
  const char *uri = uri_of_path(sources, path);
  return json_object_get(uris, uri) ? json_string_value(json_object_get(uris, uri)) : uri;
}

static json_t *diagnose(Server *server, Arena *arena) {
  Options options = *server->options;
  Sources sources = open_sources(arena);
  json_t *uris = json_object(), *lists = json_object(), *text = NULL;
  const char *uri = NULL;
  options.paths = (Strings){0};
  json_object_foreach(server->buffers, uri, text) {
    const char *path = path_of_uri(arena, uri);
    json_object_set_new(lists, uri, json_array());
    if (!*path || is_folder(path)) {
      append_at(lists, uri, unread_file_diagnostic(arena, "this is a folder, not a file"));
      continue;
    }
    overlay_source(&sources, path, json_string_value(text));
    json_object_set_new(uris, uri_of_path(&sources, path), json_string(uri));
    PUSH(arena, options.paths, path);
  }
  Project project = {.options = &options, .sources = &sources};
  const char *problem = options.paths.count ? open_project(&project) : NULL;
  Report report = problem ? (Report){0} : lint_project(&project);
  EACH (path, options.paths)
    if (problem)
      append_at(lists, editor_uri(&sources, uris, *path), unread_file_diagnostic(arena, problem));
  EACH (file, report.files)
    if (file->status != FILE_COMPLETE)
      append_at(lists, editor_uri(&sources, uris, file->file),
                unread_file_diagnostic(arena, reason_of(file)));
  CoverageTally tally = tally_coverage(arena, &report);
  EACH (kernel, tally.kernels) {
    uri = editor_uri(&sources, uris, kernel->at.file);
    if (kernel->coverage.status != COVERAGE_CHECKED && json_object_get(server->buffers, uri))
      append_at(lists, uri, coverage_to_diagnostic(&sources, kernel));
  }
  json_object_clear(server->actions);
  EACH (finding, report.findings) {
    uri = editor_uri(&sources, uris, finding->at.file);
    append_at(lists, uri, finding_to_diagnostic(&sources, finding));
    if (finding->edits.count)
      append_at(server->actions, uri, finding_to_action(&sources, finding, uris));
  }
  json_decref(uris);
  return lists;
}

static void publish(const char *uri, json_t *list) {
  send_message(json_pack("{ss s{ss so}}", "method", "textDocument/publishDiagnostics", "params",
                         "uri", uri, "diagnostics", list));
}

static void refresh(Server *server) {
  if (!server->is_stale)
    return;
  Arena arena = {0};
  json_t *lists = diagnose(server, &arena), *list = NULL;
  const char *uri = NULL;
  json_object_foreach(server->diagnostics, uri, list) {
    if (!json_object_get(lists, uri))
      publish(uri, json_array());
  }
  json_object_foreach(lists, uri, list) {
    publish(uri, json_incref(list));
  }
  json_decref(server->diagnostics);
  server->diagnostics = lists;
  server->is_stale = false;
  arena_free(&arena);
}

static json_int_t line_of(json_t *owner, const char *end) {
  return json_integer_value(
      json_object_get(json_object_get(json_object_get(owner, "range"), end), "line"));
}

static json_t *actions_at(Server *server, const char *uri, json_t *parameters) {
  json_t *found = json_array(), *action = NULL;
  refresh(server);
  EACH_MEMBER (action, server->actions, uri) {
    json_int_t line = line_of(json_array_get(json_object_get(action, "diagnostics"), 0), "start");
    if (line >= line_of(parameters, "start") && line <= line_of(parameters, "end"))
      json_array_append(found, action);
  }
  return found;
}

static json_t *capabilities(void) {
  return json_pack("{s{s{sb si sb} sb} s{ss ss}}", "capabilities", "textDocumentSync", "openClose",
                   true, "change", FULL_SYNC, "save", true, "codeActionProvider", true,
                   "serverInfo", "name", "cudalint", "version", CUDALINT_VERSION);
}

static void take_notice(Server *server, const char *method, const char *uri, json_t *parameters) {
  json_t *changes = json_object_get(parameters, "contentChanges");
  json_t *text = json_object_get(changes ? json_array_get(changes, json_array_size(changes) - 1)
                                         : json_object_get(parameters, "textDocument"),
                                 "text");
  if (!strcmp(method, "textDocument/didClose"))
    json_object_del(server->buffers, uri);
  else if (json_is_string(text) && is_file_uri(uri))
    json_object_set(server->buffers, uri, text);
  server->is_stale |= *uri;
}

static void refuse(json_t *id, int code, const char *message) {
  send_message(json_pack("{sO s{si ss}}", "id", id, "error", "code", code, "message", message));
}

// False once the editor has said `exit`.
static bool handle(Server *server, json_t *message) {
  json_t *id = json_object_get(message, "id"), *parameters = json_object_get(message, "params");
  const char *method = json_string_value(json_object_get(message, "method"));
  const char *uri =
      json_string_value(json_object_get(json_object_get(parameters, "textDocument"), "uri"));
  json_t *result = NULL;
  if (!json_is_object(message))
    refuse(json_null(), PARSE_ERROR, "the message is not a JSON object");
  else if (!method)
    return true;
  else if (!id)
    take_notice(server, method, uri ? uri : "", parameters);
  else if (!strcmp(method, "initialize"))
    result = capabilities();
  else if (!strcmp(method, "textDocument/codeAction"))
    result = actions_at(server, uri ? uri : "", parameters);
  else if (!strcmp(method, "shutdown"))
    result = json_null();
  else
    refuse(id, METHOD_NOT_FOUND, "cudalint has no such method");
  server->is_shut_down |= json_is_null(result);
  if (result)
    send_message(json_pack("{sO so}", "id", id, "result", result));
  return !method || strcmp(method, "exit") != 0;
}

int serve_editor(const Options *options) {
  Server server = {options, json_object(), json_object(), json_object(), false, false};
  // A buffer would hide waiting messages from poll().
  setvbuf(stdin, NULL, _IONBF, 0);
  for (bool goes_on = true; goes_on;) {
    if (!server.is_shut_down && server.is_stale &&
        !poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, QUIET_MILLISECONDS))
      refresh(&server);
    json_t *message = receive_message();
    goes_on = message && handle(&server, message);
    json_decref(message);
  }
  json_decref(server.buffers);
  json_decref(server.diagnostics);
  json_decref(server.actions);
  return server.is_shut_down ? 0 : 1;
}
