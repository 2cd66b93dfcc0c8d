#include "support/support.h"

#include "tools/wear/growth.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum { DIMENSION = 3, RANKS = 1 << DIMENSION, ROUND_MILLIS = 50, LEAST_ROUNDS = 200 };

static struct {
    pthread_t thread;
    bool running, ends_properly;
    atomic_bool stop;
    unsigned runs, rounds;
    FILE *tables[RANKS];
} growth;

static void write_round(unsigned round, unsigned rank) {
    FILE *table = growth.tables[rank];
    unsigned time = round * ROUND_MILLIS, peer = rank ^ (1 + round % (RANKS - 1));
    fprintf(table, "%u,enter,,,,step\n", time);
    fprintf(table, "%u,send,%u,%u,%u,\n", time + 1 + rank, peer, round % 3, 1024 * (1 + rank));
    fprintf(table, "%u,state,,,,wait\n", time + 10);
    fprintf(table, "%u,recv,%u,%u,,\n", time + 20 + rank, peer, round % 3);
    fprintf(table, "%u,state,,,,compute\n", time + 30);
    fprintf(table, "%u,leave,,,,step\n", time + 40);
    fprintf(table, "# alive: %u000000\n", time + 40);
    fflush(table);
}

static void *grow(void *unused) {
    for (unsigned round = 0; round < growth.rounds && !atomic_load(&growth.stop); round++) {
        for (unsigned rank = 0; rank < RANKS; rank++)
            write_round(round, rank);
        nanosleep(&(struct timespec){0, ROUND_MILLIS * 1000000L}, NULL);
    }
    for (unsigned rank = 0; rank < RANKS; rank++) {
        fputs(growth.ends_properly ? "# end\n" : "", growth.tables[rank]);
        fclose(growth.tables[rank]);
    }
    return unused;
}

const char *growth_start(Random *random) {
    growth_stop();
    const char *folder = test_format("live-%u", ++growth.runs);
    for (unsigned rank = 0; rank < RANKS; rank++) {
        growth.tables[rank] = fopen(test_path(test_format("%s/rank-%u.csv", folder, rank)), "w");
        assert_non_null(growth.tables[rank]);
        fprintf(growth.tables[rank], "# nodes: %d\ntime_ms,event,peer,tag,bytes,name\n", RANKS);
    }
    growth.rounds = LEAST_ROUNDS + (unsigned)random_below(random, 400);
    growth.ends_properly = random_below(random, 3) > 0;
    atomic_store(&growth.stop, false);
    assert_int_equal(pthread_create(&growth.thread, NULL, grow, NULL), 0);
    growth.running = true;
    return test_path(folder);
}

void growth_stop(void) {
    atomic_store(&growth.stop, true);
    if (growth.running)
        pthread_join(growth.thread, NULL);
    growth.running = false;
}
