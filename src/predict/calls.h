/* Builds the steps of one thread from its calls. Time outside a call is the thread's own work. Time
 * inside one is left out where messages explain it, and is otherwise kept as it was recorded.
 * Tracers write the events of one moment in any order, so a call that has ended still takes
 * completions until the thread's time moves on. Private to src/predict. */
#ifndef SEECUBE_PREDICT_CALLS_H
#define SEECUBE_PREDICT_CALLS_H

#include "predict/collective_steps.h"
#include "trace/call_kind.h"

#define NO_MESSAGE UINT32_MAX

/* What a region's name says about the call. */
typedef struct {
    uint8_t kind;   /* CallKind */
    uint8_t traits; /* CALL_TRAIT_ bits; 0 if it is no MPI call */
    bool manages;   /* as collective_is_management says */
} CallMeaning;

typedef struct {
    bool is_open, has_ended;
    bool has_waits;   /* it has steps that wait */
    bool was_blocked; /* in the recorded run, it may have had to wait at one of them */
    bool has_sends, has_unmatched;
    uint8_t activity;
    CallMeaning meaning;
    NameId name;
    Rank peer;
    Nanos from;
    StepId entry, first_wait, exit; /* `exit` joins the list last */
    uint32_t blocking_send;         /* or NO_MESSAGE */
    uint32_t depth;                 /* of the regions inside it */
    uint64_t bytes;                 /* that it received */
    const CollectivePart *part;
} TracedCall;

/* Calls in a row that completed nothing: a probe, or a loop of tests. */
typedef struct {
    StepId first, probe; /* the entry of the first, and a spare step in the last; 0 if none */
    Nanos from, to;
    Rank peer;
    double unexplained; /* what they have added to the program's gaps */
} EmptyCalls;

/* With `program`, `run` and `rank` set, it is ready. */
typedef struct {
    Program *program;
    const RecordedRun *run;
    Rank rank;
    StepList steps;
    Nanos time; /* of its latest event */
    Nanos work; /* its own, since the last step */
    TracedCall call;
    EmptyCalls empty;
    StepList unnamed_posts; /* steps for calls of MPI_Irecv, linked by their subjects */
    Scratch untracked;      /* the messages of non-blocking sends that have no request */
    size_t first_untracked;
    StepList assumed; /* the steps at which a call that also received waits for such sends */
} ThreadBuilder;

/* Where an event lies in the program: so long after a step, but no later than the next one. */
typedef struct {
    Nanos offset;
    StepId step; /* 0 for an arrival, which belongs to no thread */
} EventAnchor;

/* Moves the thread's time on, if `time` is later. */
bool thread_advance(ThreadBuilder *thread, Nanos time, Error *error);
EventAnchor thread_anchor(const ThreadBuilder *thread);

/* Adds a step that does not wait. Inside a call, what came before becomes a call of its own. */
bool thread_add_step(ThreadBuilder *thread, StepKind kind, uint32_t subject, Error *error);

/* Adds a step that waits, to the open call or else to one of no length. */
bool thread_add_wait(ThreadBuilder *thread, StepKind kind, uint32_t subject, bool was_blocked,
                     Error *error);

/* Any open call is finished first. */
bool thread_begin_call(ThreadBuilder *thread, Error *error);
bool thread_finish_call(ThreadBuilder *thread, Error *error);

/* A call of MPI_Irecv begins. Its message is the next that is received with no `post`. */
bool thread_add_unnamed_post(ThreadBuilder *thread, Error *error);

/* `message` is NULL for a post or a receive that has none. */
bool thread_post(ThreadBuilder *thread, const Message *message, Error *error);
bool thread_receive(ThreadBuilder *thread, const Message *message, bool has_request, Error *error);
bool thread_complete_send(ThreadBuilder *thread, uint32_t message, Error *error);

/* Adds the thread to the program. */
bool thread_finish(ThreadBuilder *thread, Error *error);
void thread_free(ThreadBuilder *thread);

/* The longest that a call takes if it has nothing to wait for, and only copies so many bytes. */
static inline Nanos longest_own_time(uint64_t bytes) {
    return 50000 + (Nanos)LESSER(bytes, (uint64_t)LONGEST_DELAY);
}

#endif
