// The one PTX parser. It reads whole modules and the bare statement lists of inline asm, resolves
// names through their scopes, and says what each instruction does to memory and control flow.
#ifndef CUDALINT_PTX_H
#define CUDALINT_PTX_H

#include "common/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  PTX_UNKNOWN,    // Its effects say all that is known of it.
  PTX_ARITHMETIC, // Registers in, registers out.
  PTX_HINT,       // Changes no register and no memory: nanosleep, prefetch.
  PTX_LOAD,
  PTX_STORE,
  PTX_ATOMIC,
  PTX_REDUCTION, // An atomic that reads nothing back.
  PTX_FENCE,
  PTX_BARRIER,    // Of a block or a cluster; `scope` says which.
  PTX_COLLECTIVE, // Of a warp, bar.warp.sync included.
  PTX_MBARRIER,
  PTX_ASYNCHRONOUS, // It issues, commits or awaits work outside program order.
  PTX_BRANCH,
  PTX_CALL,
  PTX_RETURN,
  PTX_EXIT,
  PTX_TRAP,
} PtxClass;

typedef enum {
  PTX_ARRIVES = 1 << 0,      // At a barrier or an mbarrier.
  PTX_WAITS = 1 << 1,        // For other threads. An instruction that is not in the table may.
  PTX_SIGNALS = 1 << 2,      // It may pass on order in a way that no class describes.
  PTX_HIDES_ACCESS = 1 << 3, // To memory that no one address describes.
  PTX_SLEEPS = 1 << 4,
} PtxEffect;

// What an instruction does for asynchronous work.
typedef enum {
  PTX_SYNCHRONOUS,
  PTX_COPY, // Of a few bytes, by cp.async.
  PTX_BULK_COPY,
  PTX_TENSOR_COPY,
  PTX_REMOTE_STORE, // st.async and red.async
  PTX_PRODUCT,      // Of matrices in shared memory.
  PTX_COMMIT,
  PTX_AWAIT_GROUPS,
  PTX_TRACK, // An mbarrier's phase will wait for the thread's earlier work.
  PTX_INIT,
  PTX_ARRIVE,
  PTX_EXPECT,
  PTX_DELIVER, // complete_tx
  PTX_TEST,
  PTX_PROXY_FENCE,
  PTX_AWAIT_GRID,
  PTX_TRIGGER,
  PTX_TENSOR_MEMORY, // Any other use of it.
} PtxAsync;

// Through what its issuer learns that asynchronous work is done.
typedef enum {
  PTX_NO_QUEUE,
  PTX_COPY_QUEUE,
  PTX_BULK_QUEUE,
  PTX_BULK_READ_QUEUE, // The same groups, as far as they read their sources.
  PTX_WARPGROUP_QUEUE,
  PTX_TENSOR_CORE_QUEUE,
  PTX_MBARRIER_QUEUE,
  PTX_QUEUES
} PtxQueue;

// The operands of such an instruction.
typedef enum {
  PTX_TO,
  PTX_FROM,
  PTX_MAP, // An address with coordinates. It stands in for the side in global memory.
  PTX_ON_MBARRIER,
  PTX_BYTES,
  PTX_NUMBER, // Of arrivals, or of groups that may stay pending; or a phase.
  PTX_RECEIVERS,
  PTX_LEFT_MATRIX, // This and the next are descriptors.
  PTX_RIGHT_MATRIX,
  PTX_FILLED, // How many bytes come from the source, or a predicate that says that none do.
  PTX_STORED,
  PTX_PARTS
} PtxPart;

typedef enum {
  PTX_NOT_COLLECTIVE,
  PTX_WARP_BARRIER,
  PTX_SHUFFLE_INDEX,
  PTX_SHUFFLE_UP,
  PTX_SHUFFLE_DOWN,
  PTX_SHUFFLE_XOR,
  PTX_BALLOT,
  PTX_VOTE,
  PTX_MATCH,
  PTX_REDUCE,
  PTX_ELECT,
  PTX_ACTIVE_MASK,
  PTX_MATRIX, // In a load or a store, each lane names a row that other lanes hold.
} PtxCollective;

typedef enum {
  PTX_ORDER_WEAK,
  PTX_ORDER_RELAXED,
  PTX_ORDER_ACQUIRE,
  PTX_ORDER_RELEASE,
  PTX_ORDER_ACQ_REL,
  PTX_ORDER_SC,
} PtxOrder;

typedef enum {
  PTX_SCOPE_NONE,
  PTX_SCOPE_CTA,
  PTX_SCOPE_CLUSTER,
  PTX_SCOPE_GPU,
  PTX_SCOPE_SYS,
} PtxScope;

typedef enum {
  PTX_SPACE_GENERIC,
  PTX_SPACE_GLOBAL,
  PTX_SPACE_SHARED,
  PTX_SPACE_SHARED_CLUSTER,
  PTX_SPACE_LOCAL,
  PTX_SPACE_CONST,
  PTX_SPACE_PARAM,
} PtxSpace;

typedef enum {
  PTX_CACHE_DEFAULT,
  PTX_CACHE_CA,
  PTX_CACHE_CG,
  PTX_CACHE_CS,
  PTX_CACHE_LU,
  PTX_CACHE_CV,
  PTX_CACHE_WB,
  PTX_CACHE_WT,
  PTX_CACHE_NC, // The non-coherent cache; it wins over a cache operator beside it.
} PtxCache;

typedef enum { PTX_SYMBOL_REGISTER, PTX_SYMBOL_VARIABLE, PTX_SYMBOL_LABEL } PtxSymbolKind;

// One declared name. Equal names in different scopes are different symbols.
typedef struct {
  PtxSymbolKind kind;
  const char *name;
  size_t index;     // Its place in the `symbols` of its function, or the `variables` of its module.
  size_t statement; // For a label, its place in the function's `statements`.
  PtxSpace space;   // For a variable.
  unsigned bits;    // Of one element: 1 for a predicate, 0 for an opaque type.
  uint64_t length;  // Elements in an array or vector; 1 for a scalar, 0 if left open.
  unsigned alignment; // In bytes; 0 if none is stated.
  size_t initializer; // The byte of the text at which it starts; 0 if there is none.
  bool is_managed;
  bool in_module;                    // Declared outside any function.
  size_t visible_begin, visible_end; // The bytes of the text in which an operand can name it.
} PtxSymbol;

typedef enum {
  PTX_OPERAND_NAME,       // A register, variable, function or label, plus the offset in `value`.
  PTX_OPERAND_ASM,        // `$N` of inline asm: N is `asm_index`, plus the offset in `value`.
  PTX_OPERAND_NUMBER,     // `value`; the bits for 0f and 0d forms; a decimal fraction is truncated.
  PTX_OPERAND_SINK,       // _
  PTX_OPERAND_ADDRESS,    // [parts]: parts[0] is the base and holds the offset.
  PTX_OPERAND_VECTOR,     // {parts}
  PTX_OPERAND_LIST,       // (parts)
  PTX_OPERAND_PAIR,       // parts[0]|parts[1]
  PTX_OPERAND_EXPRESSION, // Anything else; `parts` are the terms in it.
} PtxOperandKind;

typedef struct PtxOperand PtxOperand;
typedef VEC(PtxOperand) PtxOperands;
struct PtxOperand {
  PtxOperandKind kind;
  const char *text;        // For a name or number, without sign or offset: "%tid.x".
  const PtxSymbol *symbol; // NULL for special registers, functions and undeclared names.
  unsigned asm_index;
  int64_t value;
  bool negated; // !p, -x, or a decimal fraction that is negative.
  PtxOperands parts;
};

typedef struct {
  const char *opcode; // "ld"
  Strings qualifiers; // Without dots, as written: "global", "L1::no_allocate", "u32".
  PtxOperands operands;
  PtxOperand *guard; // @p, or @!p with `negated`; NULL if there is none.

  // Decoded, with PTX's defaults filled in: a bare atom is relaxed.gpu, a volatile access is
  // relaxed.sys, membar.gl is sc.gpu. A fence that orders only proxies or mbarrier set-up is weak.
  PtxClass class;
  unsigned effects; // PtxEffect bits.
  PtxCollective collective;
  PtxAsync async;
  PtxQueue queue;
  PtxOrder order;
  PtxScope scope;
  PtxSpace space;
  PtxCache cache;
  bool is_volatile;
  bool has_result; // operands[0] is written; all other operands are read.
  unsigned bits;   // Of the first type qualifier; 0 if there is none.
} PtxInstruction;

// A .loc directive.
typedef struct PtxLocation {
  unsigned file, line, column;
  const struct PtxLocation *inlined_at;
} PtxLocation;

typedef enum {
  PTX_STATEMENT_INSTRUCTION,
  PTX_STATEMENT_LABEL,
  PTX_STATEMENT_BRANCH_TARGETS, // The labels are `instruction.operands`; its own label precedes it.
} PtxStatementKind;

typedef struct {
  PtxStatementKind kind;
  size_t begin, end;               // Bytes of the text, guard and semicolon included.
  size_t opcode_begin, opcode_end; // Bytes of the opcode and its qualifiers.
  PtxInstruction instruction;
  const PtxSymbol *label;
  const PtxLocation *location; // NULL without line information.
} PtxStatement;

typedef struct {
  const char *name; // NULL for inline asm.
  bool is_kernel, has_body;
  size_t begin, body_begin, end; // Bytes of the text; `body_begin` is just past the brace.
  const PtxLocation *location;   // The first .loc of the body.
  VEC(const PtxSymbol *) parameters, results;
  unsigned most_threads; // From .maxntid or .reqntid; 0 without them.
  bool needs_most_threads;
  uint32_t cluster[3]; // From .reqnctapercluster; zeroes without it.
  bool needs_cluster;  // The launch must give a size.
  VEC(PtxSymbol *) symbols;
  VEC(PtxStatement) statements; // In order, with the scopes flattened.
} PtxFunction;

typedef struct {
  unsigned number;
  const char *path;
} PtxFile;

typedef struct {
  const char *text;
  size_t size;
  unsigned target;                 // 90 for sm_90a.
  size_t target_begin, target_end; // Bytes of that word.
  size_t header_end;               // Just past .version, .target and .address_size.
  VEC(PtxFile) files;
  VEC(PtxSymbol *) variables;
  VEC(PtxFunction) functions; // Prototypes too.
} PtxModule;

// Both return NULL, or what is wrong and on which line. The results point into `text`.
const char *ptx_parse_module(Arena *arena, const char *text, size_t size, PtxModule *module);
// Reads an asm template as libclang spells it: $0, ${0}, ${0:x}, ${:uid}, and $$ for a dollar.
const char *ptx_parse_inline(Arena *arena, const char *text, PtxFunction *body);

// Read only on demand, since a library's tables are large. Names in it are left unresolved.
const char *ptx_parse_initializer(Arena *arena, const PtxModule *module, const PtxSymbol *variable,
                                  PtxOperands *values);

bool ptx_has_qualifier(const PtxInstruction *instruction, const char *qualifier);
// In bytes, at each lane's address.
unsigned ptx_access_size(const PtxInstruction *instruction);
static inline bool ptx_is_shuffle(const PtxInstruction *instruction) {
  return instruction->collective >= PTX_SHUFFLE_INDEX && instruction->collective <= PTX_SHUFFLE_XOR;
}
// NULL if the instruction has no such operand.
const PtxOperand *ptx_part(const PtxInstruction *instruction, PtxPart part);
// Of PTX_TO, PTX_FROM or PTX_ON_MBARRIER. Both kinds of shared memory are PTX_SPACE_SHARED.
PtxSpace ptx_space_of_part(const PtxInstruction *instruction, PtxPart part);
static inline bool ptx_moves_data(PtxAsync async) {
  return async >= PTX_COPY && async <= PTX_PRODUCT;
}
static inline bool ptx_uses_async_proxy(PtxAsync async) {
  return async == PTX_BULK_COPY || async == PTX_TENSOR_COPY || async == PTX_PRODUCT;
}
// Whether a PTX_TRACK also counts as an arrival.
static inline bool ptx_arrives_when_done(const PtxInstruction *track) {
  return track->queue == PTX_TENSOR_CORE_QUEUE || ptx_has_qualifier(track, "noinc");
}
// The first [address] operand, or NULL.
const PtxOperand *ptx_address(const PtxInstruction *instruction);
// The function or register that a call names, or the label of a branch; NULL for anything else.
const PtxOperand *ptx_destination(const PtxInstruction *instruction);
// NULL if the module has no such .file.
const char *ptx_file_path(const PtxModule *module, unsigned number);

#endif
