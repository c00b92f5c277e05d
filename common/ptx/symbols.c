// Declarations, scopes, and the resolution of names once a function has been read.
#include "common/ptx/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void ptx_open_scope(PtxParser *parser) {
  PtxNames *names = NEW(parser->arena, PtxNames);
  names->end = parser->size;
  names->outer = parser->names;
  parser->names = names;
}

static PtxSymbol *declare_in(PtxParser *parser, PtxNames *names, PtxSymbol declared) {
  PtxSymbol *symbol = NEW(parser->arena, PtxSymbol);
  *symbol = declared;
  symbol->in_module = !parser->function;
  if (parser->function) {
    symbol->index = parser->function->symbols.count;
    PUSH(parser->arena, parser->function->symbols, symbol);
  } else {
    symbol->index = parser->module->variables.count;
    PUSH(parser->arena, parser->module->variables, symbol);
  }
  *map_slot(parser->arena, &names->symbols, symbol->name, strlen(symbol->name)) = symbol;
  return symbol;
}

PtxSymbol *ptx_declare(PtxParser *parser, PtxSymbol symbol) {
  return declare_in(parser, parser->names, symbol);
}

bool ptx_at_declaration(const PtxParser *parser) {
  static const char *const starts[] = {".reg",   ".param", ".local",  ".shared", ".global",
                                       ".const", ".tex",   ".extern", ".align"};
  const char *word = parser->text + parser->token.begin;
  size_t size = parser->token.end - parser->token.begin;
  for (size_t i = 0; ptx_at_directive(parser) && i < COUNT_OF(starts); i++) {
    size_t length = strlen(starts[i]);
    if (size >= length && !memcmp(word, starts[i], length) &&
        (size == length || word[length] == '.'))
      return true;
  }
  return false;
}

static bool names_managed(PtxOperand attributes) {
  EACH (attribute, attributes.parts)
    if (attribute->text && !strcmp(attribute->text, ".managed"))
      return true;
  return false;
}

// All that comes before the name: ".global .attribute(.managed) .align 4 .v2 .u32".
static PtxSymbol parse_type(PtxParser *parser) {
  Strings qualifiers = {0};
  PtxSymbol type = {.kind = PTX_SYMBOL_VARIABLE, .length = 1};
  do {
    ptx_take_qualifiers(parser, &qualifiers);
    // After .ptr, the alignment is that of what is pointed to.
    if (parser->token.kind == PTX_TOKEN_NUMBER && !lists_text(qualifiers, "ptr"))
      type.alignment = (unsigned)ptx_take_number(parser);
    else if (parser->token.kind == PTX_TOKEN_NUMBER)
      ptx_parse_term(parser);
    else if (ptx_at(parser, "("))
      type.is_managed = names_managed(ptx_parse_term(parser));
  } while (ptx_at_directive(parser));
  EACH (qualifier, qualifiers) {
    if (!strcmp(*qualifier, "reg"))
      type.kind = PTX_SYMBOL_REGISTER;
    else if ((*qualifier)[0] == 'v' && isdigit((unsigned char)(*qualifier)[1]))
      type.length = strtoull(*qualifier + 1, NULL, 10);
    else if (ptx_type_bits(*qualifier))
      type.bits = ptx_type_bits(*qualifier);
    else if (type.space == PTX_SPACE_GENERIC) // A later one is the space that a .ptr points into.
      ptx_space_named(*qualifier, &type.space);
  }
  return type;
}

// declarator: name ("<" count ">" | {"[" [length] "]"})
static PtxSymbol *parse_declarator(PtxParser *parser, PtxSymbol symbol) {
  symbol.name = ptx_take_text(parser, PTX_TOKEN_WORD, "a name");
  symbol.visible_begin = parser->previous_end;
  if (ptx_accept(parser, "<")) {
    PtxSymbol *range = NEW(parser->arena, PtxSymbol);
    *range = symbol;
    range->statement = ptx_take_number(parser);
    ptx_expect(parser, ">");
    *map_slot(parser->arena, &parser->names->ranges, symbol.name, strlen(symbol.name)) = range;
    return range;
  }
  while (ptx_accept(parser, "[")) {
    PtxOperands length = ptx_parse_operands(parser);
    symbol.length *= length.count ? (uint64_t)length.items[0].value : 0;
    ptx_expect(parser, "]");
  }
  return ptx_declare(parser, symbol);
}

PtxSymbol *ptx_parse_parameter(PtxParser *parser) {
  return parse_declarator(parser, parse_type(parser));
}

void ptx_parse_declaration(PtxParser *parser) {
  PtxSymbol type = parse_type(parser);
  PtxSymbol *last = NULL;
  do
    last = parse_declarator(parser, type);
  while (ptx_accept(parser, ","));
  last->initializer = ptx_at(parser, "=") ? parser->token.end : 0;
  if (last->initializer)
    ptx_skip_statement(parser);
  else if (parser->token.kind != PTX_TOKEN_END || !parser->is_inline)
    ptx_expect(parser, ";");
}

// A register of a range such as %r<100> gets its symbol when it is first named.
static PtxSymbol *member_of_range(PtxParser *parser, PtxNames *names, const char *name,
                                  size_t length) {
  for (size_t end = length; end && isdigit((unsigned char)name[end - 1]); end--) {
    size_t prefix = end - 1;
    const PtxSymbol *range = map_get(&names->ranges, name, prefix);
    if (range && strtoull(name + prefix, NULL, 10) < range->statement) {
      PtxSymbol member = *range;
      member.name = arena_strndup(parser->arena, name, length);
      member.statement = 0;
      return declare_in(parser, names, member);
    }
  }
  return NULL;
}

static const PtxSymbol *look_up(PtxParser *parser, PtxNames *names, const char *name) {
  size_t length = strcspn(name, "."); // v.x is part of v.
  for (; names; names = names->outer) {
    PtxSymbol *symbol = map_get(&names->symbols, name, length);
    if (!symbol)
      symbol = member_of_range(parser, names, name, length);
    if (symbol) {
      symbol->visible_end = names->end;
      return symbol;
    }
  }
  return NULL;
}

static void resolve_operand(PtxParser *parser, PtxNames *names, PtxOperand *operand) {
  if (operand->kind == PTX_OPERAND_NAME)
    operand->symbol = look_up(parser, names, operand->text);
  EACH (part, operand->parts)
    resolve_operand(parser, names, part);
}

// Runs after the whole body, since a branch may name a label that comes later.
void ptx_resolve_names(PtxParser *parser) {
  for (size_t i = 0; i < parser->statement_names.count; i++) {
    PtxInstruction *instruction = &parser->function->statements.items[i].instruction;
    PtxNames *names = parser->statement_names.items[i];
    if (instruction->guard)
      resolve_operand(parser, names, instruction->guard);
    EACH (operand, instruction->operands)
      resolve_operand(parser, names, operand);
  }
  parser->statement_names.count = 0;
}
