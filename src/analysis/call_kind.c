#include "analysis/call_kind.h"

#include "base/memory.h"
#include "trace/call.h"

/* The names without their prefix. A final * stands for any ending. */
static const char *const patterns[] = {
    [CALL_IS_OTHER] = "",
    [CALL_IS_INIT] = "init init_thread",
    [CALL_IS_FINALIZE] = "finalize",
    [CALL_IS_PROBE] = "probe mprobe",
    [CALL_IS_POLL] = "iprobe improbe",
    [CALL_IS_WAIT] = "wait waitany",
    [CALL_IS_WAIT_MANY] = "waitall waitsome",
    [CALL_IS_TEST] = "test testall testany testsome request_get_status",
    [CALL_IS_SENDRECV] = "sendrecv*",
    [CALL_IS_SEND_START] = "isend* issend irsend ibsend start startall",
    [CALL_IS_COLLECTIVE_START] = ("ibarrier ibcast igather* iscatter* iallgather* ialltoall* "
                                  "ireduce* iallreduce iscan iexscan ineighbor_*"),
    [CALL_IS_ONE_SIDED] = ("put rput get rget accumulate raccumulate get_accumulate "
                           "rget_accumulate fetch_and_op compare_and_swap"),
    [CALL_IS_WINDOW_SYNC] = "win_fence win_complete win_wait win_unlock* win_flush*",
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

static CallKind kind_of_stem(Span stem) {
    for (size_t kind = 0; kind < COUNT_OF(patterns); kind++)
        for (Span rest = span_of(patterns[kind]), pattern; span_next_word(&rest, &pattern);)
            if (matches(stem, pattern))
                return (CallKind)kind;
    return CALL_IS_OTHER;
}

uint8_t *call_kinds_new(const Names *names, Error *error) {
    uint8_t *kinds = memory_new(names_count(names), sizeof *kinds, error);
    for (NameId id = 1; kinds && id < names_count(names); id++) {
        Span name = span_of(names_text(names, id));
        if (call_prefix_length(name) > 0)
            kinds[id] = (uint8_t)kind_of_stem(stem_of(name));
    }
    return kinds;
}

CollectiveKind call_operation(Span name, bool *nonblocking) {
    Span stem = stem_of(name);
    *nonblocking = stem.length > 0 && ascii_lower(stem.start[0]) == 'i' &&
                   kind_of_stem(stem) == CALL_IS_COLLECTIVE_START;
    return collective_kind(*nonblocking ? (Span){stem.start + 1, stem.length - 1} : name);
}
