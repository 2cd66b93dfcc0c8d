#include "trace/call_kind.h"

#include "base/memory.h"
#include "trace/call_name.h"

enum { SENDS = CALL_TRAIT_SENDS, RECEIVES = CALL_TRAIT_RECEIVES, STARTS = CALL_TRAIT_STARTS };

typedef struct {
    const char *patterns; /* names without their prefix; a final * stands for any ending */
    CallKind kind;
    unsigned traits;
} CallRule;

/* The first rule that fits wins. */
static const CallRule rules[] = {
    {"init init_thread", CALL_IS_INIT},
    {"finalize", CALL_IS_FINALIZE},
    {"probe mprobe", CALL_IS_PROBE},
    {"iprobe improbe", CALL_IS_POLL},
    {"wait waitany", CALL_IS_WAIT},
    {"waitall", CALL_IS_WAIT_MANY, CALL_TRAIT_COMPLETES_MANY},
    {"waitsome", CALL_IS_WAIT_MANY},
    {"testall", CALL_IS_TEST, CALL_TRAIT_COMPLETES_MANY},
    {"test testany testsome request_get_status", CALL_IS_TEST},
    {"sendrecv*", CALL_IS_SENDRECV, SENDS | RECEIVES},
    {"send rsend", CALL_IS_OTHER, SENDS},
    {"ssend", CALL_IS_OTHER, SENDS | CALL_TRAIT_SYNCHRONOUS},
    {"bsend", CALL_IS_OTHER, SENDS | CALL_TRAIT_BUFFERS},
    {"isendrecv*", CALL_IS_SEND_START, SENDS | RECEIVES | STARTS},
    {"isend irsend start startall", CALL_IS_SEND_START, SENDS | STARTS},
    {"issend", CALL_IS_SEND_START, SENDS | STARTS | CALL_TRAIT_SYNCHRONOUS},
    {"ibsend", CALL_IS_SEND_START, SENDS | STARTS | CALL_TRAIT_BUFFERS},
    {"recv mrecv", CALL_IS_OTHER, RECEIVES},
    {"irecv imrecv", CALL_IS_OTHER, RECEIVES | STARTS},
    {"ibarrier ibcast igather* iscatter* iallgather* ialltoall* ireduce* iallreduce iscan iexscan "
     "ineighbor_*",
     CALL_IS_COLLECTIVE_START},
    {"comm_idup*", CALL_IS_COLLECTIVE_START},
    {"put rput get rget accumulate raccumulate get_accumulate rget_accumulate fetch_and_op "
     "compare_and_swap",
     CALL_IS_ONE_SIDED},
    {"win_fence win_start win_complete win_wait win_unlock* win_flush*", CALL_IS_WINDOW_SYNC},
};

/* Without the prefix, the arguments, and the endings of Fortran and large-count forms. */
static Span stem_of(Span name) {
    static const char *const endings[] = {"_", "_", "_f08ts", "_f08", "_c"};
    size_t prefix = call_prefix_length(name);
    Span stem = {name.start + prefix, 0};
    while (prefix + stem.length < name.length && !strchr("( ", stem.start[stem.length]))
        stem.length++;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        span_take_ending(&stem, endings[i]);
    return stem;
}

static bool matches(Span stem, Span pattern) {
    bool open_ended = span_take_ending(&pattern, "*");
    if (open_ended ? stem.length < pattern.length : stem.length != pattern.length)
        return false;
    for (size_t i = 0; i < pattern.length; i++)
        if (ascii_lower(stem.start[i]) != pattern.start[i])
            return false;
    return true;
}

static CallRule rule_of_stem(Span stem) {
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        for (Span rest = span_of(rules[i].patterns), pattern; span_next_word(&rest, &pattern);)
            if (matches(stem, pattern))
                return rules[i];
    return (CallRule){0};
}

unsigned call_traits(Span name) {
    return call_prefix_length(name) > 0 ? CALL_TRAIT_NAMED | rule_of_stem(stem_of(name)).traits : 0;
}

uint8_t *call_kinds_new(const Names *names, Error *error) {
    uint8_t *kinds = memory_new(names_count(names), sizeof *kinds, error);
    for (NameId id = 1; kinds && id < names_count(names); id++) {
        Span name = span_of(names_text(names, id));
        if (call_prefix_length(name) > 0)
            kinds[id] = (uint8_t)rule_of_stem(stem_of(name)).kind;
    }
    return kinds;
}

CollectiveKind call_operation(Span name, bool *nonblocking) {
    Span stem = stem_of(name);
    *nonblocking = rule_of_stem(stem).kind == CALL_IS_COLLECTIVE_START;
    return collective_kind(*nonblocking ? (Span){stem.start + 1, stem.length - 1} : name);
}
