// What the parts of the PTX parser share. Users include ptx.h.
#ifndef CUDALINT_PTX_PARSER_H
#define CUDALINT_PTX_PARSER_H

#include "common/base/map.h"
#include "common/ptx/ptx.h"

// Bounds recursion on nested scopes and operands.
enum { PTX_MAX_DEPTH = 64 };

typedef enum {
  PTX_TOKEN_END,
  PTX_TOKEN_WORD, // A name, a directive, or an opcode with its qualifiers.
  PTX_TOKEN_NUMBER,
  PTX_TOKEN_STRING,
  PTX_TOKEN_ASM_OPERAND,
  PTX_TOKEN_PUNCTUATION,
} PtxTokenKind;

typedef struct {
  PtxTokenKind kind;
  size_t begin, end;
  bool starts_line;
} PtxToken;

typedef struct PtxNames {
  Map symbols; // By name.
  Map ranges;  // For %r<N>, by prefix: a symbol whose `statement` is N.
  size_t end;  // The byte at which the scope closes.
  struct PtxNames *outer;
} PtxNames;

typedef struct {
  Arena *arena;
  const char *text;
  size_t size;
  bool is_inline;
  PtxToken token;
  size_t previous_end;
  const char *error; // The first one. From then on every token is the end.
  unsigned depth;

  PtxModule *module;
  PtxFunction *function; // NULL between functions.
  PtxNames *names;
  VEC(PtxNames *) statement_names; // The scope of each statement of the function.
  const PtxLocation *location;
  Map locations; // The latest .loc for each file, line and column.
} PtxParser;

// lexer.c
void ptx_advance(PtxParser *parser);
void ptx_fail(PtxParser *parser, const char *expected);
bool ptx_at(const PtxParser *parser, const char *text);
bool ptx_at_directive(const PtxParser *parser);
bool ptx_at_line_end(const PtxParser *parser);
bool ptx_accept(PtxParser *parser, const char *text);
void ptx_expect(PtxParser *parser, const char *text);
char *ptx_take_text(PtxParser *parser, PtxTokenKind kind, const char *expected);
uint64_t ptx_number_value(const char *text);
uint64_t ptx_take_number(PtxParser *parser);
void ptx_take_qualifiers(PtxParser *parser, Strings *qualifiers);
void ptx_split_qualifiers(Arena *arena, char *dotted, Strings *qualifiers);
void ptx_skip_statement(PtxParser *parser);
void ptx_skip_line(PtxParser *parser);

// operands.c
PtxOperand ptx_parse_term(PtxParser *parser);
PtxOperands ptx_parse_operands(PtxParser *parser);

// symbols.c
void ptx_open_scope(PtxParser *parser);
PtxSymbol *ptx_declare(PtxParser *parser, PtxSymbol symbol);
bool ptx_at_declaration(const PtxParser *parser);
PtxSymbol *ptx_parse_parameter(PtxParser *parser);
void ptx_parse_declaration(PtxParser *parser);
void ptx_resolve_names(PtxParser *parser);

// statements.c
void ptx_parse_statements(PtxParser *parser);

// opcodes.c
void ptx_decode(PtxInstruction *instruction);
bool ptx_space_named(const char *name, PtxSpace *space);
unsigned ptx_type_bits(const char *name);

#endif
