#include "trace/collective.h"

#include "base/memory.h"

typedef struct {
    const char *name; /* with no underscores */
    CollectiveKind kind;
    bool irregular, equal_blocks;
} Operation;

static const Operation operations[] = {
    {"barrier", COLLECTIVE_BARRIER},
    {"bcast", COLLECTIVE_BROADCAST},
    {"broadcast", COLLECTIVE_BROADCAST},
    {"scatter", COLLECTIVE_SCATTER},
    {"scatterv", COLLECTIVE_SCATTER, true},
    {"reduce", COLLECTIVE_REDUCE},
    {"gather", COLLECTIVE_GATHER},
    {"gatherv", COLLECTIVE_GATHER, true},
    {"allreduce", COLLECTIVE_ALLREDUCE},
    {"allgather", COLLECTIVE_ALLGATHER},
    {"allgatherv", COLLECTIVE_ALLGATHER, true},
    {"alltoall", COLLECTIVE_ALLTOALL},
    {"alltoallv", COLLECTIVE_ALLTOALL, true},
    {"alltoallw", COLLECTIVE_ALLTOALL, true},
    {"reducescatter", COLLECTIVE_REDUCE_SCATTER},
    {"reducescatterblock", COLLECTIVE_REDUCE_SCATTER, false, true},
    {"scan", COLLECTIVE_SCAN},
    {"exscan", COLLECTIVE_SCAN},
};

enum { MOST_LETTERS = 40 };

/* Tracers write "MPI_Bcast()", "mpi_bcast_" and "all-to-all", so only the letters count. */
static Span letters_of(Span name, char letters[MOST_LETTERS]) {
    Span word = {letters, 0};
    for (size_t i = 0; i < name.length && name.start[i] != '(' && word.length < MOST_LETTERS; i++)
        if (name.start[i] != '_' && name.start[i] != '-' && name.start[i] != ' ')
            letters[word.length++] = name.start[i];
    size_t prefix = span_starts_with(word, "pmpi") ? 4 : span_starts_with(word, "mpi") ? 3 : 0;
    return (Span){letters + prefix, word.length - prefix};
}

static Operation operation_of(Span word) {
    span_take_ending(&word, "c"); /* of a large-count form; no operation ends so */
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (span_is(word, operations[i].name))
            return operations[i];
    return (Operation){"", COLLECTIVE_UNKNOWN};
}

CollectiveForm collective_form(Span name) {
    char letters[MOST_LETTERS];
    Span word = letters_of(name, letters);
    bool starts = span_starts_with(word, "i");
    Operation operation = operation_of((Span){word.start + starts, word.length - starts});
    starts &= operation.kind != COLLECTIVE_UNKNOWN || span_starts_with(word, "ineighbor");
    return (CollectiveForm){operation.kind, operation.irregular, starts, operation.equal_blocks};
}

CollectiveKind collective_kind(Span name) {
    CollectiveForm form = collective_form(name);
    return form.nonblocking ? COLLECTIVE_UNKNOWN : form.kind;
}

bool collective_is_irregular(Span name) {
    CollectiveForm form = collective_form(name);
    return form.irregular && !form.nonblocking;
}

bool collective_is_management(Span name) {
    static const char *const prefixes[] = {"comm",      "cart",      "graph",
                                           "distgraph", "intercomm", "win"};
    char letters[MOST_LETTERS];
    Span word = letters_of(name, letters);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_starts_with(word, prefixes[i]))
            return true;
    return false;
}
