/* On 4 ranks, makes collective calls whose traffic is plain from their arguments. */
#include <mpi.h>
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION == 4
#include <mpi-ext.h>
#define MPI_Alltoallv_init MPIX_Alltoallv_init
#endif

static char out[4096], in[4096];

/* Twice, each rank gives 100 bytes to its partner, and 10 to itself. */
static void persistent_pairs(int rank) {
    int counts[4] = {0}, places[4] = {0, 100, 200, 300};
    counts[rank] = 10;
    counts[rank ^ 1] = 100;
    MPI_Request request;
    MPI_Alltoallv_init(out, counts, places, MPI_BYTE, in, counts, places, MPI_BYTE, MPI_COMM_WORLD,
                       MPI_INFO_NULL, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    }
    MPI_Request_free(&request);
}

/* In a line, each rank gives 1 byte to the left and 2 to the right. */
static void neighbors(void) {
    int size = 4, periodic = 0, gives[] = {1, 2}, gets[] = {2, 1}, places[] = {0, 8};
    MPI_Comm line;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &line);
    MPI_Neighbor_alltoallv(out, gives, places, MPI_BYTE, in, gets, places, MPI_BYTE, line);
}

/* Rank 0 gives 1000 bytes to the odd ranks. */
static void between_groups(int rank) {
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &both);
    MPI_Bcast(out, 1000, MPI_BYTE, rank % 2 ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, both);
}

/* Rank r gives 10,000 * r bytes to rank 0, whose own block is in place. */
static void gather_in_place(int rank) {
    static char block[30000], all[60000];
    int counts[] = {0, 10000, 20000, 30000}, places[] = {0, 0, 10000, 30000};
    MPI_Gatherv(rank == 0 ? MPI_IN_PLACE : block, counts[rank], MPI_BYTE, all, counts, places,
                MPI_BYTE, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    persistent_pairs(rank);
    neighbors();
    between_groups(rank);
    gather_in_place(rank);
    return MPI_Finalize();
}
