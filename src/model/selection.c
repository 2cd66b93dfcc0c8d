#include "model/selection.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "trace/rank_state.h"
#include "trace/scan.h"

#include <stdlib.h>

enum { MESSAGES_PER_REPORT = 1 << 15 };

bool selection_messages(const Trace *trace, const Model *model, MessageVisitor visit, void *context,
                        const Progress *progress, Error *error) {
    uint64_t count = trace_info(trace)->message_count;
    MessageReader *reader = message_reader_new(trace, error);
    MessageId id = 0;
    bool ok = reader && message_reader_find_time(reader, model->range.from, &id, error);
    for (; ok && id < count; id++) {
        const Message *message = message_reader_get(reader, id, error);
        if (message && message->send > model->range.to)
            break;
        ok = message &&
             (id % MESSAGES_PER_REPORT != 0 ||
              progress_step(progress, "Selecting", id, count, error)) &&
             (!model_selects(model, message) || visit(context, message, error));
    }
    message_reader_free(reader);
    return ok;
}

typedef struct {
    const Model *model;
    EventVisitor visit;
    void *context;
    uint8_t *selected;     /* a bit for each message */
    Nanos until;           /* no later event is wanted */
    uint64_t *events_left; /* by rank_number */
    RankStates ranks;
    Map open_sends; /* by rank and request: those that no `sent` has completed */
    enum { BEFORE_RANGE, IN_RANGE, AFTER_RANGE } where;
} Cutter;

static bool note_message(void *context, const Message *message, Error *error) {
    (void)error;
    Cutter *cutter = context;
    cutter->selected[message->id / 8] |= (uint8_t)(1U << message->id % 8);
    if (message->arrive != NANOS_NEVER)
        cutter->until = GREATER(cutter->until, message->arrive);
    if (message->receive != NANOS_NEVER)
        cutter->until = GREATER(cutter->until, message->receive);
    return true;
}

/* Hands an event to the visitor. Cancelled sends are gone from a merged trace. If their `cancel`
 * kept a request that an earlier send also used, merging again would withdraw that one too. */
static bool emit(Cutter *cutter, const Event *event, Error *error) {
    if (!(event->flags & EVENT_HAS_REQUEST))
        return cutter->visit(cutter->context, event, error);
    uint64_t key = map_mix(event->request) + (uint64_t)event->rank;
    Event copy = *event;
    if (event->kind == EVENT_SEND && !map_insert(&cutter->open_sends, key, error))
        return false;
    if (event->kind == EVENT_SENT)
        map_remove(&cutter->open_sends, key, NULL);
    if (event->kind == EVENT_CANCEL && map_find(&cutter->open_sends, key)) {
        copy.flags = 0;
        copy.request = 0;
    }
    return cutter->visit(cutter->context, &copy, error);
}

static bool repeat_at(Cutter *cutter, Event event, Nanos time, Error *error) {
    event.time = time;
    return emit(cutter, &event, error);
}

static bool fall_idle(Cutter *cutter, uint32_t slot, Nanos time, Error *error) {
    Event idle = {.id = MESSAGE_NONE,
                  .rank = rank_of_number(slot, cutter->ranks.rank_count),
                  .peer = RANK_NONE,
                  .kind = EVENT_STATE,
                  .activity = ACTIVITY_IDLE};
    return repeat_at(cutter, idle, time, error);
}

/* Enters again all the regions that a rank is in or, for EVENT_LEAVE, leaves them. */
static bool repeat_regions(Cutter *cutter, const RankState *rank, EventKind kind, Nanos time,
                           Error *error) {
    const Nesting *nesting = &cutter->ranks.nesting;
    for (const RegionStack *stack = nesting_stack(nesting, rank->stacks); stack;
         stack = nesting_stack(nesting, stack->next)) {
        for (size_t i = 0; i < stack->depth; i++) {
            Event event = stack->regions[kind == EVENT_ENTER ? i : stack->depth - 1 - i].enter;
            event.kind = kind & 0xfU;
            if (!repeat_at(cutter, event, time, error))
                return false;
        }
    }
    return true;
}

static bool carry_over(Cutter *cutter, uint32_t slot, Nanos time, Error *error) {
    const RankState *rank = &cutter->ranks.of[slot];
    if (rank->state.activity == ACTIVITY_NONE)
        return true;

    /* A rank that has finished gets one event, or it would be reported as missing. */
    if (cutter->events_left[slot] == 0 && !rank_state_is_blocked(rank))
        return fall_idle(cutter, slot, time, error);
    return repeat_regions(cutter, rank, EVENT_ENTER, time, error) &&
           repeat_at(cutter, rank->state, time, error);
}

static bool open_range(Cutter *cutter, Error *error) {
    cutter->where = IN_RANGE;
    for (uint32_t slot = 0; slot <= cutter->ranks.rank_count; slot++)
        if (!carry_over(cutter, slot, cutter->model->range.from, error))
            return false;
    return true;
}

/* Without this, a rank that the cut catches in a wait would look deadlocked. */
static bool close_range(Cutter *cutter, Error *error) {
    Nanos to = cutter->model->range.to;
    cutter->where = AFTER_RANGE;
    for (uint32_t slot = 0; slot <= cutter->ranks.rank_count; slot++)
        if (cutter->events_left[slot] > 0 &&
            !(repeat_regions(cutter, &cutter->ranks.of[slot], EVENT_LEAVE, to, error) &&
              fall_idle(cutter, slot, to, error)))
            return false;
    return true;
}

static bool advance_to(Cutter *cutter, Nanos time, Error *error) {
    TimeRange range = cutter->model->range;
    if (cutter->where == BEFORE_RANGE && time >= range.from && !open_range(cutter, error))
        return false;
    return cutter->where != IN_RANGE || time <= range.to || close_range(cutter, error);
}

static bool is_kept(const Cutter *cutter, const Event *event) {
    bool in_range = cutter->where == IN_RANGE;
    if (event->kind >= EVENT_STATE)
        return in_range;
    if (event->id == MESSAGE_NONE)
        return in_range && !cutter->model->filter;
    bool selected = cutter->selected[event->id / 8] >> event->id % 8 & 1;
    return selected && (in_range || event->kind <= EVENT_RECV);
}

static bool cut_event(void *context, const Event *event, Error *error) {
    Cutter *cutter = context;
    if (!advance_to(cutter, event->time, error))
        return false;
    uint32_t slot = rank_number(event->rank, cutter->ranks.rank_count);
    RankState *rank = &cutter->ranks.of[slot];
    bool is_first = rank->state.activity == ACTIVITY_NONE;
    bool is_last = --cutter->events_left[slot] == 0;
    if (!rank_states_update(&cutter->ranks, event, error))
        return false;
    if (is_kept(cutter, event))
        return emit(cutter, event, error);

    /* A rank's first and last events bound its activity, so a state takes their place. */
    bool is_bound = is_first || (is_last && !rank_state_is_blocked(rank));
    return cutter->where != IN_RANGE || !is_bound ||
           repeat_at(cutter, rank->state, event->time, error);
}

/* Finds the selected messages, and counts each rank's events. */
static bool prepare_cut(Cutter *cutter, const Trace *trace, const Progress *progress,
                        Error *error) {
    const TraceInfo *info = trace_info(trace);
    cutter->until = cutter->model->range.to;
    cutter->selected = memory_new(info->message_count / 8 + 1, 1, error);
    cutter->events_left = memory_new((size_t)info->rank_count + 1, sizeof(uint64_t), error);
    bool ok = cutter->selected && cutter->events_left &&
              rank_states_init(&cutter->ranks, info, error) &&
              selection_messages(trace, cutter->model, note_message, cutter, progress, error);
    Scan scan = {trace, progress, "Counting"};
    for (const Event *event; ok && (event = scan_next(&scan, NANOS_NEVER, error));)
        cutter->events_left[rank_number(event->rank, info->rank_count)]++;
    return scan_end(&scan) && ok;
}

bool selection_events(const Trace *trace, const Model *model, EventVisitor visit, void *context,
                      const Progress *progress, Error *error) {
    bool whole = selection_is_whole(model);
    if (!whole && model->range.from > trace_info(trace)->duration)
        return true;
    Cutter cutter = {model, visit, context, .until = NANOS_NEVER};
    Scan scan = {trace, progress, whole ? "Copying" : "Cutting"};
    bool ok = whole || prepare_cut(&cutter, trace, progress, error);
    for (const Event *event; ok && (event = scan_next(&scan, cutter.until, error));)
        ok = whole ? emit(&cutter, event, error) : cut_event(&cutter, event, error);
    ok = scan_end(&scan) && ok && (whole || advance_to(&cutter, NANOS_NEVER, error));
    rank_states_free(&cutter.ranks);
    map_free(&cutter.open_sends);
    free(cutter.selected);
    free(cutter.events_left);
    return ok;
}
