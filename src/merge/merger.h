/* The working state of one merge, and its passes. Only src/merge uses it.
 *
 * An event is held as a small Step, with an Envelope if it concerns a message or has more to say,
 * and an Extra if it has rare fields. The steps of one rank are its *lane*; the host's lane comes
 * last. All that grows with the trace is in Scratch storage, and is numbered in 32 bits. */
#ifndef SEECUBE_MERGE_MERGER_H
#define SEECUBE_MERGE_MERGER_H

#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "base/scratch.h"
#include "merge/merge.h"

#include <stdatomic.h>
#include <stdlib.h>

/* No step, envelope, extra, match or lane. */
#define NOWHERE UINT32_MAX
#define MERGE_MOST_EVENTS UINT64_C(4000000000)

/* The heap that one worker's buffer may take before it moves to disk. */
enum { WORKER_HEAP_LIMIT = 4 << 20 };

/* What an envelope's `extra` is. Most tracers add just one small number, which needs no Extra. */
typedef enum { EXTRA_NONE, EXTRA_STORED, EXTRA_ID, EXTRA_REQUEST } ExtraForm;

/* Steps are sorted as SortItems. */
typedef struct __attribute__((may_alias)) {
    Nanos time;
    uint32_t data; /* its envelope; with none, the peer of a state or else the name */
    unsigned lane : 21;
    unsigned kind : 4;
    unsigned activity : 3;
    unsigned has_envelope : 1;
    unsigned extra_form : 2;
    unsigned posted : 1; /* a receive that takes the place of its post in matching */
} Step;

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t bytes;
    Rank peer;
    int32_t tag;
    uint32_t comm;
    NameId name;
    uint32_t extra;
} Envelope;

typedef struct {
    uint64_t id, request;
    NameId file;
    uint32_t line;
    uint16_t thread;
    uint16_t flags;
} Extra;

typedef enum { END_ARRIVE, END_RECEIVE, END_COUNT } End;

/* A send, and whatever was paired with it. */
typedef struct {
    uint32_t send, ends[END_COUNT]; /* steps */
    uint32_t source;                /* lanes */
    unsigned destination : 21;
    bool has_id : 1;
    bool suspect : 1;      /* it was paired by order among more receives than there were sends */
    bool size_differs : 1; /* at the receive */
    NameId region;
} Match;

/* What matching would otherwise have to fetch from the sender's lane. */
typedef struct {
    Nanos time;
    uint64_t bytes;
    uint64_t id; /* if the match has one */
    int32_t tag;
    uint32_t comm;
} Label;

typedef struct {
    Nanos time; /* as it was read */
    uint32_t step, match;
} Send;

/* Steps that arrived together, from one input file. They are stored by lane. */
typedef struct {
    uint32_t source, first, count;
    uint32_t first_lane, last_lane; /* as they are read, the host's is NETWORK_MOST_NODES */
} Delivery;

typedef struct {
    uint32_t steps, envelopes;
} LaneSize;

enum { TALLY_EXAMPLES = 3 };

/* How often something was seen, with the first few steps or lanes at which it was. */
typedef struct {
    uint64_t count;
    uint32_t examples[TALLY_EXAMPLES];
} Tally;

typedef enum {
    ODD_UNMATCHED_SEND, /* these name steps */
    ODD_UNMATCHED_RECEIVE,
    ODD_UNMATCHED_ARRIVAL,
    ODD_NO_DESTINATION,
    ODD_WITHDRAWN,
    ODD_SIZE,
    ODD_REVERSED,
    ODD_WRONG_MATCH,
    ODD_WRONG_COLLECTIVE,
    ODD_STEP_BACK,
    ODD_JUMP,
    ODD_OPEN_REGION,
    ODD_MISNESTED,
    ODD_ENDS_WAITING,
    ODD_STOPS_EARLY,
    ODD_MISSING, /* this names lanes */
    ODD_COUNT
} Oddity;

typedef struct {
    const Progress *progress;
    bool keep_clocks;
    size_t workers;
    TraceInfo info;

    /* From reading. */
    Scratch deliveries;
    Scratch rank_sizes; /* a LaneSize by rank. Ranks past the end have nothing. */
    uint64_t kind_counts[EVENT_KIND_COUNT];
    uint64_t broadcasts;
    bool has_ids, has_host;
    bool interleaved; /* some delivery holds several lanes */
    bool open_peers;  /* some peers are to be found through ids */

    uint32_t lane_count, step_count, match_count;
    uint32_t *first_step;  /* by lane, and one more */
    uint32_t *first_send;  /* the same */
    uint32_t *first_match; /* the same, by destination */
    Step *steps;           /* by lane, each in its own order */
    Envelope *envelopes;
    uint32_t *links; /* by envelope; see merger_link */
    Extra *extras;
    Match *matches; /* by destination, then by send */
    Scratch step_store, envelope_store, link_store, extra_store, match_store;

    Scratch labels;     /* by match, until matching is done */
    Scratch sends;      /* by lane, until messages are numbered */
    Scratch numbers;    /* a uint32_t by match, from then on: its MessageId */
    uint64_t backwards; /* messages, by the clocks of the input */

    atomic_uint_fast64_t swept; /* steps, over all passes */

    /* The steps as they were read; after that, room of the same size for one pass at a time. */
    Scratch spare;

    Tally tallies[PARALLEL_MOST_WORKERS][ODD_COUNT]; /* by worker */
} Merger;

static inline uint64_t saturated_sum(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint32_t merger_lane(const Merger *merger, Rank rank) {
    return rank == RANK_HOST ? merger->info.rank_count : (uint32_t)rank;
}

static inline Rank merger_rank(const Merger *merger, uint32_t lane) {
    return lane == merger->info.rank_count ? RANK_HOST : (Rank)lane;
}

/* Sends, arrivals, receives, posts, completions, cancellations and collectives always have one. */
static inline Envelope *merger_envelope(const Merger *merger, uint32_t step) {
    return &merger->envelopes[merger->steps[step].data];
}

/* What a step with an envelope is tied to, or NOWHERE. For a send, an arrival or a receive that is
 * its match; for a post, its receive's step; for a completion, its send's; for a collective, its
 * call. Links lie apart from the envelopes, as it is dear to write all over a mapped file. */
static inline uint32_t merger_link(const Merger *merger, uint32_t step) {
    return merger->links[merger->steps[step].data] - 1;
}

static inline void merger_set_link(const Merger *merger, uint32_t step, uint32_t link) {
    merger->links[merger->steps[step].data] = link + 1;
}

/* All zero if the step has none. */
static inline Extra merger_extra(const Merger *merger, const Step *step) {
    if (step->extra_form == EXTRA_NONE)
        return (Extra){0};
    uint32_t extra = merger->envelopes[step->data].extra;
    if (step->extra_form == EXTRA_STORED)
        return merger->extras[extra];
    return step->extra_form == EXTRA_ID ? (Extra){.id = extra, .flags = EVENT_HAS_ID}
                                        : (Extra){.request = extra, .flags = EVENT_HAS_REQUEST};
}

static inline NameId merger_name(const Merger *merger, const Step *step) {
    return step->has_envelope ? merger->envelopes[step->data].name : step->data;
}

/* The step at which a message first shows at its destination, or NOWHERE. */
static inline uint32_t match_first_end(const Match *match) {
    return LESSER(match->ends[END_ARRIVE], match->ends[END_RECEIVE]);
}

/* Of an arrival or a receive. */
static inline End step_end(const Step *step) {
    return step->kind == EVENT_ARRIVE ? END_ARRIVE : END_RECEIVE;
}

/* The arrival or receive whose turn to be matched comes at a step, or NOWHERE. */
static inline uint32_t merger_end_in_turn(const Merger *merger, uint32_t at) {
    const Step *step = &merger->steps[at];
    if (step->kind == EVENT_POST)
        return merger_link(merger, at);
    return step->kind == EVENT_ARRIVE || (step->kind == EVENT_RECV && !step->posted) ? at : NOWHERE;
}

/* Makes an arrival or a receive that of a match, whose send has so many bytes. */
void merger_attach(const Merger *merger, uint32_t number, uint32_t at, uint64_t bytes);

enum { MERGER_TICK = 1 << 16 };

/* For every turn of a long loop: reports progress now and then, and is false if cancelled. */
static inline bool merger_tick(const Merger *merger, const char *stage, uint32_t done,
                               uint32_t total, Error *error) {
    return done % MERGER_TICK != 0 || progress_step(merger->progress, stage, done, total, error);
}

/* These count the steps that a pass has been through, and now and then let go of resident pages, so
 * that little of a large trace is resident at once. A pass goes along the lanes, or across them in
 * the order of time. */
void merger_sweep(Merger *merger, uint32_t steps);
void merger_sweep_across(Merger *merger, uint32_t steps);

/* As merger_tick, for a pass that goes through the steps in order and does not come back. */
static inline bool merger_pass(Merger *merger, const char *stage, uint32_t done, uint32_t total,
                               Error *error) {
    if (done % MERGER_TICK == 0)
        merger_sweep(merger, MERGER_TICK);
    return merger_tick(merger, stage, done, total, error);
}

void tally_add(Tally *tally, uint32_t example);

/* The sum over all workers. */
Tally merger_tally(const Merger *merger, Oddity oddity);

/* Runs `visit` on every lane, in parallel. */
typedef bool (*LaneVisitor)(void *context, uint32_t lane, size_t worker, Error *error);
bool merger_each_lane(const Merger *merger, LaneVisitor visit, void *context, Error *error);

/* The first lane that starts at or after a step, or the number of lanes. */
uint32_t merger_lane_from(const Merger *merger, uint64_t step);

/* Gives `steps` and `spare` room for step_count. */
bool merger_size_steps(Merger *merger, Error *error);

/* Refuses a number of events that is past the limit. */
bool merger_check_count(uint64_t events, Error *error);

/* As "node 3" or "the host". */
ShortText merger_node_text(Rank rank);

/* The passes, in their order. */
bool merger_collect(Merger *merger, const MergeInput *input, Error *error);
bool merger_find_peers(Merger *merger, Error *error);
bool merger_group(Merger *merger, Error *error);
bool merger_expand_broadcasts(Merger *merger, Error *error); /* within merger_group */
bool merger_tie_requests(Merger *merger, Error *error);
bool merger_list_sends(Merger *merger, Error *error);
bool merger_match(Merger *merger, Error *error);
bool merger_repair_clocks(Merger *merger, Error *error);
bool merger_survey(Merger *merger, Error *error);
bool merger_report(Merger *merger, Error *error);
bool merger_number_messages(Merger *merger, Error *error);
bool merger_emit(Merger *merger, int descriptor, const char *name, Error *error);

#endif
