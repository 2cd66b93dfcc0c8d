#include "tools/bench/workload.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/random.h"

#include <stdlib.h>

/* Nanoseconds. Each cost is drawn from between itself and a quarter more. */
enum { COMPUTE = 200000, SEND_CALL = 2000, FLIGHT = 45000, RECEIVE_CALL = 1000 };
enum { MESSAGE_BYTES = 4096, EVENTS_A_MESSAGE = 5 };

typedef struct {
    Random random;
    Nanos clocks[WORKLOAD_RANKS];
    Event *pending; /* made, but some rank may still do something earlier */
    size_t count, capacity;
} Exchange;

static Nanos cost(Exchange *exchange, Nanos least) {
    return least + (Nanos)random_below(&exchange->random, (uint64_t)least / 4);
}

/* Until the event is passed on, `request` keeps ties in the order of their making. */
static Event *add(Exchange *exchange, Rank rank, Nanos time, EventKind kind, Activity activity) {
    Event *event = &exchange->pending[exchange->count];
    *event = (Event){.time = time,
                     .request = exchange->count++,
                     .rank = rank,
                     .peer = RANK_NONE,
                     .kind = kind & 15,
                     .activity = activity & 15};
    return event;
}

static void add_end(Exchange *exchange, Rank rank, Nanos time, EventKind kind, uint32_t step) {
    Event *event = add(exchange, rank, time, kind, ACTIVITY_NONE);
    event->tag = (int32_t)(step % WORKLOAD_DIMENSIONS);
    event->peer = rank ^ 1 << event->tag;
    event->bytes = MESSAGE_BYTES;
    event->id =
        (uint64_t)step * WORKLOAD_RANKS + (uint64_t)(kind == EVENT_SEND ? rank : event->peer);
}

static void make_step(Exchange *exchange, uint32_t step) {
    Nanos sends[WORKLOAD_RANKS];
    for (Rank rank = 0; rank < WORKLOAD_RANKS; rank++)
        sends[rank] = exchange->clocks[rank] + cost(exchange, COMPUTE);
    for (Rank rank = 0; rank < WORKLOAD_RANKS; rank++) {
        Nanos wait = sends[rank] + cost(exchange, SEND_CALL);
        Nanos arrival = sends[rank ^ 1 << step % WORKLOAD_DIMENSIONS] + cost(exchange, FLIGHT);
        Nanos done = GREATER(wait, arrival) + cost(exchange, RECEIVE_CALL);
        add(exchange, rank, sends[rank], EVENT_STATE, ACTIVITY_SEND);
        add_end(exchange, rank, sends[rank], EVENT_SEND, step);
        add(exchange, rank, wait, EVENT_STATE, ACTIVITY_WAIT);
        add_end(exchange, rank, done, EVENT_RECV, step);
        add(exchange, rank, done, EVENT_STATE, ACTIVITY_COMPUTE);
        exchange->clocks[rank] = done;
    }
}

static int compare_events(const void *left, const void *right) {
    const Event *a = left, *b = right;
    return a->time != b->time ? COMPARED(a->time, b->time) : COMPARED(a->request, b->request);
}

static bool pass_on(Exchange *exchange, Nanos until, SimulationSink sink, Error *error) {
    qsort(exchange->pending, exchange->count, sizeof(Event), compare_events);
    size_t kept = 0;
    for (size_t i = 0; i < exchange->count; i++) {
        Event event = exchange->pending[i];
        event.request = event.time > until ? kept : 0;
        if (event.time > until)
            exchange->pending[kept++] = event;
        else if (!sink.put(sink.context, &event, error))
            return false;
    }
    exchange->count = kept;
    return true;
}

bool workload_run(uint32_t steps, SimulationSink sink, Error *error) {
    Exchange exchange = {.random = {1}};
    bool ok = true;
    for (uint32_t step = 0; step < steps && ok; step++) {
        ok = ARRAY_RESERVE(exchange.pending, exchange.capacity,
                           exchange.count + (size_t)EVENTS_A_MESSAGE * WORKLOAD_RANKS, error);
        if (!ok)
            break;
        make_step(&exchange, step);
        Nanos until = NANOS_LIMIT;
        for (Rank rank = 0; rank < WORKLOAD_RANKS && step + 1 < steps; rank++)
            until = LESSER(until, exchange.clocks[rank] + COMPUTE);
        ok = pass_on(&exchange, until, sink, error);
    }
    free(exchange.pending);
    return ok;
}
