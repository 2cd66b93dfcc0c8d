/* Two ranks use the calls that the argument names. tests/collector/test_calls.c lists the messages.
 */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LARGE = 100000 };

static char out[LARGE], in[LARGE];
static int me;
static char *program;

static void pass(int bytes, int room, int tag, MPI_Comm comm) {
    if (me == 0)
        MPI_Send(out, bytes, MPI_BYTE, 1, tag, comm);
    else
        MPI_Recv(in, room, MPI_BYTE, 0, tag, comm, MPI_STATUS_IGNORE);
}

static MPI_Group group_of(int rank) {
    MPI_Group world, one;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &rank, &one);
    return one;
}

static void make_communicators(void) {
    MPI_Comm alone, copy, started;
    MPI_Request request;
    if (me == 1)
        MPI_Comm_create_group(MPI_COMM_WORLD, group_of(1), 0, &alone);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_idup(MPI_COMM_WORLD, &started, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pass(11, 11, 1, copy);
    pass(12, 12, 1, started);
}

/* The receives come last, so that each start finds the message before it still in the buffer. */
static void restart_buffered_send(void) {
    static char buffer[8 * LARGE];
    MPI_Request request;
    if (me == 0) {
        MPI_Buffer_attach(buffer, sizeof buffer);
        MPI_Bsend_init(out, LARGE, MPI_BYTE, 1, 2, MPI_COMM_WORLD, &request);
    }
    for (int i = 0; me == 0 && i < 4; i++) {
        if (i % 2)
            MPI_Startall(1, &request);
        else
            MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; me == 1 && i < 4; i++)
        pass(0, LARGE, 2, MPI_COMM_WORLD);
}

/* The status still says "cancelled" when it is used again. */
static void reuse_status(void) {
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;
    MPI_Irecv(in, 1, MPI_BYTE, 1 - me, 99, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    if (me == 0) {
        MPI_Isend(out, 31, MPI_BYTE, 1, 3, MPI_COMM_WORLD, &request);
    } else {
        MPI_Mprobe(0, 3, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(in, 31, MPI_BYTE, &message, &request);
    }
    MPI_Waitall(1, &request, &status);
}

static void truncate_receives(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    pass(41, 10, 4, MPI_COMM_WORLD);
    for (int i = 0; i < 2; i++) {
        MPI_Request request;
        if (me == 0)
            MPI_Isend(out, 42 + i, MPI_BYTE, 1, 4, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(in, 10, MPI_BYTE, 0, 4, MPI_COMM_WORLD, &request);
        if (i == 0)
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        else
            MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    }
    pass(10, 10, 4, MPI_COMM_WORLD);
}

static MPI_Win new_window(void) {
    MPI_Win window;
    char *base;
    MPI_Win_allocate(1000, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    return window;
}

static void access_under_lock(MPI_Win window) {
    MPI_Request requests[4];
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
    MPI_Accumulate(out, 3, MPI_INT, 1, 0, 3, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(out, 4, MPI_INT, in, 4, MPI_INT, 1, 0, 4, MPI_INT, MPI_SUM, window);
    MPI_Win_flush(1, window);
    MPI_Get_accumulate(NULL, 0, MPI_INT, in, 5, MPI_INT, 1, 0, 5, MPI_INT, MPI_NO_OP, window);
    MPI_Fetch_and_op(out, in + 100, MPI_SHORT, 1, 100, MPI_SUM, window);
    MPI_Compare_and_swap(out, out + 4, in + 200, MPI_INT, 1, 200, window);
    MPI_Win_flush_local_all(window);
    MPI_Rput(out, 61, MPI_BYTE, 1, 300, 61, MPI_BYTE, window, &requests[0]);
    MPI_Rget(in, 62, MPI_BYTE, 1, 400, 62, MPI_BYTE, window, &requests[1]);
    MPI_Raccumulate(out, 6, MPI_INT, 1, 500, 6, MPI_INT, MPI_SUM, window, &requests[2]);
    MPI_Rget_accumulate(out, 7, MPI_INT, in + 100, 7, MPI_INT, 1, 600, 7, MPI_INT, MPI_SUM, window,
                        &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Win_unlock(1, window);
}

static void put_when_posted(MPI_Win window, int origin) {
    if (me == origin) {
        MPI_Win_start(group_of(1 - me), 0, window);
        MPI_Put(out, 71, MPI_BYTE, 1 - me, 0, 71, MPI_BYTE, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(group_of(origin), 0, window);
        MPI_Win_wait(window);
    }
}

static void transfer_one_sided(void) {
    MPI_Win window = new_window();
    MPI_Win_fence(0, window);
    if (me == 0) {
        MPI_Put(out, 51, MPI_BYTE, 1, 0, 51, MPI_BYTE, window);
        MPI_Put(out, 50, MPI_BYTE, MPI_PROC_NULL, 0, 50, MPI_BYTE, window);
        MPI_Get(in, 52, MPI_BYTE, 1, 100, 52, MPI_BYTE, window);
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    if (me == 0)
        access_under_lock(window);
    MPI_Barrier(MPI_COMM_WORLD);
    put_when_posted(window, 0);
    MPI_Win_free(&window);
}

static void write_file(const char *path) {
    MPI_File file;
    MPI_Request request;
    MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 10 * (MPI_Offset)me, out, 10, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 0, in, 10, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* Rank 1 is late for the call that `how` names. */
static void be_late(const char *how) {
    MPI_Comm half;
    MPI_Win window = new_window();
    MPI_Barrier(MPI_COMM_WORLD);
    if (me == 1)
        nanosleep(&(struct timespec){0, 400000000}, NULL);
    if (strcmp(how, "split") == 0)
        MPI_Comm_split(MPI_COMM_WORLD, me, 0, &half);
    else if (strcmp(how, "fence") == 0)
        MPI_Win_fence(0, window);
    else
        put_when_posted(window, strcmp(how, "post") == 0 ? 0 : 1);
    MPI_Win_free(&window);
}

static void spawn(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){(char[]){"spawn"}, NULL}, 1, MPI_INFO_NULL, 0,
                       MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&other);
}

#if MPI_VERSION >= 4
/* The plain message has the same envelope as the partitioned ones, and overtakes the first. */
static void send_partitions(MPI_Comm comm) {
    MPI_Request request;
    if (me == 0)
        MPI_Psend_init(out, 4, 25, MPI_BYTE, 1, 7, comm, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in + 1000, 2, 50, MPI_BYTE, 0, 7, comm, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        if (round == 0)
            pass(83, 83, 7, comm);
        if (me == 0) {
            MPI_Pready(0, request);
            MPI_Pready_range(1, 2, request);
            MPI_Pready_list(1, (int[]){3}, request);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

static void use_session(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &me);
    if (me == 0)
        MPI_Send_c(out, 81, MPI_BYTE, 1, 5, comm);
    else
        pass(0, 81, 5, comm);
    if (me == 1)
        MPI_Recv_c(in, 82, MPI_BYTE, 0, 5, comm, MPI_STATUS_IGNORE);
    else
        pass(82, 0, 5, comm);
    MPI_Isendrecv(out, 90 + me, MPI_BYTE, 1 - me, 6, in, 200, MPI_BYTE, 1 - me, 6, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    send_partitions(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}
#endif

/* Each call has a function of its own, to show as its site. The check keeps it from being a jump.
 */
#define CALLER(name, call)                                                                         \
    __attribute__((noinline)) static void name(int size, MPI_Request *request) {                   \
        (void)size, (void)request;                                                                 \
        if ((call) != MPI_SUCCESS)                                                                 \
            abort();                                                                               \
    }

CALLER(by_send, MPI_Send(out, size, MPI_CHAR, 1, 0, MPI_COMM_WORLD))
CALLER(by_recv, MPI_Recv(in, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE))
CALLER(by_isend, MPI_Isend(out, size, MPI_CHAR, 1, 0, MPI_COMM_WORLD, request))
CALLER(by_irecv, MPI_Irecv(in, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD, request))
CALLER(by_wait, MPI_Wait(request, MPI_STATUS_IGNORE))
CALLER(by_waitall, MPI_Waitall(1, request, MPI_STATUSES_IGNORE))

/* All but the first of each go straight to the collector. */
static void repeat_common_calls(void) {
    MPI_Request request;
    for (int size = 1; size < 10; size += 3) {
        (me == 0 ? by_send : by_recv)(size, NULL);
        (me == 0 ? by_isend : by_irecv)(size + 1, &request);
        by_wait(0, &request);
        (me == 0 ? by_isend : by_irecv)(size + 2, &request);
        by_waitall(0, &request);
    }
}

/* Twice there are more requests than the collector keeps in a list, and then none. */
static void pass_types_and_sizes(void) {
    enum { KINDS = 10, MEBIBYTE = 1 << 20 };
    static char buffers[KINDS][MEBIBYTE];
    const MPI_Datatype types[KINDS] = {MPI_CHAR, MPI_SHORT, MPI_INT,  MPI_DOUBLE, MPI_FLOAT,
                                       MPI_BYTE, MPI_BYTE,  MPI_BYTE, MPI_BYTE,   MPI_BYTE};
    const int counts[KINDS] = {11, 11, 11, 11, 25, 0, 8191, 8192, MEBIBYTE - 1, MEBIBYTE};
    MPI_Request requests[KINDS];
    for (int sender = 0; sender < 2; sender++) {
        for (int i = 0; i < KINDS; i++)
            if (me == sender)
                MPI_Isend(buffers[i], counts[i], types[i], 1 - me, i, MPI_COMM_WORLD, &requests[i]);
            else
                MPI_Irecv(buffers[i], counts[i], types[i], 1 - me, i, MPI_COMM_WORLD, &requests[i]);
        for (int i = 0; i < KINDS; i++)
            MPI_Wait(&requests[i * 3 % KINDS], MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv) {
    const char *how = argv[1];
    program = argv[0];
#if MPI_VERSION >= 4
    if (strcmp(how, "session") == 0) {
        use_session();
        return 0;
    }
#endif
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    if (strcmp(how, "messages") == 0) {
        make_communicators();
        restart_buffered_send();
        reuse_status();
        truncate_receives();
    } else if (strcmp(how, "one-sided") == 0) {
        transfer_one_sided();
    } else if (strcmp(how, "common") == 0) {
        repeat_common_calls();
        pass_types_and_sizes();
    } else if (strcmp(how, "spawn") == 0) {
        spawn();
    } else if (strchr(how, '/')) {
        write_file(how);
    } else {
        be_late(how);
    }
    return MPI_Finalize();
}
