// A precompiled header has three files in the cache. The manifest, under a key made of the flags
// and the includes, names the other two: the header itself, and the list of what it was made from,
// which results refer to as well. clang's own check of that list passes over system headers.
#include "analyzer/parse/invocation.h"
#include "common/base/files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define PREFIX_FILE BUNDLED "prefix.cu"

static const char *manifest_key(Arena *arena, const ParseRequest *request, const char *lines) {
  Strings parts = command_line(arena, request);
  PUSH(arena, parts, lines);
  const SourceFlags *flags = &request->compilation->flags;
  bool has_relative_folder = false;
  EACH (folder, flags->folders)
    has_relative_folder |= **folder != '/';
  EACH (folder, flags->system_folders)
    has_relative_folder |= **folder != '/';
  if (has_relative_folder)
    PUSH(arena, parts, resolved_path(arena, "."));
  return key_of(request->inputs->cache, parts);
}

static bool has_errors(CXTranslationUnit tree) {
  bool found = false;
  for (unsigned i = 0; i < clang_getNumDiagnostics(tree); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(tree, i);
    found |= clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
    clang_disposeDiagnostic(diagnostic);
  }
  return found;
}

// clang may crash on a damaged header, or read other declarations than were saved.
static const char *sealed_name(Cache *cache, const char *name) {
  return arena_printf(cache->arena, "%s %s", name,
                      hash_of_file(cache->arena, entry_path(cache, name, ".pch")));
}

// The manifest's payload is the name of the other two files and the header's checksum, or empty if
// the includes have errors, which only a plain parse would show.
static const char *save_header(Arena *arena, const ParseRequest *request, CXTranslationUnit tree,
                               Inputs contents, const char *key) {
  Cache *cache = contents.cache;
  Inputs manifest = start_inputs(cache);
  Strings headers =
      depend_on_reads(&contents, (Reads){.tree = tree, .compilation = request->compilation});
  // clang knows a header under #pragma once by its time.
  EACH (header, headers)
    depend_on_time(&manifest, *header);
  Strings list = entry_of(&contents, key_of(cache, manifest.records)), parts = list;
  PUSH(arena, parts, key);
  const char *name = key_of(cache, parts);
  bool is_usable = !has_errors(tree);
  if (contents.is_unsettled ||
      (is_usable && clang_saveTranslationUnit(tree, entry_path(cache, name, ".pch"), 0)))
    return NULL;
  save_entry(cache, name, list);
  depend_on_entry(&manifest, name);
  save_entry(cache, key, entry_of(&manifest, is_usable ? sealed_name(cache, name) : ""));
  return is_usable ? name : "";
}

static const char *make_header(Arena *arena, const ParseRequest *request, const char *lines,
                               const char *key) {
  Inputs contents = start_inputs(request->inputs->cache);
  Strings words = command_line(arena, request);
  PUSH(arena, words, "-fpch-instantiate-templates");
  // A parse that does not validate the header counts from 0 again, and must not repeat a number.
  PUSH(arena, words, "-Xclang");
  PUSH(arena, words, "-finitial-counter-value=1000000");
  UnsavedFiles files = bundled_headers(arena, request->compilation);
  PUSH(arena, files, (struct CXUnsavedFile){PREFIX_FILE, lines, strlen(lines)});
  CXIndex index = clang_createIndex(0, 0);
  CXTranslationUnit tree =
      run_clang(index, PREFIX_FILE, words, files,
                CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization);
  const char *name = tree ? save_header(arena, request, tree, contents, key) : NULL;
  clang_disposeTranslationUnit(tree);
  clang_disposeIndex(index);
  return name;
}

static const char *find_header_name(Cache *cache, const char *key) {
  const char *sealed = load_payload(cache, key, NULL);
  if (!sealed || !*sealed)
    return sealed;
  const char *name = arena_strndup(cache->arena, sealed, strcspn(sealed, " "));
  return keep_fresh(entry_path(cache, name, ".pch")) && !strcmp(sealed, sealed_name(cache, name))
             ? name
             : NULL;
}

const char *precompiled_header(Arena *arena, const ParseRequest *request, const char *lines,
                               bool is_eager) {
  Cache *cache = request->inputs->cache;
  const char *key = manifest_key(arena, request, lines), *name = find_header_name(cache, key);
  if (!name) {
    // The lock's file also tells that the includes were seen before.
    const char *lock_path = entry_path(cache, key, ".lock");
    bool is_wanted = is_eager || exists(lock_path);
    int lock = open(lock_path, O_CREAT | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (lock >= 0 && is_wanted && !flock(lock, LOCK_EX)) {
      name = find_header_name(cache, key);
      name = name ? name : make_header(arena, request, lines, key);
    }
    if (lock >= 0)
      close(lock);
  }
  if (!name || !*name)
    return NULL;
  depend_on_entry(request->inputs, name);
  return entry_path(cache, name, ".pch");
}
