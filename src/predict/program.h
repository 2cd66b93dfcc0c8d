/* A recorded run as a program: for each thread of each rank, a list of steps with the computing
 * between them. It holds no time that depends on the network. Private to src/predict. */
#ifndef SEECUBE_PREDICT_PROGRAM_H
#define SEECUBE_PREDICT_PROGRAM_H

#include "base/storage/scratch.h"
#include "flight/bounds.h"
#include "predict/quickest.h"

/* Numbered from 1. */
typedef uint32_t StepId;

typedef enum {
    STEP_NOTHING,
    STEP_CALL,   /* a call that may block begins */
    STEP_RETURN, /* it ends */

    /* The subject of these is a message. */
    STEP_SEND,
    STEP_POST,
    STEP_AWAIT_SENT,
    STEP_AWAIT_MESSAGE,
    STEP_PROBE,

    /* The subject of these is a signal, which is raised once all its STEP_SIGNALs are done. */
    STEP_SIGNAL,
    STEP_AWAIT_SIGNAL,
} StepKind;

/* The longest trace that a step's delay can hold: 36 years. */
#define LONGEST_DELAY ((INT64_C(1) << 60) - 1)

typedef struct {
    __extension__ uint64_t delay : 60; /* the thread's own work before the step, in nanoseconds */
    __extension__ uint64_t kind : 4;   /* StepKind */
    union {
        uint32_t subject;
        float recorded; /* of STEP_RETURN: the nanoseconds that the call took */
    };
    StepId next; /* 0 at the end */
} Step;

typedef struct {
    StepId first, last; /* 0 if it is empty */
} StepList;

enum {
    MESSAGE_NEEDS_POST = 1 << 0,    /* it does not start until its receive is posted */
    MESSAGE_BLOCKS_SENDER = 1 << 1, /* its send completes only when it has arrived */
    MESSAGE_ARRIVES = 1 << 2,       /* the trace has an event for its arrival */
    MESSAGE_HAS_POST = 1 << 3,      /* the compiler has found where its receive is posted */
};

/* The trace's messages come first, by MessageId, and then those of its collectives. */
typedef struct {
    __extension__ uint64_t bytes : 60;
    __extension__ uint64_t flags : 4;
    Rank source, destination;
} ProgramMessage;

/* A thread of a rank, or one rank's part in a non-blocking collective. */
typedef struct {
    StepId first;
    Rank rank;
} ProgramThread;

/* What the program leaves out of the recorded run. */
typedef struct {
    double unexplained_time; /* nanoseconds of waiting that no message accounts for */
    double guessed_bytes; /* of collectives whose algorithm neither the trace nor the user names */
    uint64_t unmodelled_calls;    /* collective and one-sided calls whose traffic is unknown */
    uint64_t released_messages;   /* that cannot have waited for their posts, as had seemed */
    bool guesses_waits;           /* the trace does not show when its ranks wait */
    bool has_threads, has_summed; /* the latter: large collectives' messages were combined */
} ProgramGaps;

/* Zeroed, it is empty and ready. */
typedef struct {
    Scratch steps, messages, threads;
    Scratch signals; /* a uint32_t for each: the number of its STEP_SIGNALs */
    Protocol protocol;
    QuickestMessages quickest; /* of those that crossed links */
    double bytes;              /* of all messages */
    double thread_time; /* nanoseconds from the first event to the last, summed over threads */
    StepId sample_end;  /* the calls before this step are enough to fit the link speed; 0 for all */
    ProgramGaps gaps;
} Program;

void program_free(Program *program);

static inline Step *program_step(const Program *program, StepId step) {
    return (Step *)program->steps.bytes + (step - 1);
}

static inline size_t program_step_count(const Program *program) {
    return program->steps.size / sizeof(Step);
}

static inline ProgramMessage *program_message(const Program *program, uint32_t message) {
    return (ProgramMessage *)program->messages.bytes + message;
}

static inline size_t program_message_count(const Program *program) {
    return program->messages.size / sizeof(ProgramMessage);
}

static inline ProgramThread *program_thread(const Program *program, uint32_t thread) {
    return (ProgramThread *)program->threads.bytes + thread;
}

static inline uint32_t program_thread_count(const Program *program) {
    return (uint32_t)(program->threads.size / sizeof(ProgramThread));
}

static inline void step_set_delay(Step *step, Nanos delay) {
    step->delay = (uint64_t)delay & LONGEST_DELAY;
}

static inline void step_set(Step *step, StepKind kind, uint32_t subject) {
    step->kind = kind & 15;
    step->subject = subject;
}

/* A step that is in no list yet. 0 on failure. Pointers to steps do not survive it. */
StepId program_new_step(Program *program, StepKind kind, uint32_t subject, Error *error);

void program_join(const Program *program, StepList *list, StepList more);

/* Both of the above. */
StepId program_append(Program *program, StepList *list, StepKind kind, uint32_t subject,
                      Error *error);

bool program_add_message(Program *program, const Message *message, unsigned flags, uint32_t *number,
                         Error *error);
bool program_add_signal(Program *program, uint32_t raisers, uint32_t *number, Error *error);
bool program_add_thread(Program *program, Rank rank, StepList steps, Error *error);

/* "rank 3" or "the front end". */
ShortText program_rank_title(Rank rank);

#endif
