/* The start and the end of recording, and the program's own phases. */
#include "call.h"

#include "lock.h"
#include "seecube.h"
#include "wrapped.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 1000 };

/* It does not compile if the chooser would pass on a wrong number of arguments. */
#define ZERO(number) 0
#define ZERO_NONE
#define CHECK_COUNT(name, count) _Static_assert(sizeof name(ARGUMENTS_##count(ZERO)), #name);
WRAPPED_CALLS(CHECK_COUNT)

static void note_state(const char *activity) {
    call_write_row(&(TableRow){.event = ROW_STATE, .name = activity, .peer = NO_PEER});
}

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
    lock_bias();
    journal_open(folder, rank, rank_count);
    comms_begin();
    note_state("compute");
    return result;
}

int MPI_Init(int *argc, char ***argv) {
    return start_recording(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    return start_recording(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void) {
    note_state("idle");
    int result = PMPI_Finalize();
    journal_close();
    return result;
}

int MPI_Abort(MPI_Comm comm, int code) {
    call_write_row(&(TableRow){.event = ROW_MARK, .name = "MPI_Abort", .peer = NO_PEER});
    journal_close();
    return PMPI_Abort(comm, code);
}

/* In quotes, on one line, and with an apostrophe before what a spreadsheet would run. */
static char *csv_field(const char *name) {
    size_t length = strnlen(name, LONGEST_NAME);
    char *field = malloc(2 * length + 4);
    if (!field)
        return NULL;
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
    return field;
}

void seecube_collect_phase(const char *name) {
    if (!journal_is_open())
        return;
    call_stop_polling();
    TableRow row = {.event = name ? ROW_ENTER : ROW_LEAVE, .peer = NO_PEER};
    row.name = name ? csv_field(name[0] ? name : "unnamed") : NULL;
    if (name && !row.name)
        journal_give_up("cannot copy a name");
    else
        call_write_row(&row);
}
