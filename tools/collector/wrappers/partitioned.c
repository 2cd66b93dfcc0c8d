/* Partitioned sends and receives. Each round is one message, which is sent when its last partition
 * is ready. */
#include "requests.h"

#include "intercept.h"

#if HAS_MPI_4_CALLS
int MPI_Psend_init(const void *buffer, int partitions, MPI_Count count, MPI_Datatype type, int to,
                   int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request) {
    TrackedRequest send = {.persistent = true, .partitions = partitions};
    request_for_send(&send, comm, to, tag, partitions * count, type);
    if (send.start.event)
        send.start.comm = comm_partitioned_id(send.comm, to, tag, true);
    return request_started(
        &send, request,
        PMPI_Psend_init(buffer, partitions, count, type, to, tag, comm, info, request));
}

int MPI_Precv_init(void *buffer, int partitions, MPI_Count count, MPI_Datatype type, int source,
                   int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request) {
    TrackedRequest receive = request_for_receive(comm_find(comm), source, tag);
    receive.persistent = receive.lacks_status = true;
    if (receive.start.event) {
        receive.start.comm = comm_partitioned_id(receive.comm, source, tag, false);
        receive.start.bytes = datatype_bytes(partitions * count, type);
    }
    return request_started(
        &receive, request,
        PMPI_Precv_init(buffer, partitions, count, type, source, tag, comm, info, request));
}

int MPI_Pready(int partition, MPI_Request request) {
    requests_add_ready(handle_of_request(request), 1);
    return PMPI_Pready(partition, request);
}

int MPI_Pready_range(int first, int last, MPI_Request request) {
    requests_add_ready(handle_of_request(request), last - first + 1);
    return PMPI_Pready_range(first, last, request);
}

/* Libraries differ in whether the list is `const`, so only the symbol has MPI's name. */
int ready_list(int count, int partitions[], MPI_Request request) __asm__("MPI_Pready_list");

int ready_list(int count, int partitions[], MPI_Request request) {
    requests_add_ready(handle_of_request(request), count);
    return PMPI_Pready_list(count, partitions, request);
}

int MPI_Parrived(MPI_Request request, int partition, int *flag) {
    int result = PMPI_Parrived(request, partition, flag);
    if (result == MPI_SUCCESS && !*flag) {
        call_polled("MPI_Parrived");
    } else {
        call_poll_succeeded();
        call_stop_polling();
    }
    return result;
}
#endif
