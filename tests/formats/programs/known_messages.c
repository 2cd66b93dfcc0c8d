/* Sends messages in the way that its argument names, for SimGrid to trace. For each message that it
 * receives it prints "source,destination,tag,bytes,time", with ranks of MPI_COMM_WORLD. No two
 * messages between two ranks have the same size. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 3, ROOM = 4096, PARTNERS = 3 };

static MPI_Comm comm;
static int rank, size, world_rank;

/* A message says where it is from, so that a receive needs no status. */
typedef struct {
    int source, tag, bytes;
    char rest[ROOM];
} Message;

static Message outgoing[PARTNERS], incoming[PARTNERS];
static MPI_Request sends[PARTNERS], receives[PARTNERS];

static void pause_for(long microseconds) {
    struct timespec length = {.tv_nsec = 1000 * microseconds};
    nanosleep(&length, NULL);
}

static int after(int partner) {
    return (rank + partner + 1) % size;
}

static int before(int partner) {
    return (rank + size - partner - 1) % size;
}

static int prepare(int partner, int tag, int round) {
    outgoing[partner] = (Message){world_rank, tag, 1000 * round + 100 * (partner + 1) + rank, ""};
    return outgoing[partner].bytes;
}

static void report(int partner) {
    const Message *got = &incoming[partner];
    printf("%d,%d,%d,%d,%.9f\n", got->source, world_rank, got->tag, got->bytes, MPI_Wtime());
}

static void report_all(void) {
    for (int i = 0; i < PARTNERS; i++)
        report(i);
}

static void send_to(int destination, int partner, int tag, int round) {
    MPI_Send(&outgoing[partner], prepare(partner, tag, round), MPI_BYTE, destination, tag, comm);
}

static void send_all(int tag, int round) {
    for (int i = 0; i < PARTNERS; i++)
        send_to(after(i), i, tag, round);
}

static void receive(int partner, int source, int tag) {
    MPI_Recv(&incoming[partner], ROOM, MPI_BYTE, source, tag, comm, MPI_STATUS_IGNORE);
    report(partner);
}

static void post(int partner, int source, int tag) {
    MPI_Irecv(&incoming[partner], ROOM, MPI_BYTE, source, tag, comm, &receives[partner]);
}

static void post_all(int tag) {
    for (int i = 0; i < PARTNERS; i++)
        post(i, before(i), tag);
}

static void wait_for(int partner) {
    MPI_Wait(&receives[partner], MPI_STATUS_IGNORE);
    report(partner);
}

static void wait_for_all(void) {
    MPI_Waitall(PARTNERS, receives, MPI_STATUSES_IGNORE);
    report_all();
}

static void test_until_all_came(void) {
    for (int done = 0; !done;)
        MPI_Testall(PARTNERS, receives, &done, MPI_STATUSES_IGNORE);
    report_all();
}

static void nonblocking(int round) {
    post_all(0);
    for (int i = 0; i < PARTNERS; i++)
        MPI_Isend(&outgoing[i], prepare(i, 0, round), MPI_BYTE, after(i), 0, comm, &sends[i]);
    for (int which = 0; round == 1 && which != MPI_UNDEFINED;) {
        MPI_Waitany(PARTNERS, receives, &which, MPI_STATUS_IGNORE);
        if (which != MPI_UNDEFINED)
            report(which);
    }
    for (int i = 0; round == 2 && i < PARTNERS; i++)
        wait_for(i);
    if (round == 0)
        wait_for_all();
    MPI_Waitall(PARTNERS, sends, MPI_STATUSES_IGNORE);
}

static void one_partner_thrice(int round) {
    for (int i = 0; i < PARTNERS; i++)
        post(i, before(0), 0);
    for (int i = 0; i < PARTNERS; i++)
        send_to(after(0), i, 0, round);
    wait_for_all();
}

static void any_tag(int round) {
    send_all(7 - round, round);
    for (int i = PARTNERS; i-- > 0;)
        receive(i, before(i), MPI_ANY_TAG);
}

static void any_source(int round) {
    if (rank > 0)
        send_to(0, 0, rank % 2, round);
    for (int i = 1; rank == 0 && i < size; i++)
        receive(0, MPI_ANY_SOURCE, round == 0 ? i % 2 : MPI_ANY_TAG);
}

static void any_source_posted(int round) {
    for (int i = 0; i < PARTNERS; i++)
        post(i, MPI_ANY_SOURCE, round);
    send_all(round, round);
    wait_for_all();
}

/* The first message to come is for the receive that was posted, and not for the wildcard. */
static void wildcard_behind_post(int round) {
    post(0, before(0), 1);
    send_to(after(0), 0, 1, round);
    send_to(after(0), 1, 2, round);
    receive(1, before(0), MPI_ANY_TAG);
    pause_for(500);
    wait_for(0);
}

static void exchange(int destination, int source, int partner, int round) {
    MPI_Sendrecv(&outgoing[partner], prepare(partner, 0, round), MPI_BYTE, destination, 0,
                 &incoming[partner], ROOM, MPI_BYTE, source, 0, comm, MPI_STATUS_IGNORE);
    if (source != MPI_PROC_NULL)
        report(partner);
}

static void sendrecv(int round) {
    for (int i = 0; i < PARTNERS; i++)
        exchange(after(i), round == 2 && i == 2 ? MPI_ANY_SOURCE : before(i), i, round);
}

static void sendrecv_with_plain_calls(int round) {
    if (rank % 2 == 0) {
        exchange(after(0), before(0), 0, round);
    } else {
        receive(0, before(0), 0);
        send_to(after(0), 0, 0, round);
    }
}

static void sendrecv_in_a_line(int round) {
    exchange(rank + 1 < size ? rank + 1 : MPI_PROC_NULL, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0,
             round);
    if (rank == 0) {
        pause_for(1000);
        send_to(1, 1, 0, round);
    } else if (rank == 1) {
        receive(1, 0, 0);
    }
}

static void start_all(int round, int partners) {
    for (int i = 0; i < partners; i++) {
        MPI_Recv_init(&incoming[i], ROOM, MPI_BYTE, before(i), 0, comm, &receives[i]);
        MPI_Send_init(&outgoing[i], prepare(i, 0, round), MPI_BYTE, after(i), 0, comm, &sends[i]);
        MPI_Start(&receives[i]);
    }
    MPI_Startall(partners, sends);
}

static void persistent(int round) {
    start_all(round, PARTNERS);
    wait_for_all();
    MPI_Waitall(PARTNERS, sends, MPI_STATUSES_IGNORE);
}

static void persistent_ring(int round) {
    start_all(round, 1);
    wait_for(0);
    MPI_Wait(&sends[0], MPI_STATUS_IGNORE);
}

static void persistent_tested(int round) {
    start_all(round, PARTNERS);
    test_until_all_came();
    MPI_Waitall(PARTNERS, sends, MPI_STATUSES_IGNORE);
}

static void tested(int round) {
    post_all(0);
    send_all(0, round);
    test_until_all_came();
}

static void tested_or_awaited(int round) {
    post(0, before(0), 0);
    send_to(after(0), 0, 0, round);
    for (int done = (round + rank) % 2; !done;)
        MPI_Test(&receives[0], &done, MPI_STATUS_IGNORE);
    wait_for(0);
}

static void wait_for_some(void) {
    int which[PARTNERS];
    for (int left = PARTNERS, count; left > 0; left -= count) {
        MPI_Waitsome(PARTNERS, receives, &count, which, MPI_STATUSES_IGNORE);
        for (int i = 0; i < count; i++)
            report(which[i]);
    }
}

static void waitsome(int round) {
    post_all(0);
    send_all(0, round);
    wait_for_some();
}

static void persistent_waitsome(int round) {
    start_all(round, PARTNERS);
    wait_for_some();
    MPI_Waitall(PARTNERS, sends, MPI_STATUSES_IGNORE);
}

/* Rank 0 keeps a receive posted for each partner, and posts it again when it completes. */
static void tested_by_a_server(int round) {
    if (rank >= size - PARTNERS)
        send_to(0, 0, 0, round);
    if (rank > 0 || round > 0)
        return;
    int left[PARTNERS] = {ROUNDS, ROUNDS, ROUNDS};
    post_all(0);
    for (int count = 0, which, done; count < ROUNDS * PARTNERS; count += done) {
        MPI_Testany(PARTNERS, receives, &which, &done, MPI_STATUS_IGNORE);
        if (done)
            report(which);
        if (done && --left[which] > 0)
            post(which, before(which), 0);
    }
}

static const struct {
    const char *name;
    void (*run)(int round);
} ways[] = {{"nonblocking", nonblocking},
            {"one_partner_thrice", one_partner_thrice},
            {"any_tag", any_tag},
            {"any_source", any_source},
            {"any_source_posted", any_source_posted},
            {"wildcard_behind_post", wildcard_behind_post},
            {"sendrecv", sendrecv},
            {"sendrecv_with_plain_calls", sendrecv_with_plain_calls},
            {"sendrecv_in_a_line", sendrecv_in_a_line},
            {"persistent", persistent},
            {"persistent_ring", persistent_ring},
            {"persistent_tested", persistent_tested},
            {"tested", tested},
            {"tested_or_awaited", tested_or_awaited},
            {"tested_by_a_server", tested_by_a_server},
            {"waitsome", waitsome},
            {"persistent_waitsome", persistent_waitsome}};

/* With a second argument, even and odd ranks each use a communicator of their own. */
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    comm = MPI_COMM_WORLD;
    if (argc > 2)
        MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, world_rank, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        for (int round = 0; round < ROUNDS && strcmp(argv[1], ways[i].name) == 0; round++) {
            pause_for(100L * (1 + (world_rank * 5 + round * 3) % 8));
            ways[i].run(round);
        }
    MPI_Finalize();
    return 0;
}
