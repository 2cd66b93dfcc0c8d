#include "model/collectives/collective_choice.h"

#include "base/memory.h"
#include "model/collectives/collective_open_mpi.h"
#include "text/choice.h"

#include <string.h>

static const char *const algorithm_names[ALGORITHM_COUNT] = {"auto",
                                                             "linear",
                                                             "pairwise",
                                                             "chain",
                                                             "binary",
                                                             "binomial",
                                                             "binomial-near-first",
                                                             "knomial",
                                                             "scatter-doubling",
                                                             "scatter-ring",
                                                             "doubling",
                                                             "halving",
                                                             "butterfly",
                                                             "rabenseifner",
                                                             "ring",
                                                             "bruck",
                                                             "neighbor",
                                                             "composed"};

/* The algorithms that each operation has. A list ends with ALGORITHM_AUTO, which all have. */
static const uint8_t offered[COLLECTIVE_KIND_COUNT][9] = {
    [COLLECTIVE_BARRIER] = {ALGORITHM_LINEAR, ALGORITHM_BINOMIAL, ALGORITHM_DOUBLING,
                            ALGORITHM_BRUCK},
    [COLLECTIVE_BROADCAST] = {ALGORITHM_LINEAR, ALGORITHM_CHAIN, ALGORITHM_BINARY,
                              ALGORITHM_BINOMIAL, ALGORITHM_BINOMIAL_NEAR_FIRST, ALGORITHM_KNOMIAL,
                              ALGORITHM_SCATTER_DOUBLING, ALGORITHM_SCATTER_RING},
    [COLLECTIVE_SCATTER] = {ALGORITHM_LINEAR, ALGORITHM_BINOMIAL},
    [COLLECTIVE_REDUCE] = {ALGORITHM_LINEAR, ALGORITHM_CHAIN, ALGORITHM_BINARY, ALGORITHM_BINOMIAL,
                           ALGORITHM_KNOMIAL, ALGORITHM_RABENSEIFNER},
    [COLLECTIVE_GATHER] = {ALGORITHM_LINEAR, ALGORITHM_BINOMIAL},
    [COLLECTIVE_ALLREDUCE] = {ALGORITHM_LINEAR, ALGORITHM_BINOMIAL, ALGORITHM_DOUBLING,
                              ALGORITHM_RABENSEIFNER, ALGORITHM_RING, ALGORITHM_COMPOSED},
    [COLLECTIVE_ALLGATHER] = {ALGORITHM_LINEAR, ALGORITHM_PAIRWISE, ALGORITHM_DOUBLING,
                              ALGORITHM_RING, ALGORITHM_BRUCK, ALGORITHM_NEIGHBOR,
                              ALGORITHM_COMPOSED},
    [COLLECTIVE_ALLTOALL] = {ALGORITHM_LINEAR, ALGORITHM_PAIRWISE, ALGORITHM_BRUCK},
    [COLLECTIVE_REDUCE_SCATTER] = {ALGORITHM_PAIRWISE, ALGORITHM_HALVING, ALGORITHM_BUTTERFLY,
                                   ALGORITHM_RING, ALGORITHM_COMPOSED},
    [COLLECTIVE_SCAN] = {ALGORITHM_CHAIN, ALGORITHM_DOUBLING, ALGORITHM_BRUCK},
};

static bool parse_algorithm(Span word, uint8_t by_kind[COLLECTIVE_KIND_COUNT], Error *error) {
    const char *equals = memchr(word.start, '=', word.length);
    Span operation = span_trim((Span){word.start, (size_t)(equals - word.start)});
    Span name = span_trim((Span){equals + 1, (size_t)(word.start + word.length - equals - 1)});
    CollectiveKind kind = collective_kind(operation);
    if (kind == COLLECTIVE_UNKNOWN)
        return FAIL_USAGE(error,
                          "unknown collective '%.*s'; choose from barrier, bcast, scatter, reduce, "
                          "gather, allreduce, allgather, alltoall, reduce_scatter and scan",
                          SPAN_SHOWN(operation));
    const char *names[COUNT_OF(offered[0])];
    size_t count = 0, chosen;
    do
        names[count] = algorithm_names[offered[kind][count]];
    while (offered[kind][count++] != ALGORITHM_AUTO);
    if (!span_choose(name, names, count, "algorithm", &chosen, error))
        return false;
    by_kind[kind] = offered[kind][chosen];
    return true;
}

/* The libraries that derive from MPICH are given its rules. */
static void parse_recorded(Span text, AlgorithmChoice *choice) {
    static const char *const like_mpich[] = {"mpich", "mvapich", "intel", "cray"};
    if (span_starts_with(text, "open mpi") || span_starts_with(text, "openmpi"))
        choice->library = LIBRARY_OPEN_MPI;
    for (Span word; span_next_word(&text, &word);) {
        Error ignored = {0};
        if (memchr(word.start, '=', word.length))
            parse_algorithm(word, choice->forced, &ignored);
        for (size_t i = 0; i < COUNT_OF(like_mpich); i++)
            if (choice->library == LIBRARY_GENERIC && span_starts_with(word, like_mpich[i]))
                choice->library = LIBRARY_MPICH;
    }
}

static bool parse_given(Span item, AlgorithmChoice *choice, Error *error) {
    static const char *const libraries[LIBRARY_COUNT] = {"generic", "openmpi", "mpich"};
    size_t chosen;
    if (memchr(item.start, '=', item.length))
        return parse_algorithm(item, choice->named, error);
    if (!span_choose(item, libraries, LIBRARY_COUNT, "MPI library", &chosen, error))
        return false;
    choice->library = (uint8_t)chosen;
    memset(choice->forced, 0, sizeof choice->forced);
    return true;
}

bool algorithm_choice_parse(const char *recorded, const char *given, AlgorithmChoice *choice,
                            Error *error) {
    *choice = (AlgorithmChoice){0};
    parse_recorded(span_of(recorded), choice);
    for (Span rest = span_of(given), item; span_next_field(&rest, ',', &item);)
        if (span_trim(item).length > 0 && !parse_given(span_trim(item), choice, error))
            return false;
    return true;
}

const char *algorithm_choice_title(const AlgorithmChoice *choice) {
    static const char *const titles[LIBRARY_COUNT][2] = {
        {"generic algorithms", "generic and named algorithms"},
        {"Open MPI's algorithms", "Open MPI's and named algorithms"},
        {"MPICH's algorithms", "MPICH's and named algorithms"}};
    bool any = false;
    for (size_t kind = 0; kind < COLLECTIVE_KIND_COUNT; kind++)
        any |= choice->named[kind] || choice->forced[kind];
    return titles[choice->library][any];
}

static Algorithm mpich_allgather(uint32_t members, uint64_t bytes) {
    bool is_power_of_two = (members & (members - 1)) == 0;
    uint64_t limit = is_power_of_two ? 512 << 10 : 80 << 10;
    return bytes >= limit || bytes * members >= limit ? ALGORITHM_RING
           : is_power_of_two                          ? ALGORITHM_DOUBLING
                                                      : ALGORITHM_BRUCK;
}

/* The generic tuning of MPICH 4. Its two levels across hosts are not modelled. */
static Algorithm mpich_algorithm(CollectiveForm form, uint32_t members, uint64_t bytes) {
    switch (form.kind) {
    case COLLECTIVE_BROADCAST:
        if (members < 8 || bytes <= 12 << 10)
            return ALGORITHM_BINOMIAL;
        return (members & (members - 1)) == 0 && bytes <= 512 << 10 ? ALGORITHM_SCATTER_DOUBLING
                                                                    : ALGORITHM_SCATTER_RING;
    case COLLECTIVE_SCATTER:
    case COLLECTIVE_GATHER:
        return form.irregular ? ALGORITHM_LINEAR : ALGORITHM_BINOMIAL;
    case COLLECTIVE_REDUCE:
        return bytes > 2048 && collective_can_halve(members, bytes) ? ALGORITHM_RABENSEIFNER
                                                                    : ALGORITHM_BINOMIAL;
    case COLLECTIVE_ALLREDUCE:
        return collective_can_halve(members, bytes) ? ALGORITHM_RABENSEIFNER : ALGORITHM_DOUBLING;
    case COLLECTIVE_ALLGATHER:
        return mpich_allgather(members, bytes);
    case COLLECTIVE_ALLTOALL:
        if (form.irregular)
            return ALGORITHM_LINEAR;
        return members >= 8 && bytes <= 256 ? ALGORITHM_BRUCK
               : bytes <= 32 << 10          ? ALGORITHM_LINEAR
                                            : ALGORITHM_PAIRWISE;
    case COLLECTIVE_REDUCE_SCATTER:
        return bytes < 512 << 10 ? ALGORITHM_HALVING : ALGORITHM_PAIRWISE;
    case COLLECTIVE_SCAN:
        return ALGORITHM_DOUBLING;
    default:
        return ALGORITHM_BRUCK;
    }
}

/* For an unknown library: trees, recursive doubling and direct exchanges, except where a large
 * buffer would make every library choose something else. */
static Algorithm generic_algorithm(CollectiveForm form, uint32_t members, uint64_t bytes) {
    switch (form.kind) {
    case COLLECTIVE_BARRIER:
        return ALGORITHM_DOUBLING;
    case COLLECTIVE_ALLREDUCE:
        return bytes >= 8 << 10 && collective_can_halve(members, bytes) ? ALGORITHM_RABENSEIFNER
                                                                        : ALGORITHM_DOUBLING;
    case COLLECTIVE_ALLGATHER:
        return mpich_allgather(members, bytes);
    case COLLECTIVE_ALLTOALL:
    case COLLECTIVE_REDUCE_SCATTER:
        return ALGORITHM_PAIRWISE;
    case COLLECTIVE_SCAN:
        return ALGORITHM_BRUCK;
    default:
        return form.irregular ? ALGORITHM_LINEAR : ALGORITHM_BINOMIAL;
    }
}

Algorithm algorithm_choose(const AlgorithmChoice *choice, CollectiveForm form, uint32_t members,
                           uint64_t bytes) {
    if (choice->named[form.kind])
        return (Algorithm)choice->named[form.kind];
    if (choice->forced[form.kind] && !form.nonblocking && !form.irregular)
        return (Algorithm)choice->forced[form.kind];
    if (choice->library == LIBRARY_OPEN_MPI)
        return open_mpi_algorithm(form, members, bytes);
    return choice->library == LIBRARY_MPICH ? mpich_algorithm(form, members, bytes)
                                            : generic_algorithm(form, members, bytes);
}
