// An event takes a ticket from one counter in device memory, and is written to that place of a ring
// in host memory. A thread whose place is not yet free waits for the runner.
//
// Sampling follows an estimate of how many watched accesses the launch has made: each that is
// logged stands for those that were not. Past the launch's allowance, each doubling of the estimate
// halves the share of addresses that is watched. So the log grows with the logarithm of the work.
//
// Rare races lie on rare paths. A path is a pair of accesses to shared memory that a thread makes
// in turn, with or without a barrier between. The first block to take each logs its next ones in
// full.
//
// Nothing here holds a fence, which would order what the program does not.
#include "verifier/gpu/rewrite/logger.h"

#include "verifier/watch/protocol.h"

#include <inttypes.h>

enum { TICKETS_BETWEEN_LOOKS = 1 << 12, DELAYED_TICKETS = 1 << 12, DELAY_NANOSECONDS = 500000 };
enum { ACCESSES_AFTER_A_NEW_PATH = 128, HEAD_START_BITS = 2 };

typedef struct {
  PtxEdits *edits;
  size_t at;
  unsigned target;
  uint64_t log;
} Writer;

#define EMIT(writer, ...) insert_text((writer)->edits, (writer)->at, __VA_ARGS__)
#define REGISTERS                                                                                  \
  ".reg .pred %%p, %%q;\n.reg .b32 %%a, %%b, %%c, %%d, %%lanes, %%rank, %%level, %%tag;\n"         \
  ".reg .b64 %%state, %%x, %%y, %%z, %%ticket;\n"
#define LOAD_STATE                                                                                 \
  "ld.global.u64 %%state, [" LOG_POINTER_SYMBOL "];\nsetp.eq.u64 %%p, %%state, 0;\n@%%p ret;\n"
#define RANK_LANES                                                                                 \
  "activemask.b32 %%lanes;\nmov.u32 %%rank, %%lanemask_lt;\nand.b32 %%rank, %%rank, %%lanes;\n"    \
  "popc.b32 %%rank, %%rank;\npopc.b32 %%a, %%lanes;\ncvt.u64.u32 %%x, %%a;\n"                      \
  "setp.eq.u32 %%p, %%rank, 0;\n"
// From an estimate in %y. bfind gives -1 for zero.
#define FIND_LEVEL                                                                                 \
  "mov.b64 {%%a, %%b}, %%y;\nbfind.u32 %%level, %%b;\nadd.u32 %%level, %%level, 1;\n"
#define FIND_LIMIT FIND_LEVEL "shr.u32 %%limit, 0xffffffff, %%level;\n"
#define SHARE_FIRST_LANES_Y                                                                        \
  "neg.s32 %%c, %%lanes;\nand.b32 %%c, %%c, %%lanes;\nbfind.u32 %%c, %%c;\n"                       \
  "mov.b64 {%%a, %%b}, %%y;\nshfl.sync.idx.b32 %%a, %%a, %%c, 31, %%lanes;\n"                      \
  "shfl.sync.idx.b32 %%b, %%b, %%c, 31, %%lanes;\nmov.b64 %%y, {%%a, %%b};\n"

// Leaves for a thread's own memory, and marks an address in shared memory as the detector wants it.
static void emit_address(const Writer *writer) {
  const char *shared = writer->target >= FIRST_TARGET_WITH_CLUSTERS ? "shared::cluster" : "shared";
  EMIT(writer,
       "mov.b64 %%z, %%address;\n"
       "setp.ge.s64 %%q, %%z, 0;\n"
       "isspacep.local %%p, %%z;\nand.pred %%p, %%p, %%q;\n@%%p ret;\n"
       "isspacep.%s %%p, %%z;\nand.pred %%p, %%p, %%q;\n"
       "@%%p cvta.to.%s.u64 %%z, %%z;\n@%%p or.b64 %%z, %%z, 0x8000000000000000;\n",
       shared, shared);
}

// Only the first few in the queue, and one ticket in many, read the runner's side of the bus.
static void emit_wait_for_room(const Writer *writer) {
  EMIT(writer,
       "cvt.u32.u64 %%a, %%ticket;\nand.b32 %%a, %%a, %d;\nsetp.eq.u32 %%q, %%a, 0;\n"
       "@%%q bra LOOK;\n"
       "TEST:\nsub.s64 %%x, %%ticket, %%room;\nsetp.lt.s64 %%p, %%x, 0;\n@%%p bra WRITE;\n"
       "setp.lt.s64 %%p, %%x, 32;\n@%%p bra LOOK;\n"
       "nanosleep.u32 5000;\nld.volatile.global.u64 %%room, [%%state+%zu];\nbra TEST;\n"
       "LOOK:\nmov.u64 %%x, %" PRIu64 ";\n"
       "ld.volatile.global.u64 %%room, [%%x+%zu];\nld.volatile.global.u64 %%y, [%%x+%zu];\n"
       "add.u64 %%room, %%room, %d;\nred.global.max.u64 [%%state+%zu], %%room;\n"
       "red.global.or.b64 [%%state+%zu], %%y;\nbra TEST;\n"
       "WRITE:\n",
       TICKETS_BETWEEN_LOOKS - 1, offsetof(LogState, room), writer->log, offsetof(Log, taken),
       offsetof(Log, switches), LOG_SIZE, offsetof(LogState, room), offsetof(LogState, switches));
}

static void emit_linear(const Writer *writer, const char *result, const char *index,
                        const char *size) {
  EMIT(writer, "mov.u32 %s, %%%s.z;\n", result, index);
  for (const char *axis = "yx"; *axis; axis++)
    EMIT(writer, "mov.u32 %%c, %%%s.%c;\nmov.u32 %%d, %%%s.%c;\nmad.lo.u32 %s, %s, %%c, %%d;\n",
         size, *axis, index, *axis, result, result);
}

// Writes a LogRecord, in two halves.
static void emit_record(const Writer *writer) {
  EMIT(writer,
       "shr.u64 %%x, %%ticket, %d;\ncvt.u32.u64 %%tag, %%x;\nadd.u32 %%tag, %%tag, 1;\nshl.b32 "
       "%%tag, %%tag, %d;\n"
       "cvt.u32.u64 %%a, %%ticket;\nand.b32 %%a, %%a, %d;\nmad.wide.u32 %%x, %%a, %zu, %" PRIu64
       ";\n",
       LOG_SIZE_BITS, LOG_TAG_SHIFT, LOG_SIZE - 1, (size_t)HALF_RECORD,
       writer->log + offsetof(Log, halves));
  emit_linear(writer, "%a", "tid", "ntid");
  if (writer->target >= FIRST_TARGET_WITH_CLUSTERS) {
    emit_linear(writer, "%b", "clusterid", "nclusterid");
    EMIT(writer,
         "mov.u32 %%c, %%cluster_nctarank;\nmov.u32 %%d, %%cluster_ctarank;\nmad.lo.u32 %%b, %%b, "
         "%%c, %%d;\n"
         "mad.lo.u32 %%a, %%c, %d, %%a;\n",
         1 << LOG_CLUSTER_SHIFT);
  } else {
    emit_linear(writer, "%b", "ctaid", "nctaid");
  }
  EMIT(writer,
       "shl.b32 %%a, %%a, 16;\nshr.u32 %%c, %%value, 16;\nor.b32 %%a, %%a, %%c;\nor.b32 %%level, "
       "%%probe, %%tag;\n"
       "mov.b64 {%%c, %%d}, %%z;\nst.volatile.global.v4.b32 [%%x], {%%c, %%d, %%level, %%a};\n"
       "mov.u64 %%y, %%gridid;\ncvt.u32.u64 %%a, %%y;\nand.b32 %%a, %%a, %d;\nor.b32 %%a, %%a, "
       "%%tag;\n"
       "st.volatile.global.v4.b32 [%%x+%d], {%%b, %%a, %%blocks, %%warps};\n",
       LOG_NUMBER_MASK, LOG_SIZE * HALF_RECORD);
}

static void emit_log_function(const Writer *writer) {
  EMIT(writer,
       ".func " LOG_FUNCTION "(.reg .b64 %%address, .reg .b32 %%probe, .reg .b32 %%value, "
       ".reg .b32 %%blocks, .reg .b32 %%warps) {\n" REGISTERS ".reg .b64 %%room;\n" LOAD_STATE);
  emit_address(writer);
  EMIT(writer,
       "ld.global.ca.u64 %%x, [%%state+%zu];\nsetp.lt.s64 %%p, %%x, 0;\n@%%p ret;\n"
       "ld.volatile.global.u64 %%room, [%%state+%zu];\n" RANK_LANES
       "@%%p atom.global.add.u64 %%y, [%%state+%zu], %%x;\n" SHARE_FIRST_LANES_Y
       "cvt.u64.u32 %%ticket, %%rank;\nadd.u64 %%ticket, %%ticket, %%y;\n",
       offsetof(LogState, switches), offsetof(LogState, room), offsetof(LogState, tickets));
  emit_wait_for_room(writer);
  emit_record(writer);
  EMIT(writer, "ret;\n}\n");
}

// A whole grid may start at once under the old limit, so the hash is held against the estimate
// again after the thread has added to it.
static void emit_sample_function(const Writer *writer) {
  EMIT(writer, ".func (.reg .b32 %%limit) " SAMPLE_FUNCTION
               "(.reg .b64 %%address, .reg .b32 %%probe, .reg .b32 %%value, .reg .b32 %%hash, "
               ".reg .b32 %%switch, .reg .b32 %%blocks, .reg .b32 %%warps) {\n" REGISTERS
               "mov.u32 %%limit, 0;\n" LOAD_STATE);
  EMIT(writer,
       "ld.volatile.global.u64 %%y, [%%state+%zu];\nld.global.ca.u64 %%x, "
       "[%%state+%zu];\nld.global.ca.u32 %%d, [%%state+%zu];\n"
       "setp.lt.s64 %%p, %%x, 0;\n@%%p ret;\n" FIND_LIMIT
       "shr.u64 %%x, %%x, %%switch;\nand.b64 %%x, %%x, 1;\n"
       "setp.ne.u64 %%p, %%x, 0;\nsetp.ge.or.u32 %%p, %%hash, %%limit, %%p;\n@%%p ret;\n",
       offsetof(LogState, estimate), offsetof(LogState, switches), offsetof(LogState, allowance));
  emit_address(writer);
  EMIT(writer,
       "setp.eq.u32 %%p, %%hash, 0;\n@%%p bra SAMPLED;\n" RANK_LANES
       "sub.u32 %%d, %%level, %%d;\nadd.u32 %%d, %%d, 32;\nshl.b64 %%x, %%x, %%d;\n"
       "@%%p atom.global.add.u64 %%y, [%%state+%zu], %%x;\n" SHARE_FIRST_LANES_Y FIND_LIMIT
       "SAMPLED:\nsetp.lt.u32 %%p, %%hash, %%limit;\n@%%p call " LOG_FUNCTION
       ", (%%z, %%probe, %%value, %%blocks, %%warps);\nret;\n}\n",
       offsetof(LogState, estimate));
}

static void emit_path_function(const Writer *writer) {
  EMIT(writer,
       ".func (.reg .b32 %%more) " PATH_FUNCTION
       "(.reg .b32 %%path, .reg .b32 %%left) {\n" REGISTERS "mov.u32 %%more, %%left;\n" LOAD_STATE
       "mul.lo.u32 %%a, %%path, " HASH_FACTOR
       ";\nshr.u32 %%a, %%a, %d;\nmad.wide.u32 %%x, %%a, 4, %%state;\n"
       "add.u64 %%x, %%x, %zu;\n",
       32 - PATH_BITS, offsetof(LogState, path_owners));
  emit_linear(writer, "%b", "ctaid", "nctaid");
  EMIT(writer,
       "mov.u64 %%y, %%gridid;\ncvt.u32.u64 %%a, %%y;\nmad.lo.u32 %%b, %%a, " HASH_FACTOR ", %%b;\n"
       "or.b32 %%b, %%b, 0x80000000;\n"
       "ld.global.ca.u32 %%a, [%%x];\nsetp.ne.u32 %%p, %%a, 0;\n@%%p bra OWNED;\n"
       "ld.volatile.global.u32 %%a, [%%x];\nsetp.ne.u32 %%p, %%a, 0;\n@%%p bra OWNED;\n"
       "atom.global.cas.b32 %%a, [%%x], 0, %%b;\nsetp.eq.u32 %%p, %%a, 0;\n@%%p mov.u32 %%a, %%b;\n"
       "OWNED:\nsetp.eq.u32 %%p, %%a, %%b;\n@%%p mov.u32 %%more, %d;\nret;\n}\n",
       ACCESSES_AFTER_A_NEW_PATH);
}

void add_logger(PtxEdits *edits, size_t at, unsigned target, uint64_t log) {
  Writer writer = {edits, at, target, log};
  EMIT(&writer, ".visible .global .align 8 .u64 " LOG_POINTER_SYMBOL ";\n");
  emit_log_function(&writer);
  emit_sample_function(&writer);
  emit_path_function(&writer);
  EMIT(&writer,
       ".func (.reg .b32 %%limit) " LIMIT_FUNCTION "() {\n" REGISTERS
       "mov.u32 %%limit, 0;\n" LOAD_STATE "ld.global.ca.u64 %%y, [%%state+%zu];\n" FIND_LIMIT
       "ret;\n}\n",
       offsetof(LogState, estimate));
  EMIT(&writer,
       ".func " DELAY_FUNCTION "() {\n" REGISTERS LOAD_STATE
       "ld.volatile.global.u64 %%x, [%%state+%zu];\n"
       "setp.lt.u64 %%p, %%x, %d;\n@%%p nanosleep.u32 %d;\nret;\n}\n",
       offsetof(LogState, tickets), DELAYED_TICKETS, DELAY_NANOSECONDS);
}

// A marker's record has the launch's serial number and the sampling level in the place of the
// counts. A launch that repeats the last starts with a quarter of its estimate.
const char *marker_module(Arena *arena, uint64_t log) {
  PtxEdits edits = {.arena = arena};
  Writer writer = {&edits, 0, FIRST_TARGET_WITH_LOG, log};
  EMIT(&writer,
       ".version 8.0\n.target sm_75\n.address_size 64\n.visible .global .align 128 "
       ".b8 " LOG_STATE_SYMBOL "[%zu];\n"
       ".global .align 8 .u64 " LOG_POINTER_SYMBOL " = generic(" LOG_STATE_SYMBOL ");\n",
       sizeof(LogState));
  emit_log_function(&writer);
  EMIT(&writer,
       ".visible .entry " MARKER_KERNEL "(.param .u32 probe, .param .u32 serial, .param .u32 "
       "allowance, .param .u32 repeats) {\n" REGISTERS LOAD_STATE
       "ld.volatile.global.u64 %%y, [%%state+%zu];\n" FIND_LEVEL
       "ld.param.u32 %%a, [repeats];\nsetp.eq.u32 %%q, %%a, 0;\nld.param.u32 %%c, [allowance];\n"
       "ld.volatile.global.u32 %%d, [%%state+%zu];\nsub.u32 %%d, %%d, %%c;\n"
       "shr.u64 %%y, %%y, %d;\nshl.b64 %%y, %%y, %%d;\n@%%q mov.u64 %%y, 0;\n"
       "ld.param.u32 %%a, [probe];\nld.param.u32 %%b, [serial];\nsetp.eq.u32 %%p, %%a, %d;\n"
       "@%%p st.volatile.global.u32 [%%state+%zu], %%c;\n@%%p st.volatile.global.u64 "
       "[%%state+%zu], %%y;\n"
       "call " LOG_FUNCTION ", (0, %%a, 0, %%b, %%level);\nret;\n}\n",
       offsetof(LogState, estimate), offsetof(LogState, allowance), HEAD_START_BITS, PROBE_BEGIN,
       offsetof(LogState, allowance), offsetof(LogState, estimate));
  return apply_edits(&edits, "", 0);
}
