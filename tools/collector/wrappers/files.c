/* The calls that use a file system. Each is time in `io`, and so is a wait for nothing else. */
#include "requests.h"

#include "intercept.h"

#define LIST(...) __VA_ARGS__

#define WRAP_IO(name, parameters, arguments)                                                       \
    int MPI_File_##name parameters {                                                               \
        call_begin("MPI_File_" #name, BOUNDARY_IO, NO_PEER, NULL);                                 \
        return call_end(NULL, PMPI_File_##name arguments);                                         \
    }

WRAP_IO(open, (MPI_Comm comm, const char *path, int mode, MPI_Info info, MPI_File *file),
        (comm, path, mode, info, file))
WRAP_IO(close, (MPI_File * file), (file))
WRAP_IO(delete, (const char *path, MPI_Info info), (path, info))
WRAP_IO(sync, (MPI_File file), (file))
WRAP_IO(preallocate, (MPI_File file, MPI_Offset size), (file, size))
WRAP_IO(set_size, (MPI_File file, MPI_Offset size), (file, size))
WRAP_IO(get_size, (MPI_File file, MPI_Offset *size), (file, size))
WRAP_IO(set_info, (MPI_File file, MPI_Info info), (file, info))
WRAP_IO(set_atomicity, (MPI_File file, int flag), (file, flag))
WRAP_IO(set_view,
        (MPI_File file, MPI_Offset offset, MPI_Datatype unit, MPI_Datatype pattern,
         const char *encoding, MPI_Info info),
        (file, offset, unit, pattern, encoding, info))
WRAP_IO(seek_shared, (MPI_File file, MPI_Offset offset, int whence), (file, offset, whence))
WRAP_IO(get_position_shared, (MPI_File file, MPI_Offset *offset), (file, offset))

static int end_start(const MPI_Request *request, int result) {
    if (result == MPI_SUCCESS && journal_is_open())
        requests_add(handle_of_request(*request),
                     &(TrackedRequest){.start.peer = NO_PEER, .is_file_io = true});
    return call_end(NULL, result);
}

/* Defines the blocking and the non-blocking form. */
#define WRAP_ACCESS(name, parameters, arguments)                                                   \
    WRAP_IO(name, (LIST parameters, MPI_Status * status), (LIST arguments, status))                \
    int MPI_File_i##name(LIST parameters, MPI_Request *request) {                                  \
        call_begin("MPI_File_i" #name, BOUNDARY_IO, NO_PEER, NULL);                                \
        return end_start(request, PMPI_File_i##name(LIST arguments, request));                     \
    }

#define HERE(Buffer, Count) MPI_File file, Buffer buffer, Count count, MPI_Datatype type
#define AT_OFFSET(Buffer, Count)                                                                   \
    MPI_File file, MPI_Offset offset, Buffer buffer, Count count, MPI_Datatype type

#define WRAP_DIRECTION(verb, Buffer, ending, Count)                                                \
    WRAP_ACCESS(verb##ending, (HERE(Buffer, Count)), (file, buffer, count, type))                  \
    WRAP_ACCESS(verb##_all##ending, (HERE(Buffer, Count)), (file, buffer, count, type))            \
    WRAP_ACCESS(verb##_shared##ending, (HERE(Buffer, Count)), (file, buffer, count, type))         \
    WRAP_ACCESS(verb##_at##ending, (AT_OFFSET(Buffer, Count)),                                     \
                (file, offset, buffer, count, type))                                               \
    WRAP_ACCESS(verb##_at_all##ending, (AT_OFFSET(Buffer, Count)),                                 \
                (file, offset, buffer, count, type))                                               \
    WRAP_IO(verb##_ordered##ending, (HERE(Buffer, Count), MPI_Status * status),                    \
            (file, buffer, count, type, status))                                                   \
    WRAP_IO(verb##_all_begin##ending, (HERE(Buffer, Count)), (file, buffer, count, type))          \
    WRAP_IO(verb##_ordered_begin##ending, (HERE(Buffer, Count)), (file, buffer, count, type))      \
    WRAP_IO(verb##_at_all_begin##ending, (AT_OFFSET(Buffer, Count)),                               \
            (file, offset, buffer, count, type))

#define WRAP_ACCESSES(ending, Count)                                                               \
    WRAP_DIRECTION(read, void *, ending, Count)                                                    \
    WRAP_DIRECTION(write, const void *, ending, Count)

WRAP_PLAIN_AND_LARGE(WRAP_ACCESSES)

#define WRAP_END(name, Buffer)                                                                     \
    WRAP_IO(name, (MPI_File file, Buffer buffer, MPI_Status * status), (file, buffer, status))

WRAP_END(read_all_end, void *)
WRAP_END(read_at_all_end, void *)
WRAP_END(read_ordered_end, void *)
WRAP_END(write_all_end, const void *)
WRAP_END(write_at_all_end, const void *)
WRAP_END(write_ordered_end, const void *)
