#include "merge/faulty_run.h"

#include "base/minmax.h"
#include "base/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_RANKS = 12 };

typedef enum {
    FAULT_OFFSETS,
    FAULT_DRIFTS,
    FAULT_WANDERING,
    FAULT_JUMP,
    FAULT_LOST_RECORDS,
    FAULT_WRONG_SIZES,
    FAULT_SKIPPED_CALLS,
    TRAIT_HOSTS,
    TRAIT_COLLECTIVES,
    TRAIT_IDS,
    TRAIT_NO_PEERS,
    TRAIT_ARRIVALS,
    TRAIT_REQUESTS,
    TRAIT_ONE_WAY,
    TRAIT_FILES_BY_TIME,
    TRAIT_PROGRAM_ORDER,
    TRAIT_COUNT
} RunTrait;

typedef struct {
    Random random;
    bool has[TRAIT_COUNT];
    int ranks;
    unsigned step, steps;
    FILE *files[MOST_RANKS];
    int64_t now[MOST_RANKS];
    double offsets[MOST_RANKS], drifts[MOST_RANKS]; /* by clock */
} FaultyRun;

static int64_t below(FaultyRun *run, int64_t limit) {
    return (int64_t)random_below(&run->random, (uint64_t)limit);
}

static bool now_and_then(FaultyRun *run, RunTrait fault) {
    return run->has[fault] && below(run, (int64_t)run->steps * run->ranks / 2) == 0;
}

/* Starts a row, after a moment has passed. Returns its file. */
static FILE *begin_row(FaultyRun *run, int rank, const char *event) {
    int clock = run->has[TRAIT_HOSTS] ? rank / 3 : rank;
    double time = (double)(run->now[rank] += 200 + below(run, 300));
    time += run->offsets[clock] + run->drifts[clock] * time;
    if (run->has[FAULT_WANDERING])
        time += 9000 * sin(time / 2e5 + clock);
    if (run->has[FAULT_JUMP] && clock % 3 == 1 && run->step > run->steps / 2)
        time += clock == 1 ? 3e6 : -2e6;
    unsigned part = (unsigned)run->ranks * run->step / run->steps;
    FILE *file = run->files[run->has[TRAIT_FILES_BY_TIME] ? (int)part : rank];
    fprintf(file, "%" PRId64 ",%d,%s,", (int64_t)time, rank, event);
    return file;
}

static void put_end(FaultyRun *run, int rank, const char *event, int peer, int source) {
    if (now_and_then(run, FAULT_LOST_RECORDS))
        return;
    FILE *file = begin_row(run, rank, event);
    bool has_id = run->has[TRAIT_IDS];
    if (!has_id || !run->has[TRAIT_NO_PEERS] || below(run, 2))
        fprintf(file, "%d", peer);
    fprintf(file, ",%u,%" PRIu64 ",,,,", run->step % 2,
            (UINT64_C(1) << (run->step % 40)) + now_and_then(run, FAULT_WRONG_SIZES));
    if (has_id)
        fprintf(file, "%" PRIu64, ((uint64_t)run->step << 28) + (uint64_t)source);
    if (run->has[TRAIT_REQUESTS] && event[0] != 'a')
        fprintf(file, ",%u,part%d.c,%u", 2 * run->step + (event[0] == 's'), rank, run->step % 3);
    fputc('\n', file);
}

static void exchange(FaultyRun *run) {
    int shift = 1 + (int)below(run, 2), ranks = run->ranks;
    int64_t sent[MOST_RANKS];
    shift = run->has[TRAIT_ONE_WAY] || run->step % 2 ? shift : ranks - shift;
    int senders = run->has[TRAIT_ONE_WAY] ? ranks - shift : ranks;
    for (int rank = 0; rank < senders; rank++) {
        fprintf(begin_row(run, rank, "enter"), ",,,phase %d\n", rank % 4);
        if (run->has[TRAIT_REQUESTS])
            fprintf(begin_row(run, (rank + shift) % ranks, "post"), ",,,,,,,%u\n", 2 * run->step);
        put_end(run, rank, "send", (rank + shift) % ranks, rank);
        sent[rank] = run->now[rank];
        if (run->has[TRAIT_REQUESTS])
            fprintf(begin_row(run, rank, now_and_then(run, FAULT_LOST_RECORDS) ? "cancel" : "sent"),
                    ",,,,,,,%u\n", 2 * run->step + 1);
    }
    for (int source = 0; source < senders; source++) {
        int rank = (source + shift) % ranks;
        fprintf(begin_row(run, rank, "state"), "%d,,,wait\n", source);
        int64_t arrival = sent[source] + 2000 + below(run, 3000);
        run->now[rank] = GREATER(run->now[rank], arrival);
        if (run->has[TRAIT_ARRIVALS])
            put_end(run, rank, "arrive", source, source);
        put_end(run, rank, "recv", source, source);
        fputs(",,,compute\n", begin_row(run, rank, "state"));
        if (!now_and_then(run, FAULT_LOST_RECORDS))
            fputs("\n", begin_row(run, source, "leave"));
        run->now[rank] += below(run, 20000);
    }
}

/* Communicator 1 has the odd ranks. */
static void call_collective(FaultyRun *run) {
    static const char *const operations[] = {"barrier", "allreduce", "bcast", "reduce"};
    int64_t kind = below(run, 4), last = 0;
    int comm = (int)below(run, 2), root = kind < 2 ? -1 : 1 + 2 * (int)below(run, run->ranks / 2);
    for (int rank = comm; rank < run->ranks; rank += 1 + comm) {
        if (!now_and_then(run, FAULT_SKIPPED_CALLS))
            fprintf(begin_row(run, rank, "state"), "%d,,8,collective,%s,%d\n", root,
                    operations[kind], comm);
        last = GREATER(last, run->now[rank]);
    }
    for (int rank = comm; rank < run->ranks; rank += 1 + comm) {
        run->now[rank] = last + 1500;
        fputs(",,,compute\n", begin_row(run, rank, "state"));
    }
}

static FILE *start_file(const FaultyRun *run, const char *folder, int number) {
    char path[4096];
    snprintf(path, sizeof path, "%s/part-%d.csv", folder, number);
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    if (run->has[TRAIT_HOSTS])
        fprintf(file, "# host %d: computer%d\n", number, number / 3);
    if (run->has[TRAIT_PROGRAM_ORDER])
        fputs("# order: program\n", file);
    if (number % 2) {
        fputs("# comm 1:", file);
        for (int rank = 1; rank < run->ranks; rank += 2)
            fprintf(file, " %d", rank);
        fputc('\n', file);
    }
    fputs("time_ns,node,event,peer,tag,bytes,name,op,comm,id,request,file,line\n", file);
    return file;
}

void faulty_run_write(const char *folder, uint64_t seed, unsigned steps) {
    FaultyRun run = {{seed}, .steps = steps};
    run.ranks = 3 + (int)below(&run, MOST_RANKS - 2);
    for (RunTrait trait = 0; trait < TRAIT_COUNT; trait++)
        run.has[trait] =
            below(&run, trait == TRAIT_COLLECTIVES || trait == TRAIT_NO_PEERS ? 2 : 3) == 0;
    for (int rank = 0; rank < run.ranks; rank++) {
        run.files[rank] = start_file(&run, folder, rank);
        run.offsets[rank] = 1e8 + run.has[FAULT_OFFSETS] * (double)below(&run, 20000000);
        run.drifts[rank] = run.has[FAULT_DRIFTS] * 1e-6 * (double)below(&run, 400);
    }
    for (; run.step < steps; run.step++) {
        exchange(&run);
        if (run.has[TRAIT_COLLECTIVES] && below(&run, 3) == 0)
            call_collective(&run);
    }
    for (int rank = 0; rank < run.ranks; rank++)
        fclose(run.files[rank]);
}
