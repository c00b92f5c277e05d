// The editor's open files, each with the latest that is known of it.
#ifndef CUDALINT_LSP_BUFFERS_H
#define CUDALINT_LSP_BUFFERS_H

#include "cli/lsp/diagnosis.h"

#include <sys/queue.h>

enum { MOST_DIAGNOSES = 8 };

typedef struct Buffer {
  LIST_ENTRY(Buffer) link;
  json_t *uri;
  json_t *result;  // Of its last diagnosis; may be NULL.
  json_t *changes; // The set of the others that have changed since its diagnosis began.
  Diagnosis diagnosis;
  double due; // When the next is to start; 0 if none is.
  bool is_edited;
} Buffer;

typedef struct {
  const Options *options;
  LIST_HEAD(, Buffer) all; // The last to change comes first.
  json_t *texts;           // By URI.
  json_t *published;       // Likewise.
} Buffers;

// `text` is NULL if the buffer was only saved.
void change_buffer(Buffers *buffers, const char *uri, json_t *text);
void close_buffer(Buffers *buffers, const char *uri);
// Starts the diagnoses that are due, or with `is_urgent` all, and takes those that have ended, for
// up to a moment. Returns whether the editor has sent something.
bool tend_buffers(Buffers *buffers, bool is_urgent, bool listens);
bool is_up_to_date(const Buffers *buffers, const char *uri);
// What all buffers' results list under that key for the URI, each item once.
json_t *gather_results(const Buffers *buffers, const char *key, const char *uri);

#endif
