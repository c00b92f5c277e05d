// How clang is started on a file.
#ifndef CUDALINT_PARSE_INVOCATION_H
#define CUDALINT_PARSE_INVOCATION_H

#include "analyzer/parse/cursors.h"

// The bundled headers exist only in memory, under this name.
#define BUNDLED "/cudalint-bundled/"

// command.c
const char *libclang_path(Arena *arena);
// Without the user's -include files, which follow any precompiled header.
Strings command_line(Arena *arena, const ParseRequest *request);
UnsavedFiles bundled_headers(Arena *arena, const Compilation *compilation);
// NULL if clang could not start.
CXTranslationUnit run_clang(CXIndex index, const char *path, Strings words, UnsavedFiles files,
                            unsigned options);

// parse.c. For the arguments of a CXInclusionVisitor.
bool is_system_header(CXTranslationUnit tree, CXFile file, const CXSourceLocation *stack,
                      unsigned depth);

// prefix.c
typedef struct {
  const char *lines; // The includes, which may be parsed ahead of the file.
  Strings names;
  UnsavedFiles files; // The user's files that held them, with blanks in their place.
} Prefix;
// The system headers that the file includes before it does anything else.
Prefix find_prefix(Arena *arena, const Compilation *compilation, const char *text);

// precompiled.c
// The path of a precompiled header that holds the runtime and `lines`, or NULL. With `is_eager` it
// is made at once, and otherwise when it is asked for a second time.
const char *precompiled_header(Arena *arena, const ParseRequest *request, const char *lines,
                               bool is_eager);

// reads.c
typedef struct {
  CXTranslationUnit tree;
  const Compilation *compilation;
  UnsavedFiles edited; // clang saw other text than these files hold.
  Strings names;       // Of includes that clang did not see.
} Reads;
// Returns the headers that were read.
Strings depend_on_reads(Inputs *inputs, Reads reads);

#endif
