/* The start and the end of recording, and the program's own phases. */
#include "call.h"

#include "guard.h"
#include "seecube.h"
#include "wrapped.h"

#include <stdlib.h>
#include <string.h>

/* It does not compile if the chooser would pass on a wrong number of arguments. */
#define ZERO(number) 0
#define ZERO_NONE
#define CHECK_COUNT(name, count) _Static_assert(sizeof name(ARGUMENTS_##count(ZERO)), #name);
WRAPPED_CALLS(CHECK_COUNT)

static int start_recording(int result) {
    const char *folder = getenv("SEECUBE_RECORD");
    MPI_Comm parent = MPI_COMM_NULL;
    if (result != MPI_SUCCESS || !folder)
        return result;
    /* A spawned job has ranks of its own, which would clash with its parent's. */
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        return result;
    int rank = 0;
    int rank_count = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    guard_favor();
    journal_open(folder, rank, rank_count);
    comms_begin();
    call_note(&ROW_STATE("compute", NO_PEER));
    return result;
}

int MPI_Init(int *argc, char ***argv) {
    return start_recording(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    return start_recording(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void) {
    call_note(&ROW_STATE("idle", NO_PEER));
    int result = PMPI_Finalize();
    journal_close();
    return result;
}

int MPI_Abort(MPI_Comm comm, int code) {
    call_note(&(Row){.event = "mark", .name = "MPI_Abort", .peer = NO_PEER});
    journal_close();
    return PMPI_Abort(comm, code);
}

/* In quotes, on one line, and with an apostrophe before what a spreadsheet would run. */
static void quote_name(const char *name, char *field) {
    size_t length = strnlen(name, LONGEST_NAME);
    char *out = field;
    *out++ = '"';
    char lead = name[strspn(name, "' \t\r\n")];
    if (lead && strchr("=+-@", lead))
        *out++ = '\'';
    for (size_t i = 0; i < length; i++) {
        if (name[i] == '"')
            *out++ = '"';
        *out++ = (unsigned char)name[i] < ' ' ? ' ' : name[i];
    }
    memcpy(out, "\"", 2);
}

void seecube_collect_phase(const char *name) {
    if (!journal_is_open())
        return;
    call_stop_polling();
    char field[2 * LONGEST_NAME + 4];
    field[0] = '\0';
    if (name)
        quote_name(name[0] ? name : "unnamed", field);
    call_note(&(Row){.event = name ? "enter" : "leave", .name = field, .peer = NO_PEER});
}
