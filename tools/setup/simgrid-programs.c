/* MPI programs for SimGrid to run, against which predictions are checked. Their computing is sleep,
 * so it is the same on every network. They need a square number of ranks that is a power of two.
 * Usage: simgrid-programs NAME ROUNDS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* SimGrid does not copy what is in such buffers. Any other MPI has only plain ones. */
#ifndef SMPI_SHARED_MALLOC
#define SMPI_SHARED_MALLOC malloc
#define SMPI_SHARED_FREE free
#endif

enum { BUFFER_BYTES = 16 << 20 };

typedef struct {
    int rank, ranks, side, round;
    char *out, *in;
} Process;

/* The same on every rank, for the same key. */
static int draw(const Process *self, int key, int below) {
    unsigned long long bits = (unsigned)(self->round * 7919 + key + 1) * 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9ULL;
    return (int)((bits >> 33) % (unsigned)below);
}

static void compute(const Process *self, int most_microseconds) {
    struct timespec time = {0, 1000L * (1 + draw(self, 1000 + self->rank, most_microseconds))};
    nanosleep(&time, NULL);
}

static void send_to(const Process *self, int peer, int bytes) {
    MPI_Send(self->out, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
}

static void receive_from(const Process *self, int peer, int bytes) {
    MPI_Recv(self->in, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange_halo(const Process *self, int bytes_across, int bytes_down) {
    int side = self->side, x = self->rank % side, y = self->rank / side;
    int peers[] = {y * side + (x + 1) % side, y * side + (x + side - 1) % side,
                   (y + 1) % side * side + x, (y + side - 1) % side * side + x};
    MPI_Request requests[8];
    for (int i = 0; i < 4; i++)
        MPI_Irecv(self->in, i < 2 ? bytes_across : bytes_down, MPI_BYTE, peers[i ^ 1], i,
                  MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < 4; i++)
        MPI_Isend(self->out, i < 2 ? bytes_across : bytes_down, MPI_BYTE, peers[i], i,
                  MPI_COMM_WORLD, &requests[4 + i]);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

static void stencil(const Process *self) {
    compute(self, 3000);
    exchange_halo(self, 20000, 150000);
}

static void wavefront(const Process *self) {
    int side = self->side, x = self->rank % side, y = self->rank / side;
    if (x > 0)
        receive_from(self, self->rank - 1, 30000);
    if (y > 0)
        receive_from(self, self->rank - side, 90000);
    compute(self, 500);
    if (x < side - 1)
        send_to(self, self->rank + 1, 30000);
    if (y < side - 1)
        send_to(self, self->rank + side, 90000);
}

static void butterfly(const Process *self) {
    for (int bit = 1; bit < self->ranks; bit *= 2) {
        int peer = self->rank ^ bit, bytes = 400000 / bit;
        compute(self, 1000);
        MPI_Sendrecv(self->out, bytes, MPI_BYTE, peer, 0, self->in, bytes, MPI_BYTE, peer, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* Each request has a wait of its own, with computing before it. */
static void shifts(const Process *self) {
    int shift = 1 + draw(self, 0, self->ranks - 1), bytes = 1000 << draw(self, 1, 10);
    MPI_Request send, receive;
    MPI_Irecv(self->in, bytes, MPI_BYTE, (self->rank + self->ranks - shift) % self->ranks, 0,
              MPI_COMM_WORLD, &receive);
    MPI_Isend(self->out, bytes, MPI_BYTE, (self->rank + shift) % self->ranks, 0, MPI_COMM_WORLD,
              &send);
    compute(self, 2000);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    compute(self, 500);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
}

static void farm(const Process *self) {
    if (self->rank > 0) {
        receive_from(self, 0, 200000);
        compute(self, 20000);
        send_to(self, 0, 10000);
        return;
    }
    for (int worker = 1; worker < self->ranks; worker++)
        send_to(self, worker, 200000);
    for (int worker = 1; worker < self->ranks; worker++)
        receive_from(self, worker, 10000);
}

/* Its time is nearly all latency. */
static void tokens(const Process *self) {
    for (int bit = 1; bit < self->ranks; bit *= 2) {
        send_to(self, self->rank ^ bit, 8);
        receive_from(self, self->rank ^ bit, 8);
    }
    if (self->rank < 2)
        (self->rank ? receive_from : send_to)(self, !self->rank, 4000);
}

static void solver(const Process *self) {
    compute(self, 2000);
    exchange_halo(self, 40000, 40000);
    MPI_Allreduce(self->out, self->in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(self->out, 100000, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void transpose(const Process *self) {
    compute(self, 5000);
    MPI_Alltoall(self->out, 80000, MPI_BYTE, self->in, 80000, MPI_BYTE, MPI_COMM_WORLD);
}

static void reductions(const Process *self) {
    compute(self, 2000);
    MPI_Allreduce(self->out, self->in, 200000, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    compute(self, 2000);
    MPI_Allgather(self->out, 30000, MPI_BYTE, self->in, 30000, MPI_BYTE, MPI_COMM_WORLD);
}

static const struct {
    const char *name;
    void (*round)(const Process *self);
} programs[] = {
    {"stencil", stencil}, {"wavefront", wavefront}, {"butterfly", butterfly},
    {"shifts", shifts},   {"farm", farm},           {"tokens", tokens},
    {"solver", solver},   {"transpose", transpose}, {"reductions", reductions},
};

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    size_t chosen = 0, known = sizeof programs / sizeof *programs;
    while (count == 3 && chosen < known && strcmp(arguments[1], programs[chosen].name) != 0)
        chosen++;
    if (count != 3 || chosen == known) {
        fputs("usage: simgrid-programs NAME ROUNDS\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
        return 2;
    }
    Process self = {.side = 1, .out = SMPI_SHARED_MALLOC(2 * (size_t)BUFFER_BYTES)};
    self.in = self.out + BUFFER_BYTES;
    MPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &self.ranks);
    while (self.side * self.side < self.ranks)
        self.side++;
    for (long rounds = strtol(arguments[2], NULL, 10); self.round < rounds; self.round++)
        programs[chosen].round(&self);
    if (self.rank == 0)
        printf("took %.9f\n", MPI_Wtime());
    SMPI_SHARED_FREE(self.out);
    MPI_Finalize();
    return 0;
}
