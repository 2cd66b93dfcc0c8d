#include "collective.h"

#include "call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_ALGORITHMS = 9, LINE_SIZE = 400 };

/* Each algorithm is "the library's name=ours". Open MPI also numbers them in this order, from 1. */
typedef struct {
    const char *operation;
    const char *variable;
    const char *algorithms[MOST_ALGORITHMS];
} Forcing;

#ifdef OMPI_MAJOR_VERSION
#define VARIABLE(lower) #lower, "OMPI_MCA_coll_tuned_" #lower "_algorithm"
static const Forcing forcings[] = {
    {VARIABLE(barrier),
     {"linear=linear", "double_ring=auto", "recursive_doubling=doubling", "bruck=bruck",
      "two_proc=doubling", "tree=binomial"}},
    {VARIABLE(bcast),
     {"basic_linear=linear", "chain=chain", "pipeline=chain", "split_binary_tree=binary",
      "binary_tree=binary", "binomial=binomial-near-first", "knomial=knomial",
      "scatter_allgather=scatter-doubling", "scatter_allgather_ring=scatter-ring"}},
    {VARIABLE(scatter), {"basic_linear=linear", "binomial=binomial", "linear_nb=linear"}},
    {VARIABLE(reduce),
     {"linear=linear", "chain=chain", "pipeline=chain", "binary=binary", "binomial=binomial",
      "in-order_binary=binary", "rabenseifner=rabenseifner", "knomial=knomial"}},
    {VARIABLE(gather), {"basic_linear=linear", "binomial=binomial", "linear_sync=linear"}},
    {VARIABLE(allreduce),
     {"basic_linear=linear", "nonoverlapping=composed", "recursive_doubling=doubling", "ring=ring",
      "segmented_ring=ring", "rabenseifner=rabenseifner"}},
    {VARIABLE(allgather),
     {"linear=linear", "bruck=bruck", "recursive_doubling=doubling", "ring=ring",
      "neighbor=neighbor", "two_proc=doubling"}},
    {VARIABLE(alltoall),
     {"linear=linear", "pairwise=pairwise", "modified_bruck=bruck", "linear_sync=linear",
      "two_proc=pairwise"}},
    {VARIABLE(reduce_scatter),
     {"non-overlapping=composed", "recursive_halving=halving", "ring=ring", "butterfly=butterfly"}},
    {VARIABLE(scan), {"linear=chain", "recursive_doubling=doubling"}},
};

static bool obeys_variables(void) {
    const char *value = getenv("OMPI_MCA_coll_tuned_use_dynamic_rules");
    return value && value[0] && strchr("123456789tTyYeE", value[0]);
}
#else
#define VARIABLE(lower, upper) #lower, "MPIR_CVAR_" #upper "_INTRA_ALGORITHM"
static const Forcing forcings[] = {
    {VARIABLE(bcast, BCAST),
     {"binomial=binomial", "scatter_recursive_doubling_allgather=scatter-doubling",
      "scatter_ring_allgather=scatter-ring"}},
    {VARIABLE(reduce, REDUCE), {"binomial=binomial", "reduce_scatter_gather=rabenseifner"}},
    {VARIABLE(allreduce, ALLREDUCE),
     {"recursive_doubling=doubling", "reduce_scatter_allgather=rabenseifner", "ring=ring"}},
    {VARIABLE(allgather, ALLGATHER), {"brucks=bruck", "recursive_doubling=doubling", "ring=ring"}},
    {VARIABLE(alltoall, ALLTOALL),
     {"brucks=bruck", "pairwise=pairwise", "pairwise_sendrecv_replace=pairwise",
      "scattered=linear"}},
    {VARIABLE(reduce_scatter, REDUCE_SCATTER), {"pairwise=pairwise", "recursive_halving=halving"}},
};

static bool obeys_variables(void) {
    return true;
}
#endif

/* Our name for the algorithm that the environment forces, or NULL. */
static const char *forced_algorithm(const Forcing *forcing) {
    const char *value = getenv(forcing->variable);
    for (long i = 0; value && i < MOST_ALGORITHMS && forcing->algorithms[i]; i++) {
        const char *theirs = forcing->algorithms[i];
        size_t length = strcspn(theirs, "=");
        if (strtol(value, NULL, 10) == i + 1 ||
            (strlen(value) == length && strncasecmp(value, theirs, length) == 0))
            return theirs + length + 1;
    }
    return NULL;
}

/* The version's first phrase, as "Open MPI v4.1.4" or "MPICH 4.0.2". */
static void write_version(char line[LINE_SIZE]) {
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    PMPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    char *rest = NULL;
    for (char *word = strtok_r(version, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        if (strcmp(word, "Version:") != 0 && strlen(line) < LINE_SIZE / 4)
            snprintf(line + strlen(line), LINE_SIZE - strlen(line), " %.40s", word);
}

void collectives_describe_library(void) {
    static atomic_bool written;
    if (atomic_load_explicit(&written, memory_order_relaxed) || atomic_exchange(&written, true))
        return;
    char line[LINE_SIZE] = "";
    write_version(line);
    for (size_t i = 0; i < sizeof forcings / sizeof *forcings && obeys_variables(); i++) {
        const char *algorithm = forced_algorithm(&forcings[i]);
        if (algorithm)
            snprintf(line + strlen(line), LINE_SIZE - strlen(line), " %s=%s", forcings[i].operation,
                     algorithm);
    }
    call_write_comment("mpi:%s", line);
}
