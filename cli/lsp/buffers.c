#include "cli/lsp/buffers.h"

#include "cli/lsp/messages.h"
#include "common/base/clock.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EACH_BUFFER(buffer, buffers)                                                               \
  for (Buffer *buffer = LIST_FIRST(&(buffers)->all); buffer; buffer = LIST_NEXT(buffer, link))

static const double QUIET_SECONDS = 0.2;

static const char *uri_of(const Buffer *buffer) {
  return json_string_value(buffer->uri);
}

static Buffer *buffer_at(const Buffers *buffers, const char *uri) {
  EACH_BUFFER (buffer, buffers)
    if (!strcmp(uri_of(buffer), uri))
      return buffer;
  return NULL;
}

static bool reads(const Buffer *buffer, const char *uri) {
  return json_object_get(json_object_get(buffer->result, "reads"), uri);
}

static void outdate(Buffer *buffer) {
  drop_diagnosis(&buffer->diagnosis);
  buffer->due = monotonic_time() + QUIET_SECONDS;
}

static void outdate_readers(Buffers *buffers, const char *uri) {
  EACH_BUFFER (other, buffers) {
    json_object_set_new(other->changes, uri, json_true());
    if (reads(other, uri))
      outdate(other);
  }
}

void change_buffer(Buffers *buffers, const char *uri, json_t *text) {
  Buffer *buffer = buffer_at(buffers, uri);
  if (buffer && text && json_equal(text, json_object_get(buffers->texts, uri)))
    return;
  outdate_readers(buffers, uri);
  if (!buffer && !text)
    return;
  if (buffer) {
    LIST_REMOVE(buffer, link);
  } else {
    buffer = zeroed(sizeof *buffer);
    *buffer = (Buffer){.uri = json_string(uri), .changes = json_object()};
  }
  LIST_INSERT_HEAD(&buffers->all, buffer, link);
  if (text)
    json_object_set(buffers->texts, uri, text);
  buffer->is_edited = true;
  outdate(buffer);
}

json_t *gather_results(const Buffers *buffers, const char *key, const char *uri) {
  json_t *all = json_array(), *item = NULL;
  EACH_BUFFER (buffer, buffers) {
    EACH_MEMBER (item, json_object_get(buffer->result, key), uri) {
      bool is_new = true;
      for (size_t i = 0; i < json_array_size(all); i++)
        is_new &= !json_equal(item, json_array_get(all, i));
      if (is_new)
        json_array_append(all, item);
    }
  }
  return all;
}

// That of `own` is sent even if it is as before, since the editor is waiting for it.
static void publish(Buffers *buffers, const char *own) {
  json_t *uris = json_copy(buffers->published), *unused = NULL;
  const char *uri = NULL;
  json_object_set_new(uris, own, json_true());
  EACH_BUFFER (buffer, buffers)
    json_object_update(uris, json_object_get(buffer->result, "diagnostics"));
  json_object_foreach(uris, uri, unused) {
    json_t *list = gather_results(buffers, "diagnostics", uri);
    if (!strcmp(uri, own) || !json_equal(list, json_object_get(buffers->published, uri)))
      send_message(json_pack("{ss s{ss sO}}", "method", "textDocument/publishDiagnostics", "params",
                             "uri", uri, "diagnostics", list));
    json_object_set_new(buffers->published, uri, list);
  }
  json_decref(uris);
}

void close_buffer(Buffers *buffers, const char *uri) {
  Buffer *buffer = buffer_at(buffers, uri);
  if (!buffer)
    return;
  LIST_REMOVE(buffer, link);
  drop_diagnosis(&buffer->diagnosis);
  json_object_del(buffers->texts, uri);
  if (buffers->published) {
    outdate_readers(buffers, uri);
    publish(buffers, uri);
  }
  json_decref(buffer->uri);
  json_decref(buffer->result);
  json_decref(buffer->changes);
  free(buffer);
}

// An edit may have given the buffer a bearing on another, which did not know of it.
static void take_result(Buffers *buffers, Buffer *buffer) {
  json_decref(buffer->result);
  buffer->result = await_diagnosis(&buffer->diagnosis, uri_of(buffer));
  EACH_BUFFER (other, buffers) {
    if (other == buffer || !reads(buffer, uri_of(other)))
      continue;
    if (json_object_get(buffer->changes, uri_of(other)))
      outdate(buffer);
    if (buffer->is_edited && other->result && !reads(other, uri_of(buffer)))
      outdate(other);
  }
  buffer->is_edited = false;
  publish(buffers, uri_of(buffer));
}

bool tend_buffers(Buffers *buffers, bool is_urgent, bool listens) {
  enum { MILLISECONDS_BETWEEN_LOOKS = 20 };
  struct pollfd waited[1 + MOST_DIAGNOSES] = {{listens ? STDIN_FILENO : -1, POLLIN, 0}};
  Buffer *running[1 + MOST_DIAGNOSES] = {0};
  nfds_t count = 1;
  bool has_backlog = false;
  for (int starts = 0; starts < 2; starts++) {
    EACH_BUFFER (buffer, buffers) {
      has_backlog |= buffer->due > 0;
      bool is_due = buffer->due > 0 && (is_urgent || buffer->due <= monotonic_time());
      if (count == COUNT_OF(waited) || !(starts ? is_due : buffer->diagnosis.process))
        continue;
      if (starts) {
        buffer->due = 0;
        json_object_clear(buffer->changes);
        buffer->diagnosis = start_diagnosis(buffers->options, buffers->texts, uri_of(buffer));
      }
      running[count] = buffer;
      waited[count++] = (struct pollfd){buffer->diagnosis.ending, POLLIN, 0};
    }
  }
  poll(waited, count, has_backlog ? MILLISECONDS_BETWEEN_LOOKS : -1);
  for (nfds_t i = 1; i < count; i++)
    if (waited[i].revents && running[i]->diagnosis.process)
      take_result(buffers, running[i]);
  return waited[0].revents;
}

bool is_up_to_date(const Buffers *buffers, const char *uri) {
  const Buffer *buffer = buffer_at(buffers, uri);
  return !buffer || !(buffer->due > 0 || buffer->diagnosis.process);
}
