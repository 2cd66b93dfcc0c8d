#include "analysis/random_program.h"

#include "base/memory.h"
#include "base/nanos.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_RANKS = 6, NO_PEER = -1 };

typedef struct {
    FILE *file;
    Random random;
    uint64_t events, request;
    int ranks;
    Nanos tick, clocks[MOST_RANKS];
    int peers[MOST_RANKS];  /* whom each rank sends to in this step */
    Nanos sent[MOST_RANKS]; /* and when, by the receiver */
    int sources[MOST_RANKS];
    bool has_states, has_regions, names_posts, has_completions, has_arrivals, is_causal;
    bool has_null_peers, names_collective_requests;
    uint64_t late_request; /* of a message from rank 0 to rank 1 that is under way, or 0 */
} RandomProgram;

static uint64_t draw(RandomProgram *self, uint64_t limit) {
    return random_below(&self->random, limit);
}

/* The columns are event, name, peer, request, op, comm, bytes, tag, file and line. */
__attribute__((format(printf, 3, 4))) static void row(RandomProgram *self, int rank,
                                                      const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(self->file, "%" PRId64 ",%d,", self->clocks[rank], rank);
    vfprintf(self->file, format, arguments);
    fputc('\n', self->file);
    va_end(arguments);
    self->events++;
}

static void pass_time(RandomProgram *self, int rank, uint64_t most_ticks) {
    self->clocks[rank] += self->tick * (Nanos)draw(self, most_ticks + 1);
}

static void reach(RandomProgram *self, int rank, Nanos time) {
    if (self->is_causal || draw(self, 8))
        self->clocks[rank] = GREATER(self->clocks[rank], time);
    pass_time(self, rank, 2);
}

static void begin_call(RandomProgram *self, int rank, const char *call, const char *state,
                       int peer) {
    bool state_first = draw(self, 4) == 0;
    for (int part = 0; part < 2; part++) {
        if (part == state_first && self->has_regions)
            row(self, rank, "enter,%s,,,,,,,a.c,%d", call, 1 + (int)draw(self, 9));
        else if (part != state_first && self->has_states && state && peer == NO_PEER)
            row(self, rank, "state,%s", state);
        else if (part != state_first && self->has_states && state)
            row(self, rank, "state,%s,%d", state, peer);
    }
}

static void end_call(RandomProgram *self, int rank) {
    if (self->has_regions)
        row(self, rank, "leave");
    if (self->has_states)
        row(self, rank, "state,compute");
}

static void compute(RandomProgram *self, int rank) {
    row(self, rank, "enter,f%d,,,,,,,b.c,%d", (int)draw(self, 3), 1 + (int)draw(self, 9));
    pass_time(self, rank, draw(self, 20) ? 6 : 40);
    row(self, rank, "leave");
}

static void choose_peers(RandomProgram *self) {
    int shift = 1 + (int)draw(self, (uint64_t)self->ranks - 1);
    for (int rank = 0; rank < self->ranks; rank++)
        self->sources[self->peers[rank] = (rank + shift) % self->ranks] = rank;
}

/* A request of 0 is none. */
static void send_message(RandomProgram *self, int rank, uint64_t request) {
    int bytes = draw(self, 2) ? 8 : 1 << 20;
    if (request)
        row(self, rank, "send,,%d,%" PRIu64 ",,,%d", self->peers[rank], request, bytes);
    else
        row(self, rank, "send,,%d,,,,%d", self->peers[rank], bytes);
    self->sent[self->peers[rank]] = self->clocks[rank];
}

static void receive(RandomProgram *self, int rank, uint64_t request, bool ends_call) {
    reach(self, rank, self->sent[rank]);
    if (self->has_arrivals) {
        row(self, rank, "arrive,,%d", self->sources[rank]);
        pass_time(self, rank, 1);
    }
    bool ends_first = ends_call && draw(self, 4) == 0;
    if (ends_first)
        end_call(self, rank);
    if (request)
        row(self, rank, "recv,,%d,%" PRIu64, self->sources[rank], request);
    else
        row(self, rank, "recv,,%d", self->sources[rank]);
    if (ends_call && !ends_first)
        end_call(self, rank);
}

static void send_all(RandomProgram *self) {
    for (int rank = 0; rank < self->ranks; rank++) {
        begin_call(self, rank, "MPI_Send", "send", NO_PEER);
        send_message(self, rank, 0);
        pass_time(self, rank, 5);
        end_call(self, rank);
        pass_time(self, rank, 2);
    }
}

static void receive_all(RandomProgram *self) {
    for (int rank = 0; rank < self->ranks; rank++) {
        begin_call(self, rank, "MPI_Recv", "wait", self->sources[rank]);
        receive(self, rank, 0, true);
    }
}

static void blocking_step(RandomProgram *self) {
    send_all(self);
    receive_all(self);
}

static void sendrecv_step(RandomProgram *self) {
    for (int rank = 0; rank < self->ranks; rank++) {
        begin_call(self, rank, "MPI_Sendrecv", "wait", NO_PEER);
        send_message(self, rank, 0);
    }
    for (int rank = 0; rank < self->ranks; rank++)
        receive(self, rank, 0, true);
}

static void start_receive(RandomProgram *self, int rank, uint64_t request) {
    begin_call(self, rank, "MPI_Irecv", NULL, NO_PEER);
    if (request)
        row(self, rank, "post,,,%" PRIu64, request);
    pass_time(self, rank, 1);
    end_call(self, rank);
}

/* Each rank sends two messages to its peer. It waits for its sends before or after its receives. */
static void nonblocking_step(RandomProgram *self) {
    uint64_t posts = self->names_posts ? self->request + 1 : 0, sends = self->request + 3;
    self->request += 4;
    for (int rank = 0; rank < self->ranks; rank++) {
        if (self->has_null_peers && draw(self, 4) == 0)
            start_receive(self, rank, 0);
        for (uint64_t i = 0; i < 2; i++) {
            begin_call(self, rank, "MPI_Isend", "send", NO_PEER);
            send_message(self, rank, self->has_completions ? sends + i : 0);
            end_call(self, rank);
            compute(self, rank);
        }
    }
    for (int rank = 0; rank < self->ranks; rank++) {
        uint64_t sends_at = draw(self, 3);
        for (uint64_t i = 0; i < 2 && sends_at > 0; i++)
            start_receive(self, rank, posts ? posts + i : 0);
        begin_call(self, rank, draw(self, 2) ? "MPI_Waitall" : "MPI_Wait", "wait", NO_PEER);
        pass_time(self, rank, 8);
        for (uint64_t i = 0; i < 2 && self->has_completions && sends_at < 2; i++)
            row(self, rank, "sent,,,%" PRIu64, sends + i);
        end_call(self, rank);
        for (uint64_t i = 0; i < 2 && sends_at == 0; i++)
            start_receive(self, rank, posts ? posts + i : 0);
        begin_call(self, rank, "MPI_Waitall", "wait", NO_PEER);
        for (uint64_t i = 0; i < 2 && self->has_completions && sends_at == 2; i++)
            row(self, rank, "sent,,,%" PRIu64, sends + i);
        for (uint64_t i = 0; i < 2; i++)
            receive(self, rank, posts ? posts + i : 0, i == 1);
    }
}

static void probe_all(RandomProgram *self, const char *call, int calls) {
    send_all(self);
    for (int rank = 0; rank < self->ranks; rank++)
        for (int i = 0; i < calls; i++) {
            begin_call(self, rank, call, "wait", draw(self, 2) ? NO_PEER : self->sources[rank]);
            reach(self, rank, i + 1 == calls ? self->sent[rank] : 0);
            end_call(self, rank);
            pass_time(self, rank, 2);
        }
    receive_all(self);
}

static void probe_step(RandomProgram *self) {
    probe_all(self, "MPI_Probe", 1);
}

static void poll_step(RandomProgram *self) {
    probe_all(self, "MPI_Iprobe", 3);
}

static Nanos latest_clock(const RandomProgram *self) {
    Nanos latest = 0;
    for (int rank = 0; rank < self->ranks; rank++)
        latest = GREATER(latest, self->clocks[rank]);
    return latest;
}

/* The communicator 1 has the first two ranks, and the members of 2 are not known. */
static void collective_step(RandomProgram *self) {
    static const char *const operations[] = {"barrier", "bcast", "reduce"};
    uint64_t operation = draw(self, 3), comm = draw(self, 3);
    Nanos latest = latest_clock(self);
    for (int rank = 0; rank < (comm == 1 ? 2 : self->ranks); rank++) {
        row(self, rank, "state,collective,%s,,%s,%d,8", operation ? "1" : "", operations[operation],
            (int)comm);
        reach(self, rank, operation == 0 || draw(self, 2) ? latest : 0);
        row(self, rank, "state,compute");
    }
}

static void nonblocking_collective_step(RandomProgram *self) {
    uint64_t request = ++self->request;
    Nanos latest = latest_clock(self);
    for (int rank = 0; rank < self->ranks; rank++) {
        begin_call(self, rank, "MPI_Iallreduce", NULL, NO_PEER);
        if (self->has_completions)
            row(self, rank, "state,collective,,,iallreduce,,8");
        if (self->names_collective_requests)
            row(self, rank, "post,,,%" PRIu64, request);
        pass_time(self, rank, 1);
        end_call(self, rank);
        compute(self, rank);
    }
    if (draw(self, 2))
        blocking_step(self);
    for (int rank = 0; rank < self->ranks; rank++) {
        if (draw(self, 2)) {
            begin_call(self, rank, "MPI_Test", "wait", NO_PEER);
            pass_time(self, rank, 1);
            end_call(self, rank);
        }
        begin_call(self, rank, draw(self, 2) ? "MPI_Waitall" : "MPI_Wait", "wait", NO_PEER);
        reach(self, rank, latest);
        if (self->names_collective_requests)
            row(self, rank, "sent,,,%" PRIu64, request);
        end_call(self, rank);
    }
}

static void window_step(RandomProgram *self) {
    for (int rank = 0; rank < self->ranks; rank++) {
        begin_call(self, rank, "MPI_Put", NULL, NO_PEER);
        if (self->has_arrivals)
            send_message(self, rank, 0);
        pass_time(self, rank, 1);
        end_call(self, rank);
    }
    for (int rank = 0; rank < self->ranks; rank++) {
        begin_call(self, rank, "MPI_Win_complete", "wait", self->peers[rank]);
        pass_time(self, rank, 9);
        if (self->has_arrivals)
            receive(self, rank, 0, false);
        end_call(self, rank);
    }
}

/* Begins or ends a message that is under way for many steps. */
static void late_message_step(RandomProgram *self) {
    if (draw(self, 8))
        return;
    if (!self->late_request) {
        self->late_request = ++self->request;
        start_receive(self, 1, self->names_posts ? self->late_request : 0);
        row(self, 0, "send,,1,%" PRIu64 ",,,1048576,7", self->late_request);
        return;
    }
    for (int rank = 0; rank < 2; rank++) {
        begin_call(self, rank, "MPI_Wait", "wait", NO_PEER);
        pass_time(self, rank, 9);
        row(self, rank, rank ? "recv,,0,%" PRIu64 ",,,,7" : "sent,,,%" PRIu64, self->late_request);
        end_call(self, rank);
    }
    self->late_request = 0;
}

/* Rank 0 waits while the others go on. */
static void long_wait_step(RandomProgram *self) {
    if (self->ranks < 3 || draw(self, 8))
        return;
    begin_call(self, 0, "MPI_Recv", "wait", 1);
    for (uint64_t left = draw(self, 100); left > 0; left--)
        for (int rank = 1; rank < self->ranks; rank++)
            compute(self, rank);
    self->peers[1] = 0;
    self->sources[0] = 1;
    send_message(self, 1, 0);
    receive(self, 0, 0, true);
}

static void nonsense_step(RandomProgram *self) {
    static const char *const rows[] = {
        "state,wait",    "state,wait,0",   "state,send",         "state,compute",
        "state,compute", "enter,MPI_Recv", "enter,MPI_Sendrecv", "enter,MPI_Waitall",
        "sent,,,1",      "post,,,1"};
    for (int rank = 0; rank < self->ranks; rank++) {
        const char *text = rows[draw(self, COUNT_OF(rows))];
        row(self, rank, "%s", text);
        pass_time(self, rank, 1);
        if (text[0] == 'e')
            row(self, rank, "leave");
    }
}

static void end_blocked(RandomProgram *self) {
    static const char *const states[] = {"wait", "send", "collective,,,barrier", "wait,1"};
    for (int rank = 0; rank < self->ranks; rank++)
        row(self, rank, "state,%s", states[draw(self, COUNT_OF(states))]);
}

ProgramStyle random_program_style(uint64_t seed) {
    static const unsigned eighths[] = {7, 7, 5, 5,
                                       2, 3, 2, 6}; /* the chance of each TRACER_ flag */
    Random random = {map_mix(seed + 2)};
    ProgramStyle style = {1U << random_below(&random, STEP_COLLECTIVE + 1)};
    for (unsigned step = 0; step < STEP_KIND_COUNT; step++)
        style.steps |= random_below(&random, 3) == 0 ? 1U << step : 0;
    for (unsigned flag = 0; flag < COUNT_OF(eighths); flag++)
        style.tracer |= random_below(&random, 8) < eighths[flag] ? 1U << flag : 0;
    return style;
}

void random_program_write(const char *path, ProgramStyle style, uint64_t seed, uint64_t events) {
    static void (*const steps[STEP_KIND_COUNT])(RandomProgram *) = {
        blocking_step, sendrecv_step, nonblocking_step,           collective_step,
        probe_step,    poll_step,     late_message_step,          long_wait_step,
        window_step,   nonsense_step, nonblocking_collective_step};
    RandomProgram program = {fopen(path, "w"), {map_mix(seed + 1)}, .request = 1}, *self = &program;
    self->ranks = 2 + (int)draw(self, MOST_RANKS - 1);
    self->tick = draw(self, 2) ? 20000 : 3000;
    self->has_states = style.tracer & TRACER_STATES;
    self->has_regions = style.tracer & TRACER_REGIONS;
    self->names_posts = style.tracer & TRACER_POSTS;
    self->has_completions = style.tracer & TRACER_COMPLETIONS;
    self->has_arrivals = style.tracer & TRACER_ARRIVALS;
    self->is_causal = !(style.tracer & TRACER_BAD_CLOCKS);
    self->has_null_peers = style.tracer & TRACER_NULL_PEERS;
    self->names_collective_requests = style.tracer & TRACER_COLLECTIVE_REQUESTS;
    fputs("# comm 1: 0 1\ntime_ns,node,event,name,peer,request,op,comm,bytes,tag,file,line\n",
          self->file);
    while (self->events < events) {
        uint64_t kind = draw(self, COUNT_OF(steps));
        if (!(style.steps >> kind & 1))
            continue;
        for (int rank = 0; rank < self->ranks; rank++)
            if (draw(self, 4))
                compute(self, rank);
        choose_peers(self);
        steps[kind](self);
    }
    if (draw(self, 4) == 0)
        end_blocked(self);
    fclose(self->file);
}
