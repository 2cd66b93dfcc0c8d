/* Sends one message from C, and only then loads the Fortran library that its argument names. */
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>

/* The chooser stands in for this, but a program must still see whether its MPI has it. */
#if MPI_VERSION < 4
int MPI_Send_c(void) __attribute__((weak));
#endif

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
#if MPI_VERSION < 4
    if (MPI_Send_c)
        return 2;
#endif
    int me, value = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    if (me == 0)
        MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    union {
        void *address;
        void (*function)(int *);
    } fortran = {library ? dlsym(library, "by_each_binding") : NULL};
    if (!fortran.address)
        return 1;
    fortran.function(&me);
    return MPI_Finalize();
}
