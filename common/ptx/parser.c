// Parses the top level of a module, and holds the parser's entry points.
#include "common/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

static void parse_target(PtxParser *parser) {
  do {
    PtxToken token = parser->token;
    const char *word = ptx_take_text(parser, PTX_TOKEN_WORD, "a target");
    if (!strncmp(word, "sm_", 3) || !strncmp(word, "compute_", 8)) {
      parser->module->target = (unsigned)strtoul(word + strcspn(word, "0123456789"), NULL, 10);
      parser->module->target_begin = token.begin;
      parser->module->target_end = token.end;
    }
  } while (ptx_accept(parser, ","));
}

// Drops the quotes and undoes escapes in place. Bytes outside ASCII come as three octal digits.
static const char *unquote(char *text) {
  char *out = text;
  for (const char *in = text + (*text == '"'); *in && *in != '"'; in++) {
    if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
      *out++ = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0'));
      in += 3;
    } else {
      in += *in == '\\' && in[1];
      *out++ = *in;
    }
  }
  *out = '\0';
  return text;
}

// ".file" number ["folder"] "path" ["," time "," size]
static void parse_file(PtxParser *parser) {
  PtxFile file = {.number = (unsigned)ptx_take_number(parser)};
  file.path = unquote(ptx_take_text(parser, PTX_TOKEN_STRING, "a file name"));
  if (parser->token.kind == PTX_TOKEN_STRING) {
    const char *name = unquote(ptx_take_text(parser, PTX_TOKEN_STRING, "a file name"));
    file.path = *name == '/' ? name : arena_printf(parser->arena, "%s/%s", file.path, name);
  }
  PUSH(parser->arena, parser->module->files, file);
  ptx_skip_line(parser);
}

static void skip_section(PtxParser *parser) {
  while (parser->token.kind != PTX_TOKEN_END && !ptx_at(parser, "}"))
    ptx_advance(parser);
  ptx_expect(parser, "}");
}

static void parse_parameters(PtxParser *parser, bool are_results) {
  if (!ptx_accept(parser, "(") || ptx_accept(parser, ")"))
    return;
  do {
    const PtxSymbol *parameter = ptx_parse_parameter(parser);
    if (are_results)
      PUSH(parser->arena, parser->function->results, parameter);
    else
      PUSH(parser->arena, parser->function->parameters, parameter);
  } while (ptx_accept(parser, ","));
  ptx_expect(parser, ")");
}

static unsigned take_volume(PtxParser *parser) {
  unsigned volume = 1;
  do
    volume *= (unsigned)ptx_take_number(parser);
  while (ptx_accept(parser, ","));
  return volume;
}

// Tuning directives such as ".maxntid 256, 1, 1" stand between the parameters and the body.
static void skip_tuning(PtxParser *parser) {
  while (parser->token.kind != PTX_TOKEN_END && !ptx_at(parser, "{") && !ptx_at(parser, ";")) {
    if (ptx_accept(parser, ".pragma")) {
      ptx_skip_statement(parser);
    } else if (ptx_accept(parser, ".maxntid")) {
      parser->function->most_threads = take_volume(parser);
    } else if (ptx_accept(parser, ".reqntid")) {
      parser->function->most_threads = take_volume(parser);
      parser->function->needs_most_threads = true;
    } else if (ptx_accept(parser, ".reqnctapercluster")) {
      for (unsigned axis = 0; axis < COUNT_OF(parser->function->cluster); axis++)
        parser->function->cluster[axis] =
            !axis || ptx_accept(parser, ",") ? (uint32_t)ptx_take_number(parser) : 1;
    } else if (ptx_accept(parser, ".explicitcluster") || ptx_accept(parser, ".blocksareclusters")) {
      parser->function->needs_cluster = true;
    } else {
      ptx_advance(parser);
    }
  }
}

// (".entry" | ".func" [results]) name [parameters] tuning (";" | "{" statements "}")
static void parse_function(PtxParser *parser, size_t begin) {
  PtxFunction function = {.begin = begin, .is_kernel = ptx_at(parser, ".entry")};
  parser->function = &function;
  parser->location = NULL;
  ptx_advance(parser);
  if (ptx_accept(parser, ".attribute"))
    ptx_parse_term(parser);
  ptx_open_scope(parser);
  parse_parameters(parser, true);
  function.name = ptx_take_text(parser, PTX_TOKEN_WORD, "a function name");
  parse_parameters(parser, false);
  skip_tuning(parser);
  function.has_body = !ptx_accept(parser, ";");
  if (function.has_body) {
    ptx_expect(parser, "{");
    function.body_begin = parser->previous_end;
    ptx_parse_statements(parser);
    ptx_expect(parser, "}");
    ptx_resolve_names(parser);
  }
  function.end = parser->previous_end;
  parser->names = parser->names->outer;
  parser->function = NULL;
  PUSH(parser->arena, parser->module->functions, function);
}

static bool accept_linkage(PtxParser *parser) {
  return ptx_accept(parser, ".visible") || ptx_accept(parser, ".extern") ||
         ptx_accept(parser, ".weak") || ptx_accept(parser, ".common");
}

static void parse_top_level(PtxParser *parser) {
  size_t begin = parser->token.begin;
  accept_linkage(parser);
  if (ptx_accept(parser, ".version") || ptx_accept(parser, ".address_size")) {
    ptx_take_number(parser);
    parser->module->header_end = parser->previous_end;
  } else if (ptx_accept(parser, ".target")) {
    parse_target(parser);
    parser->module->header_end = parser->previous_end;
  } else if (ptx_accept(parser, ".file")) {
    parse_file(parser);
  } else if (ptx_accept(parser, ".loc")) {
    ptx_skip_line(parser);
  } else if (ptx_accept(parser, ".section")) {
    skip_section(parser);
  } else if (ptx_at(parser, ".entry") || ptx_at(parser, ".func")) {
    parse_function(parser, begin);
  } else if (ptx_at_declaration(parser)) {
    ptx_parse_declaration(parser);
  } else if (ptx_at_directive(parser) || ptx_at(parser, ";")) {
    ptx_skip_statement(parser);
  } else {
    ptx_fail(parser, "a directive");
  }
}

const char *ptx_parse_module(Arena *arena, const char *text, size_t size, PtxModule *module) {
  *module = (PtxModule){.text = text, .size = size};
  PtxParser parser = {.arena = arena, .text = text, .size = size, .module = module};
  ptx_open_scope(&parser);
  ptx_advance(&parser);
  if (!ptx_at(&parser, ".version"))
    ptx_fail(&parser, "'.version'");
  while (parser.token.kind != PTX_TOKEN_END)
    parse_top_level(&parser);
  if (!module->target)
    ptx_fail(&parser, "'.target'");
  return parser.error;
}

const char *ptx_parse_inline(Arena *arena, const char *text, PtxFunction *body) {
  size_t size = strlen(text);
  *body = (PtxFunction){.has_body = true, .end = size};
  PtxParser parser = {
      .arena = arena, .text = text, .size = size, .is_inline = true, .function = body};
  ptx_open_scope(&parser);
  ptx_advance(&parser);
  do
    ptx_parse_statements(&parser);
  while (ptx_accept(&parser, "}")); // It closes a scope that an earlier asm statement opened.
  ptx_resolve_names(&parser);
  return parser.error;
}

const char *ptx_parse_initializer(Arena *arena, const PtxModule *module, const PtxSymbol *variable,
                                  PtxOperands *values) {
  PtxParser parser = {.arena = arena,
                      .text = module->text + variable->initializer,
                      .size = module->size - variable->initializer};
  ptx_advance(&parser);
  *values = ptx_parse_operands(&parser);
  return parser.error;
}

const char *ptx_file_path(const PtxModule *module, unsigned number) {
  for (size_t i = 0; i < module->files.count; i++)
    if (module->files.items[i].number == number)
      return module->files.items[i].path;
  return NULL;
}
