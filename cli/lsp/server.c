// Answers the editor. A request for actions waits for its own buffer's diagnosis, and for no other.
#include "cli/lsp/server.h"

#include "cli/lsp/buffers.h"
#include "cli/lsp/messages.h"

#include <string.h>

enum { PARSE_ERROR = -32700, METHOD_NOT_FOUND = -32601, FULL_SYNC = 1 };

typedef struct {
  Buffers buffers;
  json_t *requests; // For actions, which are not answered yet.
  bool is_shut_down;
} Server;

static const char *uri_in(json_t *message) {
  json_t *document = json_object_get(json_object_get(message, "params"), "textDocument");
  const char *uri = json_string_value(json_object_get(document, "uri"));
  return uri ? uri : "";
}

static void answer(json_t *request, json_t *result) {
  send_message(json_pack("{sO so}", "id", json_object_get(request, "id"), "result", result));
}

static json_int_t line_of(json_t *owner, const char *end) {
  return json_integer_value(
      json_object_get(json_object_get(json_object_get(owner, "range"), end), "line"));
}

static json_t *actions_for(const Server *server, json_t *request) {
  json_t *all = gather_results(&server->buffers, "actions", uri_in(request)), *found = json_array();
  json_t *parameters = json_object_get(request, "params");
  for (size_t i = 0; i < json_array_size(all); i++) {
    json_t *action = json_array_get(all, i);
    json_int_t line = line_of(json_array_get(json_object_get(action, "diagnostics"), 0), "start");
    if (line >= line_of(parameters, "start") && line <= line_of(parameters, "end"))
      json_array_append(found, action);
  }
  json_decref(all);
  return found;
}

static void answer_requests(Server *server) {
  for (size_t i = 0; i < json_array_size(server->requests);) {
    json_t *request = json_array_get(server->requests, i);
    if (is_up_to_date(&server->buffers, uri_in(request))) {
      answer(request, actions_for(server, request));
      json_array_remove(server->requests, i);
    } else {
      i++;
    }
  }
}

static void finish_requests(Server *server) {
  for (answer_requests(server); json_array_size(server->requests); answer_requests(server))
    tend_buffers(&server->buffers, true, false);
}

static void close_all(Server *server) {
  json_decref(server->buffers.published);
  server->buffers.published = NULL;
  for (void *first; (first = json_object_iter(server->buffers.texts));)
    close_buffer(&server->buffers, json_object_iter_key(first));
}

static json_t *capabilities(void) {
  return json_pack("{s{s{sb si sb} sb} s{ss ss}}", "capabilities", "textDocumentSync", "openClose",
                   true, "change", FULL_SYNC, "save", true, "codeActionProvider", true,
                   "serverInfo", "name", "cudalint", "version", CUDALINT_VERSION);
}

static void take_notice(Server *server, const char *method, json_t *message) {
  json_t *parameters = json_object_get(message, "params");
  json_t *changes = json_object_get(parameters, "contentChanges");
  json_t *text = json_object_get(changes ? json_array_get(changes, json_array_size(changes) - 1)
                                         : json_object_get(parameters, "textDocument"),
                                 "text");
  if (!strcmp(method, "textDocument/didClose"))
    close_buffer(&server->buffers, uri_in(message));
  else if (is_file_uri(uri_in(message)) && !server->is_shut_down)
    change_buffer(&server->buffers, uri_in(message), json_is_string(text) ? text : NULL);
}

static void refuse(json_t *id, int code, const char *message) {
  send_message(json_pack("{sO s{si ss}}", "id", id, "error", "code", code, "message", message));
}

// False once the editor has said `exit`.
static bool handle(Server *server, json_t *message) {
  json_t *id = json_object_get(message, "id");
  const char *method = json_string_value(json_object_get(message, "method"));
  if (!json_is_object(message)) {
    refuse(json_null(), PARSE_ERROR, "the message is not a JSON object");
  } else if (!method) {
    return true;
  } else if (!id) {
    take_notice(server, method, message);
  } else if (!strcmp(method, "initialize")) {
    answer(message, capabilities());
  } else if (!strcmp(method, "textDocument/codeAction")) {
    json_array_append(server->requests, message);
  } else if (!strcmp(method, "shutdown")) {
    finish_requests(server);
    close_all(server);
    server->is_shut_down = true;
    answer(message, json_null());
  } else {
    refuse(id, METHOD_NOT_FOUND, "cudalint has no such method");
  }
  return !method || strcmp(method, "exit") != 0;
}

int serve_editor(const Options *options) {
  Server server = {{options, .texts = json_object(), .published = json_object()},
                   .requests = json_array()};
  // A buffer would hide waiting messages from poll().
  setvbuf(stdin, NULL, _IONBF, 0);
  for (bool goes_on = true; goes_on;) {
    answer_requests(&server);
    if (!tend_buffers(&server.buffers, json_array_size(server.requests), true))
      continue;
    json_t *message = receive_message();
    goes_on = message && handle(&server, message);
    json_decref(message);
  }
  close_all(&server);
  json_decref(server.buffers.texts);
  json_decref(server.requests);
  return server.is_shut_down ? 0 : 1;
}
