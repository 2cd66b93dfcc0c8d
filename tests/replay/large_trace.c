#include "replay/large_trace.h"

#include "support/support.h"

#include <stdio.h>

const char *large_trace(const char *name, bool by_rank) {
    const char *path = test_path(name);
    FILE *file = fopen(path, "w");
    fputs("time_ns,node,event,peer,bytes,note\n", file);
    for (int i = 0; i < 2 * LARGE_TRACE_MESSAGES; i++) {
        int rank = by_rank ? i / LARGE_TRACE_MESSAGES : i % 2;
        int message = by_rank ? i % LARGE_TRACE_MESSAGES : i / 2;
        fprintf(file, "%d,%d,%s,%d,8,a column that only makes the file large\n",
                1000 * message + 500 * rank, rank, rank ? "recv" : "send", 1 - rank);
    }
    fclose(file);
    return path;
}
