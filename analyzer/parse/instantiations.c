// A file that instantiates a header's launcher explicitly has its launches, although it calls
// nothing. libclang has no cursor for such a declaration, so the tokens tell.
#include "analyzer/parse/cursors.h"
#include "common/base/text.h"

#include <string.h>

static bool begins_instantiation(Strings tokens, size_t at) {
  const char *before = at ? tokens.items[at - 1] : ";";
  return !strcmp(tokens.items[at], "template") && at + 1 < tokens.count &&
         *tokens.items[at + 1] != '<' && strcmp(before, "extern") != 0 && *before != '.' &&
         strcmp(before, "->") != 0 && strcmp(before, "::") != 0;
}

Strings instantiated_names(Parse *parse) {
  Strings names = {0}, tokens = tokens_in(parse, clang_getTranslationUnitCursor(parse->tree));
  for (size_t i = 0; i < tokens.count; i++) {
    if (!begins_instantiation(tokens, i))
      continue;
    for (size_t depth = 0; i < tokens.count && *tokens.items[i] != ';'; i++) {
      const char *token = tokens.items[i];
      if (!depth)
        PUSH(parse->arena, names, token);
      depth += strspn(token, "<(");
      depth -= strspn(token, ">)") < depth ? strspn(token, ">)") : depth;
    }
  }
  return names;
}

bool is_instantiated_here(Parse *parse, CXCursor function) {
  if (!parse->instantiated_names.count)
    return false;
  const CXCursor candidates[] = {function, clang_getCursorSemanticParent(function)};
  for (size_t i = 0; i < COUNT_OF(candidates); i++)
    if (!clang_Cursor_isNull(clang_getSpecializedCursorTemplate(candidates[i])) &&
        lists_text(parse->instantiated_names, spelling_of(parse, candidates[i])))
      return true;
  return false;
}
