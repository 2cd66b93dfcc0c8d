#include "formats/mpi/calls.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "formats/demangle.h"
#include "trace/call_name.h"
#include "trace/collective.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_SIZE = 64 };

typedef struct {
    const char *words; /* separated by blanks; a final * stands for any ending */
    Activity activity;
    unsigned traits;
} ActivityRule;

/* The first rule that fits wins. Calls that make communicators and windows wait for other ranks,
 * but move none of the program's data, and so are not counted as collectives. */
static const ActivityRule mpi_rules[] = {
    {"send bsend ssend rsend isend ibsend issend irsend isendrecv* start startall", ACTIVITY_SEND,
     0},
    {"put rput get rget accumulate raccumulate get_accumulate rget_accumulate fetch_and_op "
     "compare_and_swap",
     ACTIVITY_SEND, CALL_ONE_SIDED},
    {"recv mrecv wait waitany", ACTIVITY_WAIT, CALL_ONE_SENDER},
    {"sendrecv sendrecv_replace", ACTIVITY_WAIT, CALL_ONE_SENDER | CALL_EXCHANGE},
    {"waitall waitsome test testall testany testsome probe iprobe mprobe improbe comm_dup "
     "comm_dup_with_info win_create* win_allocate* win_free win_fence win_wait win_complete "
     "win_start win_lock* win_unlock* win_flush*",
     ACTIVITY_WAIT, 0},
    {"comm_split* comm_create comm_create_group comm_create_from_group cart_create cart_sub "
     "graph_create dist_graph_create* intercomm_* comm_spawn* comm_accept comm_connect comm_join",
     ACTIVITY_WAIT, CALL_SUBGROUP},
    {"barrier bcast gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv "
     "alltoallw reduce allreduce reduce_scatter reduce_scatter_block scan exscan "
     "neighbor_allgather neighbor_allgatherv neighbor_alltoall neighbor_alltoallv "
     "neighbor_alltoallw",
     ACTIVITY_COLLECTIVE, 0},
    {"ibarrier ibcast igather* iscatter* iallgather* ialltoall* ireduce* iallreduce iscan iexscan "
     "ineighbor_*",
     ACTIVITY_SEND, CALL_STARTS_COLLECTIVE},
    {"file_*", ACTIVITY_IO, 0},
    {"init init_thread finalize", ACTIVITY_IDLE, 0},
};

static const ActivityRule state_rules[] = {
    {"compute computing running working", ACTIVITY_COMPUTE, CALL_PLAIN},
    {"send sending", ACTIVITY_SEND, CALL_PLAIN},
    {"recv receive receiving", ACTIVITY_WAIT, CALL_PLAIN | CALL_ONE_SENDER},
    {"wait waiting", ACTIVITY_WAIT, CALL_PLAIN},
    {"io i/o", ACTIVITY_IO, CALL_PLAIN},
    {"idle sleep sleeping", ACTIVITY_IDLE, CALL_PLAIN},
    {"sendrecv", ACTIVITY_WAIT, CALL_ONE_SENDER},
    {"barrier", ACTIVITY_COLLECTIVE, 0},
    {"stdio_* eztrace_flush", ACTIVITY_IO, 0},
    {"suspend blocked blocked_* eztrace_synchronization", ACTIVITY_IDLE, 0},
};

static bool fits(Span pattern, const char *word) {
    if (pattern.start[pattern.length - 1] == '*')
        return strncmp(word, pattern.start, pattern.length - 1) == 0;
    return span_is(pattern, word);
}

static const ActivityRule *find_rule(const ActivityRule *rules, size_t count, const char *word) {
    for (size_t i = 0; i < count; i++) {
        Span rest = span_of(rules[i].words), pattern;
        while (span_next_word(&rest, &pattern))
            if (fits(pattern, word))
                return &rules[i];
    }
    return NULL;
}

/* In lower case, without arguments and without the endings of Fortran and large-count forms. */
static void plain_word(Span name, char word[WORD_SIZE]) {
    static const char *const endings[] = {"_", "_", "_f08ts", "_f08", "_c"};
    size_t length = 0;
    for (; length < LESSER(name.length, WORD_SIZE - 1) && name.start[length] != '('; length++)
        word[length] = name.start[length] == ' ' ? '_' : ascii_lower(name.start[length]);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t size = strlen(endings[i]);
        if (length > size && memcmp(word + length - size, endings[i], size) == 0)
            length -= size;
    }
    word[length] = '\0';
}

static bool describe(ReaderContext *reader, Span name, bool is_state, CallInfo *call,
                     Error *error) {
    *call = (CallInfo){.activity = ACTIVITY_COMPUTE};
    name = span_trim(name);
    if (!reader_intern(reader, name.length > 0 ? name : span_of("unnamed"), &call->name, error))
        return false;
    size_t prefix = call_prefix_length(name);
    if (!is_state && (prefix == 0 || span_starts_with(name, CALL_REPLAY_PREFIX)))
        return true;
    call->traits = prefix > 0 ? CALL_MPI : 0;

    char word[WORD_SIZE];
    plain_word((Span){name.start + prefix, name.length - prefix}, word);
    const ActivityRule *rule = call->traits ? find_rule(mpi_rules, COUNT_OF(mpi_rules), word)
                                            : find_rule(state_rules, COUNT_OF(state_rules), word);
    if (!rule)
        return true;
    call->activity = (uint8_t)rule->activity;
    call->traits |= (uint8_t)rule->traits;
    bool starts = (rule->traits & CALL_STARTS_COLLECTIVE) != 0;
    if (rule->activity != ACTIVITY_COLLECTIVE && !starts)
        return true;
    Span blocking = span_of(word + starts);
    call->blocking_kind = (uint8_t)collective_kind(blocking);
    call->kind = starts ? COLLECTIVE_UNKNOWN : call->blocking_kind;
    if (collective_is_irregular(blocking))
        call->traits |= CALL_IRREGULAR;
    return reader_intern(reader, span_of(word), &call->operation, error);
}

bool call_of_function(ReaderContext *reader, Span name, CallInfo *call, Error *error) {
    char *plain = demangle(span_trim(name), true);
    bool ok = describe(reader, plain ? span_of(plain) : name, false, call, error);
    free(plain);
    return ok;
}

bool call_of_state(ReaderContext *reader, Span name, CallInfo *call, Error *error) {
    char *plain = demangle(span_trim(name), true);
    bool ok = describe(reader, plain ? span_of(plain) : name, true, call, error);
    free(plain);
    return ok;
}
