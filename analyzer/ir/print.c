// Prints a graph for --print-ir. A pure value is printed just before its first use.
#include "analyzer/ir/ir.h"

#include <inttypes.h>

static const char *const op_names[] = {
#define OP(name, text) text,
#include "analyzer/ir/ops.def"
#undef OP
};
static const char *const special_names[SPECIAL_COUNT] = {
    "threadIdx.x", "threadIdx.y", "threadIdx.z", "blockIdx.x", "blockIdx.y",
    "blockIdx.z",  "blockDim.x",  "blockDim.y",  "blockDim.z", "gridDim.x",
    "gridDim.y",   "gridDim.z",   "lane",        "warp",       "is_cooperative"};
static const char *const order_names[] = {"weak", "relaxed", "acquire", "release", "acq_rel"};
static const char *const scope_names[] = {"thread", "warp", "block", "cluster", "device", "system"};
static const char *const update_names[] = {"other", "cas", "exchange", "add", "sub",
                                           "inc",   "dec", "and",      "or",  "xor"};

static bool is_leaf(const Value *value) {
  return value->op <= OP_GLOBAL;
}

static void print_operand(FILE *out, const Value *value) {
  if (is_constant(value))
    fprintf(out, " %" PRId64, value->number);
  else if (value->op == OP_SPECIAL)
    fprintf(out, " %s", special_names[value->number]);
  else if (value->op == OP_FUNCTION)
    fprintf(out, " @%s", value->function->name);
  else if (value->op == OP_GLOBAL)
    fprintf(out, " @%s", value->variable->name);
  else if (is_leaf(value))
    fprintf(out, " %s", value->name && *value->name ? value->name : op_names[value->op]);
  else
    fprintf(out, " %%%u", value->id);
}

static void print_qualifiers(FILE *out, const Value *value) {
  if (value->op == OP_ATOMIC)
    fprintf(out, ".%s", update_names[value->update]);
  if (value->access & ACCESS_VOLATILE)
    fputs(".volatile", out);
  else if (value->order != ORDER_WEAK || value->op == OP_BARRIER)
    fprintf(out, ".%s.%s", order_names[value->order], scope_names[value->scope]);
  if (value->name)
    fprintf(out, "(%s)", value->name);
}

static void print_value(FILE *out, const Value *value, bool *printed);

static void print_if_pure(FILE *out, const Value *value, bool *printed) {
  if (is_pure(value) && !is_leaf(value) && !printed[value->id])
    print_value(out, value, printed);
}

static void print_value(FILE *out, const Value *value, bool *printed) {
  printed[value->id] = true;
  EACH_OPERAND (operand, value)
    print_if_pure(out, *operand, printed);
  fprintf(out, "  %%%u = %s", value->id, op_names[value->op]);
  print_qualifiers(out, value);
  EACH_OPERAND (operand, value)
    print_operand(out, *operand);
  if (value->place.span)
    fprintf(out, "  ; line %u", value->place.span->line);
  fputc('\n', out);
}

static void print_block(FILE *out, const Block *block, bool *printed) {
  static const char *const end_names[] = {"jump", "branch", "return", "exit", "trap"};
  fprintf(out, "b%u:", block->id);
  EACH (previous, block->previous)
    fprintf(out, "%s b%u", previous == block->previous.items ? " ; from" : "", (*previous)->id);
  if (is_header(block))
    fprintf(out, "; loop to b%u", block->loop->last->id);
  fputc('\n', out);
  EACH (phi, block->phis)
    print_value(out, *phi, printed);
  EACH (instruction, block->instructions)
    print_value(out, *instruction, printed);
  if (block->end == END_BRANCH)
    print_if_pure(out, block->condition, printed);
  fprintf(out, "  %s", end_names[block->end]);
  if (block->end == END_BRANCH)
    print_operand(out, block->condition);
  for (unsigned slot = 0; slot < successor_count(block); slot++)
    fprintf(out, " b%u", block->next[slot]->id);
  fputc('\n', out);
}

void print_graph(FILE *out, const char *title, const Graph *graph) {
  bool *printed = NEW_ARRAY(graph->arena, bool, graph->values.count);
  fprintf(out, "%s\n", title);
  EACH (block, graph->blocks)
    print_block(out, *block, printed);
  fputc('\n', out);
}
