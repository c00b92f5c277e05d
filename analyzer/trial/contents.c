// What loads and atomics give. Shared memory holds what was stored; global memory is guessed.
#include "analyzer/trial/run.h"

enum { GUESS_SPACING = 4099, WORD_SIZE = 4, LONGEST_KEPT = 64 };
// A picked cell belongs to this lane of a warp in the middle of the block.
enum { PICKED_LANE = 21 };

// The latest store that began at an address, or that covered it with a `size` of -1.
typedef struct {
  Cell cell;
  int64_t size;
} Content;

// Neighbouring words get rising guesses, as a table of offsets has.
static Cell global_content(TrialRun *run, const Value *load, Cell address) {
  if (address.taint & (DATA | HIDDEN | CHOSEN) || load->operands[0]->varies & VARIES_BY_THREAD ||
      load->type.kind == TYPE_FLOAT || load->order != ORDER_WEAK ||
      has_role(run, load, ROLE_TABLE_INDEX))
    return data_cell(run, load, scrambled((uint64_t)address.number, address.salt),
                     address.taint & HIDDEN);
  Cell cell = guessed_cell(run, load, (uint64_t)address.number);
  if (has_role(run, load, ROLE_PICKS_CELL))
    return (Cell){run->size / 2 + PICKED_LANE, 0, GUESSED};
  if (!(load->operands[0]->varies & VARIES_BY_BLOCK) || load->type.kind != TYPE_INTEGER ||
      has_role(run, load, ROLE_POINTER) || (run->plan->modes[load->id] && run->takes_other_way))
    return cell;
  int64_t word = (address.number & OFFSET_MASK) / WORD_SIZE % GUESS_SPACING;
  cell.number = (word + 1) * GUESS_SPACING + cell.number % (GUESS_SPACING / 2);
  return cell;
}

// Stores at addresses that are data may have changed any cell of an array. Warps that split their
// roles do not run here in the order in which they really would.
static Cell shared_content(TrialRun *run, const Value *load, Cell address) {
  uint64_t seed = scrambled((uint64_t)address.number, address.salt + run->epoch);
  if (load->type.kind == TYPE_FLOAT || address.taint & (DATA | HIDDEN))
    return data_cell(run, load, seed, address.taint & HIDDEN);
  const Content *content = map_get(&run->contents, &address.number, sizeof address.number);
  bool is_scattered = load->operands[0]->varies & VARIES_BY_THREAD;
  if (!content || run->plan->splits_roles)
    return data_cell(run, load, seed, run->plan->objects[load->id]->was_scattered ? 0 : HIDDEN);
  Cell cell = content->cell, whole = cell;
  const Value *place = load->operands[0];
  bool fits =
      content->size == load->number ||
      (place->op == OP_FIELD && is_record(whole) &&
       find_member_cell(run, &whole, cell_of(column_of(run, place->operands[1]), 0), &cell));
  uint32_t taint = whole_taint(run, content->cell);
  if (!fits || (is_scattered && (is_record(cell) || is_real(cell))))
    return data_cell(run, load, seed, taint & DATA || is_scattered ? taint & HIDDEN : HIDDEN);
  cell.taint |= address.taint | (is_scattered ? DATA : 0U);
  return cell;
}

// Every thread gets the lock that it asks for. Tickets lie far from each other and from all else.
Cell result_of(TrialRun *run, const Value *access, Cell address, unsigned thread) {
  const Lock *lock = run->plan->locks[access->id];
  if (lock)
    return cell_of(column_of(run, lock->free), thread);
  if (access->op == OP_LOAD && !has_role(run, access, ROLE_SHARED))
    return global_content(run, access, address);
  if (access->op == OP_LOAD) {
    Cell content = shared_content(run, access, address);
    content.taint |= content.taint & DATA ? EXCHANGED : 0;
    return content;
  }
  uint64_t seed = scrambled(run->block * LARGEST_BLOCK + thread, run->now);
  Cell ticket = data_cell(run, access, seed, 0);
  ticket.number = (int64_t)(seed & (INT32_MAX >> 2)) + (INT32_MAX >> 2);
  return ticket;
}

void keep_content(TrialRun *run, const Value *write, Cell address, unsigned thread) {
  Cell cell = write->op == OP_STORE && has_role(run, write->operands[1], ROLE_NEEDED)
                  ? cell_of(column_of(run, write->operands[1]), thread)
                  : data_cell(run, write, run->now, 0);
  cell.taint |= run->path_taint[thread] & (CHOSEN | HIDDEN);
  run->plan->objects[write->id]->was_scattered |= address.taint & DATA && cell.taint & DATA;
  for (int64_t offset = 0; !offset || (offset < write->number && offset < LONGEST_KEPT);
       offset += WORD_SIZE) {
    uint64_t at = (uint64_t)address.number + (uint64_t)offset;
    Content **content = (Content **)map_slot(run->arena, &run->contents, &at, sizeof at);
    *content = *content ? *content : NEW(run->arena, Content);
    **content = (Content){cell, offset ? -1 : write->number};
    run->steps_left -= 2;
  }
}
