// What an opcode and its qualifiers mean. Defaults follow the PTX ISA's "Memory Consistency Model"
// and "Parallel Synchronization and Communication Instructions".
#include "common/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *opcode, *qualifier;
  PtxClass class;
  bool has_result;
  unsigned effects;
  PtxCollective collective;
  PtxAsync async;
  PtxQueue queue;
} Form;

static const Form forms[] = {
#define FORM(...) {__VA_ARGS__, PTX_SYNCHRONOUS, PTX_NO_QUEUE},
#define ASYNC(opcode, qualifier, class, has_result, effects, async, queue)                         \
  {opcode, qualifier, class, has_result, effects, PTX_NOT_COLLECTIVE, async, queue},
#include "common/ptx/effects.def"
#undef ASYNC
#undef FORM
};

typedef struct {
  const char *name;
  unsigned value;
} Meaning;

static const Meaning orders[] = {{"weak", PTX_ORDER_WEAK},
                                 {"relaxed", PTX_ORDER_RELAXED},
                                 {"acquire", PTX_ORDER_ACQUIRE},
                                 {"release", PTX_ORDER_RELEASE},
                                 {"acq_rel", PTX_ORDER_ACQ_REL},
                                 {"sc", PTX_ORDER_SC},
                                 {NULL, 0}};
static const Meaning scopes[] = {{"cta", PTX_SCOPE_CTA}, {"cluster", PTX_SCOPE_CLUSTER},
                                 {"gpu", PTX_SCOPE_GPU}, {"gl", PTX_SCOPE_GPU},
                                 {"sys", PTX_SCOPE_SYS}, {NULL, 0}};
static const Meaning spaces[] = {
    {"global", PTX_SPACE_GLOBAL},      {"shared", PTX_SPACE_SHARED},
    {"shared::cta", PTX_SPACE_SHARED}, {"shared::cluster", PTX_SPACE_SHARED_CLUSTER},
    {"local", PTX_SPACE_LOCAL},        {"const", PTX_SPACE_CONST},
    {"param", PTX_SPACE_PARAM},        {"param::entry", PTX_SPACE_PARAM},
    {"param::func", PTX_SPACE_PARAM},  {NULL, 0}};
static const Meaning caches[] = {{"ca", PTX_CACHE_CA}, {"cg", PTX_CACHE_CG}, {"cs", PTX_CACHE_CS},
                                 {"lu", PTX_CACHE_LU}, {"cv", PTX_CACHE_CV}, {"wb", PTX_CACHE_WB},
                                 {"wt", PTX_CACHE_WT}, {"nc", PTX_CACHE_NC}, {NULL, 0}};
static const Meaning types[] = {
    {"pred", 1},    {"b8", 8},     {"u8", 8},     {"s8", 8},     {"b16", 16},
    {"u16", 16},    {"s16", 16},   {"f16", 16},   {"bf16", 16},  {"b32", 32},
    {"u32", 32},    {"s32", 32},   {"f32", 32},   {"tf32", 32},  {"b64", 64},
    {"u64", 64},    {"s64", 64},   {"f64", 64},   {"b128", 128}, {"f16x2", 32},
    {"bf16x2", 32}, {"u16x2", 32}, {"s16x2", 32}, {"f32x2", 64}, {NULL, 0}};

static const Meaning *find_meaning(const Meaning *table, const char *name) {
  for (; table->name; table++)
    if (table->name[0] == name[0] && !strcmp(table->name, name))
      return table;
  return NULL;
}

// What the first qualifier that the table knows means.
static unsigned qualifier_value(const PtxInstruction *instruction, const Meaning *table,
                                unsigned otherwise) {
  for (size_t i = 0; i < instruction->qualifiers.count; i++) {
    const Meaning *meaning = find_meaning(table, instruction->qualifiers.items[i]);
    if (meaning)
      return meaning->value;
  }
  return otherwise;
}

bool ptx_space_named(const char *name, PtxSpace *space) {
  const Meaning *meaning = find_meaning(spaces, name);
  if (meaning)
    *space = (PtxSpace)meaning->value;
  return meaning;
}

unsigned ptx_type_bits(const char *name) {
  const Meaning *meaning = find_meaning(types, name);
  return meaning ? meaning->value : 0;
}

bool ptx_has_qualifier(const PtxInstruction *instruction, const char *qualifier) {
  for (size_t i = 0; i < instruction->qualifiers.count; i++)
    if (!strcmp(instruction->qualifiers.items[i], qualifier))
      return true;
  return false;
}

const PtxOperand *ptx_address(const PtxInstruction *instruction) {
  for (size_t i = 0; i < instruction->operands.count; i++)
    if (instruction->operands.items[i].kind == PTX_OPERAND_ADDRESS)
      return &instruction->operands.items[i];
  return NULL;
}

const PtxOperand *ptx_destination(const PtxInstruction *instruction) {
  if (instruction->class != PTX_BRANCH && instruction->class != PTX_CALL)
    return NULL;
  size_t place = instruction->has_result || !strcmp(instruction->opcode, "brx");
  return place < instruction->operands.count ? &instruction->operands.items[place] : NULL;
}

static int compare_opcode(const void *opcode, const void *form) {
  return strcmp(opcode, ((const Form *)form)->opcode);
}

static const Form *form_of(const PtxInstruction *instruction) {
  static const Form unlisted = {.has_result = true,
                                .effects = PTX_HIDES_ACCESS | PTX_SIGNALS | PTX_WAITS};
  const Form *form =
      bsearch(instruction->opcode, forms, COUNT_OF(forms), sizeof *forms, compare_opcode);
  if (!form)
    return &unlisted;
  while (form > forms && form[-1].qualifier)
    form--;
  while (form->qualifier && !ptx_has_qualifier(instruction, form->qualifier))
    form++;
  return form;
}

static void classify(PtxInstruction *instruction) {
  const Form *form = form_of(instruction);
  const PtxOperand *first = instruction->operands.count ? instruction->operands.items : NULL;
  instruction->class = form->class;
  instruction->effects = form->effects;
  instruction->collective = form->collective;
  instruction->async = form->async;
  instruction->queue = form->queue;
  instruction->has_result =
      first && (form->class == PTX_CALL ? first->kind == PTX_OPERAND_LIST
                                        : form->has_result && first->kind != PTX_OPERAND_ADDRESS &&
                                              first->kind != PTX_OPERAND_NUMBER);
}

unsigned ptx_access_size(const PtxInstruction *instruction) {
  enum { ROW_OF_A_MATRIX = 16 };
  static const Meaning lengths[] = {{"v2", 2}, {"v4", 4}, {"v8", 8}, {NULL, 0}};
  unsigned size = instruction->bits / 8 * qualifier_value(instruction, lengths, 1);
  return instruction->collective == PTX_MATRIX ? ROW_OF_A_MATRIX : size ? size : 1;
}

static void decode_ordering(PtxInstruction *instruction, PtxOrder order, PtxScope scope) {
  instruction->order = (PtxOrder)qualifier_value(instruction, orders, order);
  instruction->scope = (PtxScope)qualifier_value(instruction, scopes, scope);
}

static PtxOrder default_sync_order(const PtxInstruction *instruction) {
  if (instruction->effects & PTX_ARRIVES)
    return instruction->effects & PTX_WAITS ? PTX_ORDER_ACQ_REL : PTX_ORDER_RELEASE;
  return instruction->effects & PTX_WAITS ? PTX_ORDER_ACQUIRE : PTX_ORDER_RELAXED;
}

static void decode_access(PtxInstruction *instruction) {
  instruction->is_volatile = ptx_has_qualifier(instruction, "volatile");
  instruction->cache = ptx_has_qualifier(instruction, "nc")
                           ? PTX_CACHE_NC
                           : (PtxCache)qualifier_value(instruction, caches, PTX_CACHE_DEFAULT);
  if (instruction->is_volatile)
    decode_ordering(instruction, PTX_ORDER_RELAXED, PTX_SCOPE_SYS);
  else
    decode_ordering(instruction, PTX_ORDER_WEAK, PTX_SCOPE_NONE);
}

static void decode_fence(PtxInstruction *instruction) {
  if (ptx_has_qualifier(instruction, "proxy") || ptx_has_qualifier(instruction, "mbarrier_init"))
    return;
  bool is_membar = !strcmp(instruction->opcode, "membar");
  decode_ordering(instruction, is_membar ? PTX_ORDER_SC : PTX_ORDER_ACQ_REL, PTX_SCOPE_NONE);
}

static void decode_queue(PtxInstruction *instruction) {
  if (ptx_has_qualifier(instruction, "mbarrier::complete_tx::bytes"))
    instruction->queue = PTX_MBARRIER_QUEUE;
  else if (ptx_has_qualifier(instruction, "bulk"))
    instruction->queue =
        ptx_has_qualifier(instruction, "read") ? PTX_BULK_READ_QUEUE : PTX_BULK_QUEUE;
}

void ptx_decode(PtxInstruction *instruction) {
  classify(instruction);
  instruction->bits = qualifier_value(instruction, types, 0);
  instruction->space = (PtxSpace)qualifier_value(instruction, spaces, PTX_SPACE_GENERIC);
  switch (instruction->class) {
  case PTX_LOAD:
  case PTX_STORE:
    decode_access(instruction);
    break;
  case PTX_ATOMIC:
  case PTX_REDUCTION:
    decode_ordering(instruction, PTX_ORDER_RELAXED, PTX_SCOPE_GPU);
    break;
  case PTX_FENCE:
    decode_fence(instruction);
    break;
  case PTX_ASYNCHRONOUS:
    decode_queue(instruction);
    break;
  case PTX_BARRIER:
  case PTX_MBARRIER:
    decode_ordering(instruction, default_sync_order(instruction), PTX_SCOPE_CTA);
    break;
  default:
    break;
  }
}
