#include "formats/mpi/unrecorded.h"

#include "base/memory.h"

#define NAMED(function) function, "Calls of " function " whose traffic is not recorded"

static const char other_job[] = "Messages to and from the processes that it reaches are missing.";
static const char wildcard[] =
    "MPI did not tell what its wildcard received, so that send stays unmatched.";

/* A tally keeps its text by address, so each call needs a literal. */
static const struct {
    const char *function, *what, *meaning;
} calls[] = {
    {NAMED("MPI_Comm_spawn"), other_job},       {NAMED("MPI_Comm_spawn_multiple"), other_job},
    {NAMED("MPI_Comm_connect"), other_job},     {NAMED("MPI_Comm_accept"), other_job},
    {NAMED("MPI_Comm_join"), other_job},        {NAMED("MPI_Isendrecv"), wildcard},
    {NAMED("MPI_Isendrecv_replace"), wildcard},
};

bool unrecorded_count_call(ReaderContext *reader, Span function, uint64_t line, Error *error) {
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (span_is(function, calls[i].function))
            return reader_tally(reader, FINDING_WARNING, calls[i].what, calls[i].meaning, line,
                                error);
    return reader_tally(reader, FINDING_WARNING, "Other calls whose traffic is not recorded",
                        "Their messages are missing from the channels.", line, error);
}
