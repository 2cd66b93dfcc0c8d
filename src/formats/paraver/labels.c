#include "formats/paraver/labels.h"

#include "base/memory.h"
#include "formats/context/line_loop.h"
#include "formats/filename.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TYPES = 16 };

/* By Extrae's number. States that are not here compute. */
static const struct {
    const char *label;
    Activity activity;
} known_states[] = {
    {"Idle", ACTIVITY_IDLE},
    {"Running", ACTIVITY_COMPUTE},
    {"Not created", ACTIVITY_NONE},
    {"Waiting a message", ACTIVITY_WAIT},
    {"Blocking Send", ACTIVITY_SEND},
    {"Synchronization", ACTIVITY_WAIT},
    {"Test/Probe", ACTIVITY_WAIT},
    {"Scheduling and Fork/Join", ACTIVITY_COMPUTE},
    {"Wait/WaitAll", ACTIVITY_WAIT},
    {"Blocked", ACTIVITY_WAIT},
    {"Immediate Send", ACTIVITY_SEND},
    {"Immediate Receive", ACTIVITY_COMPUTE},
    {"I/O", ACTIVITY_IO},
    {"Group Communication", ACTIVITY_COLLECTIVE},
    {"Tracing Disabled", ACTIVITY_COMPUTE},
    {"Others", ACTIVITY_COMPUTE},
    {"Send Receive", ACTIVITY_WAIT},
};

static const char *const known_calls[] = {[1] = "MPI_Send",
                                          [2] = "MPI_Recv",
                                          [3] = "MPI_Isend",
                                          [4] = "MPI_Irecv",
                                          [5] = "MPI_Wait",
                                          [6] = "MPI_Waitall",
                                          [7] = "MPI_Bcast",
                                          [8] = "MPI_Barrier",
                                          [9] = "MPI_Reduce",
                                          [10] = "MPI_Allreduce",
                                          [11] = "MPI_Alltoall",
                                          [12] = "MPI_Alltoallv",
                                          [13] = "MPI_Gather",
                                          [14] = "MPI_Gatherv",
                                          [15] = "MPI_Scatter",
                                          [16] = "MPI_Scatterv",
                                          [17] = "MPI_Allgather",
                                          [18] = "MPI_Allgatherv",
                                          [19] = "MPI_Comm_rank",
                                          [20] = "MPI_Comm_size",
                                          [22] = "MPI_Comm_dup",
                                          [25] = "MPI_Comm_free",
                                          [30] = "MPI_Scan",
                                          [31] = "MPI_Init",
                                          [32] = "MPI_Finalize",
                                          [39] = "MPI_Test",
                                          [41] = "MPI_Sendrecv",
                                          [43] = "MPI_Cart_create",
                                          [59] = "MPI_Waitany",
                                          [60] = "MPI_Waitsome",
                                          [65] = "MPI_Put",
                                          [66] = "MPI_Get",
                                          [67] = "MPI_Accumulate",
                                          [68] = "MPI_Win_fence",
                                          [80] = "MPI_Reduce_scatter",
                                          [154] = "MPI_Ireduce",
                                          [155] = "MPI_Iallreduce",
                                          [156] = "MPI_Ibarrier",
                                          [157] = "MPI_Ibcast",
                                          [158] = "MPI_Ialltoall",
                                          [159] = "MPI_Ialltoallv",
                                          [160] = "MPI_Iallgather",
                                          [161] = "MPI_Iallgatherv",
                                          [162] = "MPI_Igather",
                                          [163] = "MPI_Igatherv",
                                          [164] = "MPI_Iscatter",
                                          [165] = "MPI_Iscatterv",
                                          [166] = "MPI_Ireduce_scatter",
                                          [167] = "MPI_Iscan"};

typedef struct {
    ParaverLabels *labels;
    enum { IN_OTHER, IN_STATES, IN_TYPES, IN_VALUES, IN_NODES } section;
    int64_t types[MOST_TYPES]; /* those of the block that we have a use for */
    size_t type_count;
} LabelFile;

static uint64_t call_key(int64_t type, int64_t value) {
    return map_mix((uint64_t)type) ^ (uint64_t)value;
}

/* Extrae shortens a long label, and puts the whole in brackets after it. */
static Span in_full(Span label) {
    const char *open = memchr(label.start, '[', label.length), *end = label.start + label.length;
    if (!open || open == label.start || open[-1] != ' ' || end[-1] != ']')
        return label;
    return (Span){open + 1, (size_t)(end - open - 2)};
}

/* As "71 (balance.F90, epoch2d)". */
static bool read_location(ReaderContext *reader, Span label, CallInfo *location, Error *error) {
    Span digits, file;
    int64_t line;
    if (!span_next_field(&label, '(', &digits) ||
        !number_parse_integer(digits, 1, UINT32_MAX, &line) || !span_next_field(&label, ',', &file))
        return true;
    if (file.length > 0 && file.start[file.length - 1] == ')')
        file.length--;
    location->line = (uint32_t)line;
    return reader_intern(reader, file, &location->file, error);
}

static bool add_call(ParaverLabels *labels, int64_t type, int64_t value, Span label, Error *error) {
    CallInfo call = {0};
    if (!(type == PARAVER_CALLER_LINE ? read_location(labels->reader, label, &call, error)
                                      : call_of_function(labels->reader, label, &call, error)) ||
        !ARRAY_RESERVE(labels->calls, labels->capacity, labels->count + 1, error) ||
        !map_put(&labels->positions, call_key(type, value), labels->count, error))
        return false;
    if (paraver_is_mpi(type))
        call.traits |= CALL_MPI;
    /* Extrae gives a non-blocking collective its communicator and sizes as it starts. */
    if (call.traits & CALL_STARTS_COLLECTIVE)
        call.activity = ACTIVITY_COLLECTIVE;
    labels->calls[labels->count++] = call;
    return true;
}

bool paraver_find_call(ParaverLabels *labels, int64_t type, int64_t value, uint32_t *position,
                       Error *error) {
    const uint64_t *found = map_find(&labels->positions, call_key(type, value));
    *position = (uint32_t)(found ? *found : labels->count);
    if (found)
        return true;
    if (paraver_is_mpi(type) && (uint64_t)value < COUNT_OF(known_calls) && known_calls[value])
        return add_call(labels, type, value, span_of(known_calls[value]), error);
    char name[48];
    snprintf(name, sizeof name, "%s %" PRId64, paraver_is_mpi(type) ? "MPI call" : "function",
             value);
    if (!add_call(labels, type, value, span_of(name), error))
        return false;
    if (type == PARAVER_COLLECTIVE)
        labels->calls[*position].activity = ACTIVITY_COLLECTIVE;
    return true;
}

Activity paraver_activity(const ParaverLabels *labels, int64_t state) {
    const uint64_t *labelled = map_find(&labels->states, (uint64_t)state);
    if (labelled)
        return (Activity)*labelled;
    return (uint64_t)state < COUNT_OF(known_states) ? known_states[state].activity
                                                    : ACTIVITY_COMPUTE;
}

static bool add_state(ParaverLabels *labels, int64_t state, Span label, Error *error) {
    for (size_t i = 0; i < COUNT_OF(known_states); i++)
        if (span_is(label, known_states[i].label))
            return map_put(&labels->states, (uint64_t)state, known_states[i].activity, error);
    return true;
}

/* Rows that do not parse are left alone: these files only give names. */
static LineVerdict read_pcf_line(void *context, const Line *line, Error *error) {
    LabelFile *file = context;
    Span rest = line->text, word;
    int64_t number;
    if (!span_next_word(&rest, &word) || word.start[0] == '#')
        return LINE_GOOD;
    if (!number_parse_integer(word, INT64_MIN, INT64_MAX, &number)) {
        file->section = span_is(word, "STATES")       ? IN_STATES
                        : span_is(word, "EVENT_TYPE") ? IN_TYPES
                        : span_is(word, "VALUES")     ? IN_VALUES
                                                      : IN_OTHER;
        if (file->section != IN_VALUES)
            file->type_count = 0;
        return LINE_GOOD;
    }
    if (file->section == IN_STATES)
        return line_fatal_unless(add_state(file->labels, number, span_trim(rest), error));
    if (file->section == IN_TYPES && span_next_word(&rest, &word) &&
        number_parse_integer(word, 0, INT64_MAX, &number) && file->type_count < MOST_TYPES &&
        (paraver_is_call(number) || number == PARAVER_CALLER_LINE))
        file->types[file->type_count++] = number;
    for (size_t i = 0; file->section == IN_VALUES && number != 0 && i < file->type_count; i++)
        if (!add_call(file->labels, file->types[i], number, in_full(span_trim(rest)), error))
            return LINE_FATAL;
    return LINE_GOOD;
}

static LineVerdict read_row_line(void *context, const Line *line, Error *error) {
    LabelFile *file = context;
    ParaverLabels *labels = file->labels;
    Span name = span_trim(line->text);
    if (span_starts_with(name, "LEVEL ")) {
        file->section = span_starts_with(name, "LEVEL NODE ") ? IN_NODES : IN_OTHER;
        return LINE_GOOD;
    }
    if (file->section != IN_NODES || name.length == 0)
        return LINE_GOOD;
    if (!ARRAY_RESERVE(labels->nodes, labels->node_capacity, labels->node_count + 1, error))
        return LINE_FATAL;
    char *copy = labels->nodes[labels->node_count++] =
        memory_copy_text(name.start, name.length, error);
    return line_fatal_unless(copy != NULL);
}

bool paraver_labels_read(ParaverLabels *labels, const char *path, Error *error) {
    PathBuffer pcf = filename_with_extension(path, ".pcf"),
               row = filename_with_extension(path, ".row");
    return (!filename_find(&pcf) || reader_read_companion(labels->reader, pcf.text, read_pcf_line,
                                                          &(LabelFile){labels}, error)) &&
           (!filename_find(&row) || reader_read_companion(labels->reader, row.text, read_row_line,
                                                          &(LabelFile){labels}, error));
}

void paraver_labels_free(ParaverLabels *labels) {
    for (size_t i = 0; i < labels->node_count; i++)
        free(labels->nodes[i]);
    free(labels->nodes);
    free(labels->calls);
    map_free(&labels->states);
    map_free(&labels->positions);
}
