#include "cli/project/shards.h"

#include "cli/project/mentions.h"

#include <string.h>

typedef struct Member {
  struct Member *leader; // NULL in the one that stands for its group.
  Map kernels;
  const char *text;
  unsigned shard;
} Member;
typedef VEC(Member *) Members;

static Member *leader_of(Member *member) {
  return member->leader ? member->leader = leader_of(member->leader) : member;
}

static void find_definitions(Arena *arena, Member *member, Map *definers) {
  Strings names = kernels_defined_in(arena, member->text);
  EACH (name, names) {
    *map_slot(arena, &member->kernels, *name, strlen(*name)) = member;
    Members **list = (Members **)map_slot(arena, definers, *name, strlen(*name));
    *list = *list ? *list : NEW(arena, Members);
    PUSH(arena, **list, member);
  }
}

static void join_definers(Member *member, const Map *definers) {
  for (const char *at = member->text; *at;) {
    size_t length = 0;
    while (is_letter(at[length]))
      length++;
    const Members *list = length ? map_get(definers, at, length) : NULL;
    for (size_t i = 0; list && !map_get(&member->kernels, at, length) && i < list->count; i++)
      if (leader_of(list->items[i]) != leader_of(member))
        leader_of(list->items[i])->leader = leader_of(member);
    at += length ? length : 1;
  }
}

Strings shard_of(Sources *sources, Strings paths, unsigned shard, unsigned count) {
  Arena *arena = sources->arena;
  Member *members = NEW_ARRAY(arena, Member, paths.count);
  size_t *loads = NEW_ARRAY(arena, size_t, count + 1);
  Map definers = {0};
  for (size_t i = 0; i < paths.count; i++) {
    const char *text = source_at(sources, paths.items[i])->text;
    members[i].text = text ? text : "";
    find_definitions(arena, &members[i], &definers);
  }
  for (size_t i = 0; i < paths.count; i++)
    join_definers(&members[i], &definers);
  Strings chosen = {0};
  for (size_t i = 0; i < paths.count; i++) {
    Member *leader = leader_of(&members[i]);
    for (unsigned other = leader->shard ? count + 1 : 1; other <= count; other++)
      leader->shard = !leader->shard || loads[other] < loads[leader->shard] ? other : leader->shard;
    loads[leader->shard]++;
    if (leader->shard == shard)
      PUSH(arena, chosen, paths.items[i]);
  }
  return chosen;
}
