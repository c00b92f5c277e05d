// Structs and arrays of the thread's own, as chains of changes. Cells that hold one may be copied
// freely, since no record ever changes.
#include "analyzer/trial/run.h"

uint32_t whole_taint(const TrialRun *run, Cell cell) {
  return cell.taint | (is_record(cell) ? run->records.items[cell.number].taint : 0);
}

Cell with_member_cell(TrialRun *run, Cell whole, Cell key, Cell member) {
  // What was never written leaves no mark on what is.
  bool is_blank = !is_record(whole) && whole.taint == (DATA | HIDDEN);
  Record record = {whole, key, member,
                   (is_blank ? 0 : whole_taint(run, whole)) | key.taint | whole_taint(run, member)};
  PUSH(run->arena, run->records, record);
  run->steps_left -= 2;
  return (Cell){(int64_t)run->records.count - 1, SALT_OF_A_RECORD, 0};
}

// A key that is data, here or in a change, may have meant any member.
bool find_member_cell(TrialRun *run, Cell *whole, Cell key, Cell *member) {
  uint32_t taint = key.taint, held = whole_taint(run, *whole);
  unsigned length = 0;
  bool is_found = false;
  for (; is_record(*whole) && !is_found; length++) {
    const Record *record = &run->records.items[whole->number];
    taint |= whole->taint | (record->key.taint & (DATA | HIDDEN));
    is_found = record->key.number == key.number;
    *member = record->member;
    *whole = record->rest;
  }
  run->steps_left -= length / 4;
  if (!is_found && length && (taint | held) & DATA && !(held & HIDDEN) && whole->taint & HIDDEN) {
    is_found = true;
    taint |= DATA;
    member->salt += (uint32_t)key.number;
  }
  if (is_found && taint & DATA && (is_record(*member) || is_real(*member)))
    *member = (Cell){key.number & 1, (uint32_t)scrambled((uint64_t)member->number, key.salt), held};
  (is_found ? member : whole)->taint |= taint;
  return is_found;
}
