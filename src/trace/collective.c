#include "trace/collective.h"

#include "base/memory.h"

typedef struct {
    const char *name; /* with no underscores */
    CollectiveKind kind;
    bool irregular;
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
    {"reducescatterblock", COLLECTIVE_REDUCE_SCATTER},
    {"scan", COLLECTIVE_SCAN},
    {"exscan", COLLECTIVE_SCAN},
};

/* Tracers write "MPI_Bcast()", "mpi_bcast_" and "all-to-all", so only the letters count. */
static Operation operation_of(Span name) {
    static const Operation unknown = {"", COLLECTIVE_UNKNOWN};
    char letters[32];
    Span word = {letters, 0};
    for (size_t i = 0; i < name.length && name.start[i] != '('; i++) {
        char character = name.start[i];
        if (character == '_' || character == '-' || character == ' ')
            continue;
        if (word.length == sizeof letters)
            return unknown;
        letters[word.length++] = character;
    }
    size_t prefix = span_starts_with(word, "pmpi") ? 4 : span_starts_with(word, "mpi") ? 3 : 0;
    word = (Span){letters + prefix, word.length - prefix};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (span_is(word, operations[i].name))
            return operations[i];
    return unknown;
}

CollectiveKind collective_kind(Span name) {
    return operation_of(name).kind;
}

bool collective_is_irregular(Span name) {
    return operation_of(name).irregular;
}
