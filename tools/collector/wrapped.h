/* The calls of MPI that the collector wraps, each with its number of arguments. */
#ifndef SEECUBE_COLLECTOR_WRAPPED_H
#define SEECUBE_COLLECTOR_WRAPPED_H

#define WRAPPED_CALLS(X)                                                                           \
    X(MPI_Abort, 2)                                                                                \
    X(MPI_Allgather, 7)                                                                            \
    X(MPI_Allgatherv, 8)                                                                           \
    X(MPI_Allreduce, 6)                                                                            \
    X(MPI_Alltoall, 7)                                                                             \
    X(MPI_Alltoallv, 9)                                                                            \
    X(MPI_Alltoallw, 9)                                                                            \
    X(MPI_Barrier, 1)                                                                              \
    X(MPI_Bcast, 5)                                                                                \
    X(MPI_Bsend, 6)                                                                                \
    X(MPI_Bsend_init, 7)                                                                           \
    X(MPI_Cart_create, 6)                                                                          \
    X(MPI_Cart_sub, 3)                                                                             \
    X(MPI_Comm_create, 3)                                                                          \
    X(MPI_Comm_create_group, 4)                                                                    \
    X(MPI_Comm_split, 4)                                                                           \
    X(MPI_Comm_split_type, 5)                                                                      \
    X(MPI_Dist_graph_create, 9)                                                                    \
    X(MPI_Dist_graph_create_adjacent, 10)                                                          \
    X(MPI_Exscan, 6)                                                                               \
    X(MPI_Finalize, 0)                                                                             \
    X(MPI_Gather, 8)                                                                               \
    X(MPI_Gatherv, 9)                                                                              \
    X(MPI_Graph_create, 6)                                                                         \
    X(MPI_Iallgather, 8)                                                                           \
    X(MPI_Iallgatherv, 9)                                                                          \
    X(MPI_Iallreduce, 7)                                                                           \
    X(MPI_Ialltoall, 8)                                                                            \
    X(MPI_Ialltoallv, 10)                                                                          \
    X(MPI_Ialltoallw, 10)                                                                          \
    X(MPI_Ibarrier, 2)                                                                             \
    X(MPI_Ibcast, 6)                                                                               \
    X(MPI_Ibsend, 7)                                                                               \
    X(MPI_Iexscan, 7)                                                                              \
    X(MPI_Igather, 9)                                                                              \
    X(MPI_Igatherv, 10)                                                                            \
    X(MPI_Improbe, 6)                                                                              \
    X(MPI_Imrecv, 5)                                                                               \
    X(MPI_Ineighbor_allgather, 8)                                                                  \
    X(MPI_Ineighbor_allgatherv, 9)                                                                 \
    X(MPI_Ineighbor_alltoall, 8)                                                                   \
    X(MPI_Ineighbor_alltoallv, 10)                                                                 \
    X(MPI_Init, 2)                                                                                 \
    X(MPI_Init_thread, 4)                                                                          \
    X(MPI_Intercomm_create, 6)                                                                     \
    X(MPI_Intercomm_merge, 3)                                                                      \
    X(MPI_Iprobe, 5)                                                                               \
    X(MPI_Irecv, 7)                                                                                \
    X(MPI_Ireduce, 8)                                                                              \
    X(MPI_Ireduce_scatter, 7)                                                                      \
    X(MPI_Ireduce_scatter_block, 7)                                                                \
    X(MPI_Irsend, 7)                                                                               \
    X(MPI_Iscan, 7)                                                                                \
    X(MPI_Iscatter, 9)                                                                             \
    X(MPI_Iscatterv, 10)                                                                           \
    X(MPI_Isend, 7)                                                                                \
    X(MPI_Issend, 7)                                                                               \
    X(MPI_Mprobe, 5)                                                                               \
    X(MPI_Mrecv, 5)                                                                                \
    X(MPI_Neighbor_allgather, 7)                                                                   \
    X(MPI_Neighbor_allgatherv, 8)                                                                  \
    X(MPI_Neighbor_alltoall, 7)                                                                    \
    X(MPI_Neighbor_alltoallv, 9)                                                                   \
    X(MPI_Probe, 4)                                                                                \
    X(MPI_Recv, 7)                                                                                 \
    X(MPI_Recv_init, 7)                                                                            \
    X(MPI_Reduce, 7)                                                                               \
    X(MPI_Reduce_scatter, 6)                                                                       \
    X(MPI_Reduce_scatter_block, 6)                                                                 \
    X(MPI_Request_free, 1)                                                                         \
    X(MPI_Request_get_status, 3)                                                                   \
    X(MPI_Rsend, 6)                                                                                \
    X(MPI_Rsend_init, 7)                                                                           \
    X(MPI_Scan, 6)                                                                                 \
    X(MPI_Scatter, 8)                                                                              \
    X(MPI_Scatterv, 9)                                                                             \
    X(MPI_Send, 6)                                                                                 \
    X(MPI_Send_init, 7)                                                                            \
    X(MPI_Sendrecv, 12)                                                                            \
    X(MPI_Sendrecv_replace, 9)                                                                     \
    X(MPI_Ssend, 6)                                                                                \
    X(MPI_Ssend_init, 7)                                                                           \
    X(MPI_Start, 1)                                                                                \
    X(MPI_Startall, 2)                                                                             \
    X(MPI_Test, 3)                                                                                 \
    X(MPI_Testall, 4)                                                                              \
    X(MPI_Testany, 5)                                                                              \
    X(MPI_Testsome, 5)                                                                             \
    X(MPI_Wait, 2)                                                                                 \
    X(MPI_Waitall, 3)                                                                              \
    X(MPI_Waitany, 4)                                                                              \
    X(MPI_Waitsome, 5)

/* ARGUMENTS_3(F) is F(1), F(2), F(3). */
#define ARGUMENTS_0(F) F##_NONE
#define ARGUMENTS_1(F) F(1)
#define ARGUMENTS_2(F) ARGUMENTS_1(F), F(2)
#define ARGUMENTS_3(F) ARGUMENTS_2(F), F(3)
#define ARGUMENTS_4(F) ARGUMENTS_3(F), F(4)
#define ARGUMENTS_5(F) ARGUMENTS_4(F), F(5)
#define ARGUMENTS_6(F) ARGUMENTS_5(F), F(6)
#define ARGUMENTS_7(F) ARGUMENTS_6(F), F(7)
#define ARGUMENTS_8(F) ARGUMENTS_7(F), F(8)
#define ARGUMENTS_9(F) ARGUMENTS_8(F), F(9)
#define ARGUMENTS_10(F) ARGUMENTS_9(F), F(10)
#define ARGUMENTS_11(F) ARGUMENTS_10(F), F(11)
#define ARGUMENTS_12(F) ARGUMENTS_11(F), F(12)

#endif
