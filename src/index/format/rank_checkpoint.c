/* All is varints, and times are counted back from the checkpoint's. */
#include "index/format/rank_checkpoint.h"

enum { MOST_NUMBERS_AN_ITEM = 6 };

uint64_t rank_checkpoint_items(const RankCheckpoint *checkpoint, uint32_t rank_count) {
    uint64_t items = (uint64_t)rank_count + 1 + checkpoint->nesting->count;
    for (size_t i = 0; i < checkpoint->nesting->count; i++)
        items += checkpoint->nesting->stacks[i].depth;
    return items;
}

static uint8_t *put_stack(uint8_t *out, const RegionStack *stack, uint32_t rank_count, Nanos time) {
    out = varint_put(out, rank_number(stack->rank, rank_count));
    out = varint_put(out, stack->thread);
    out = varint_put(out, (uint64_t)(time - stack->changed));
    out = varint_put(out, stack->depth);
    for (size_t i = 0; i < stack->depth; i++) {
        const Event *enter = &stack->regions[i].enter;
        out = varint_put(out, (uint64_t)(time - enter->time));
        out = varint_put(varint_put(varint_put(out, enter->name), enter->file), enter->line);
    }
    return out;
}

size_t rank_checkpoint_most_bytes(const RankCheckpoint *checkpoint, uint32_t rank_count) {
    return (rank_checkpoint_items(checkpoint, rank_count) + 1) * MOST_NUMBERS_AN_ITEM *
           VARINT_MOST_BYTES;
}

uint8_t *rank_checkpoint_put(uint8_t *out, const RankCheckpoint *checkpoint, uint32_t rank_count) {
    Nanos time = checkpoint->time;
    out = varint_put(out, checkpoint->position);
    for (const RankStatus *rank = checkpoint->ranks; rank <= checkpoint->ranks + rank_count;
         rank++) {
        out = varint_put(varint_put(out, rank->activity), rank->collectives);
        out = varint_put(out, (uint64_t)(time - rank->latest));
        out = varint_put(out, (uint64_t)(time - rank->since));
        out = varint_put(varint_put(out, rank->source.file), rank->source.line);
    }
    out = varint_put(out, checkpoint->nesting->count);
    for (size_t i = 0; i < checkpoint->nesting->count; i++)
        out = put_stack(out, &checkpoint->nesting->stacks[i], rank_count, time);
    return out;
}

typedef struct {
    VarintReader bytes;
    const TraceInfo *info;
    RankCheckpoint *checkpoint;
} CheckpointReader;

/* A number past `most` counts as an overrun, and gives 0. */
static uint64_t get_number(CheckpointReader *reader, uint64_t most) {
    uint64_t number = varint_get(&reader->bytes);
    reader->bytes.overrun |= number > most;
    return number > most ? 0 : number;
}

static Nanos get_time(CheckpointReader *reader) {
    return reader->checkpoint->time - (Nanos)get_number(reader, (uint64_t)reader->checkpoint->time);
}

static NameId get_name(CheckpointReader *reader) {
    return (NameId)get_number(reader, names_count(reader->info->names) - 1);
}

static bool get_stack(CheckpointReader *reader, Error *error) {
    uint32_t rank_count = reader->info->rank_count;
    uint32_t number = (uint32_t)get_number(reader, rank_count);
    Event enter = {.rank = rank_of_number(number, rank_count),
                   .thread = (uint16_t)get_number(reader, UINT16_MAX),
                   .kind = EVENT_ENTER};
    RegionStack *stack = nesting_stack_of(reader->checkpoint->nesting,
                                          &reader->checkpoint->ranks[number].stacks, &enter, error);
    if (!stack)
        return false;
    Nanos changed = get_time(reader);
    for (uint64_t left = varint_get(&reader->bytes); left > 0 && !reader->bytes.overrun; left--) {
        enter.time = get_time(reader);
        enter.name = get_name(reader);
        enter.file = get_name(reader);
        enter.line = (uint32_t)get_number(reader, UINT32_MAX);
        if (!region_stack_enter(stack, &enter, error))
            return false;
    }
    stack->changed = changed;
    return true;
}

bool rank_checkpoint_get(VarintReader *bytes, const TraceInfo *info, RankCheckpoint *checkpoint,
                         Error *error) {
    CheckpointReader reader = {*bytes, info, checkpoint};
    checkpoint->position = get_number(&reader, info->event_count);
    for (RankStatus *rank = checkpoint->ranks; rank <= checkpoint->ranks + info->rank_count;
         rank++) {
        rank->activity = (uint8_t)get_number(&reader, ACTIVITY_COUNT - 1);
        rank->collectives = get_number(&reader, info->collective_count);
        rank->latest = get_time(&reader);
        rank->since = get_time(&reader);
        rank->source.file = get_name(&reader);
        rank->source.line = (uint32_t)get_number(&reader, UINT32_MAX);
    }
    for (uint64_t left = varint_get(&reader.bytes); left > 0 && !reader.bytes.overrun; left--)
        if (!get_stack(&reader, error))
            return false;
    *bytes = reader.bytes;
    return true;
}

bool rank_checkpoint_read(const Storage *storage, uint64_t number, const TraceInfo *info,
                          RankCheckpoint *checkpoint, Error *error) {
    StorageEntry entry;
    VarintReader bytes;
    if (!storage_entry(storage, SERIES_RANK_CHECKPOINTS, number, &entry, error) ||
        !storage_part(storage, &entry, &bytes, error))
        return false;
    checkpoint->time = entry.place.time;
    return rank_checkpoint_get(&bytes, info, checkpoint, error) &&
           (!bytes.overrun || FAIL_DAMAGED(storage, error));
}
