// What a PTX instruction is to the race detector.
#ifndef CUDALINT_WATCH_OPERATIONS_H
#define CUDALINT_WATCH_OPERATIONS_H

#include "common/order/detector.h"
#include "verifier/watch/calls.h"

// How the registers of one function are used, by the index of their symbols.
typedef struct {
  bool *is_read;
  unsigned *writes;
  const PtxInstruction **last_writer;
  unsigned *steps; // The writes that add to it.
  const PtxInstruction **first_writer;
} RegisterUse;

RegisterUse find_register_use(Arena *arena, const PtxFunction *function);
bool is_register(const PtxOperand *operand);
// NULL unless the operand is a register that one instruction writes.
const PtxInstruction *only_writer(const RegisterUse *use, const PtxOperand *operand);
// A load, store or atomic of memory that other threads can reach.
bool is_shareable_access(const PtxInstruction *instruction);
PtxSpace space_accessed(const PtxInstruction *instruction);
unsigned bytes_accessed(const PtxInstruction *instruction);
bool is_result_used(const RegisterUse *use, const PtxInstruction *instruction);
bool is_warp_barrier(const PtxInstruction *instruction);
// Whether all of the block, or of the warp, takes part and waits.
bool is_whole_barrier(const RegisterUse *use, const PtxInstruction *barrier);
// A barrier of a block that has no count, or a collective with a mask as its last operand.
bool awaits_whole_group(const PtxInstruction *instruction);
// The operand that tells it from the other barriers of its scope; NULL for a cluster's.
const PtxOperand *barrier_name(const PtxInstruction *barrier);
// NULL unless it is a block's barrier with a count of threads.
const PtxOperand *barrier_count(const PtxInstruction *barrier);
// Any barrier of a block but that of __syncthreads().
bool is_named_barrier(const PtxInstruction *barrier);
// How many lanes of ldmatrix or stmatrix give an address.
unsigned rows_named(const PtxInstruction *access);
bool may_synchronise_unseen(const CallGraph *calls, const PtxInstruction *instruction);
// Whether the read is in a loop that can wait, and of the same address on each turn.
bool is_poll(const RegisterUse *use, const Flow *flow, size_t statement);
// The variable or the parameter that the address is computed from, or NULL. Both take a NULL.
const PtxSymbol *root_of_address(const RegisterUse *use, const PtxOperand *address);
bool is_addressed_by_data(const RegisterUse *use, const PtxOperand *address);

#endif
