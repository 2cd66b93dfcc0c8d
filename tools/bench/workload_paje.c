/* The workload as a Paje file with SimGrid's layouts, names, keys and six decimals. As in SimGrid,
 * each call pushes a state and pops it, and a rank computes outside them. */
#include "base/memory.h"
#include "base/storage/output.h"
#include "tools/bench/workload.h"

#include <inttypes.h>

enum { VALUE_SEND = 4, VALUE_RECV }; /* the aliases before them are types */

static const struct {
    const char *name;
    int id;
    const char *fields;
} layouts[] = {
    {"DefineContainerType", 0, "Alias Type Name"},
    {"DefineStateType", 2, "Alias Type Name"},
    {"DefineLinkType", 4, "Alias Type StartContainerType EndContainerType Name"},
    {"DefineEntityValue", 5, "Alias Type Name Color"},
    {"CreateContainer", 6, "Time Alias Type Container Name"},
    {"DestroyContainer", 7, "Time Type Name"},
    {"PushState", 12, "Time Type Container Value"},
    {"PopState", 13, "Time Type Container"},
    {"StartLink", 15, "Time Type Container Value StartContainer Key Size"},
    {"EndLink", 16, "Time Type Container Value EndContainer Key"},
};

typedef struct {
    FILE *stream;
    Nanos time; /* of the last record */
} WorkloadPaje;

static const char *type_of(Span field) {
    if (span_is(field, "Time"))
        return "date";
    if (span_is(field, "Color"))
        return "color";
    return span_is(field, "Size") ? "int" : "string";
}

static void begin_record(const WorkloadPaje *paje, int id) {
    fprintf(paje->stream, "%d %" PRId64 ".%06" PRId64, id, paje->time / NANOS_PER_SECOND,
            paje->time % NANOS_PER_SECOND / 1000);
}

static void write_head(const WorkloadPaje *paje) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        fprintf(paje->stream, "%%EventDef Paje%s %d\n", layouts[i].name, layouts[i].id);
        for (Span rest = span_of(layouts[i].fields), field; span_next_word(&rest, &field);)
            fprintf(paje->stream, "%%       %.*s %s\n", SPAN_SHOWN(field), type_of(field));
        fputs("%EndEventDef\n", paje->stream);
    }
    fputs("0 1 0 MPI\n2 2 1 MPI_STATE\n4 3 0 1 1 MPI_LINK\n"
          "5 4 2 PMPI_Send \"0 0 1\"\n5 5 2 PMPI_Recv \"1 0 0\"\n",
          paje->stream);
    for (int rank = 0; rank < WORKLOAD_RANKS; rank++) {
        begin_record(paje, 6);
        fprintf(paje->stream, " %d 1 0 \"rank-%d\"\n", rank + 1, rank);
    }
}

static bool write_record(void *context, const Event *event, Error *error) {
    (void)error;
    WorkloadPaje *paje = context;
    int own = event->rank + 1, other = event->peer + 1;
    paje->time = event->time;
    if (event->kind == EVENT_STATE) {
        if (event->activity != ACTIVITY_SEND) {
            begin_record(paje, 13);
            fprintf(paje->stream, " 2 %d\n", own);
        }
        if (event->activity != ACTIVITY_COMPUTE) {
            begin_record(paje, 12);
            fprintf(paje->stream, " 2 %d %d\n", own,
                    event->activity == ACTIVITY_SEND ? VALUE_SEND : VALUE_RECV);
        }
    } else if (event->kind == EVENT_SEND) {
        begin_record(paje, 15);
        fprintf(paje->stream, " 3 0 PTP %d %d_%d_%d_%" PRIu64 " %" PRIu64 "\n", own, own, other,
                event->tag, event->id + 1, event->bytes);
    } else {
        begin_record(paje, 16);
        fprintf(paje->stream, " 3 0 PTP %d %d_%d_%d_%" PRIu64 "\n", own, other, own, event->tag,
                event->id + 1);
    }
    return true;
}

bool workload_write_paje(const char *path, uint32_t steps, Error *error) {
    Output *output = output_open(path, error);
    if (!output)
        return false;
    WorkloadPaje paje = {output_stream(output)};
    write_head(&paje);
    if (!workload_run(steps, (SimulationSink){write_record, &paje}, error)) {
        output_discard(output);
        return false;
    }
    for (int rank = 0; rank < WORKLOAD_RANKS; rank++) {
        begin_record(&paje, 7);
        fprintf(paje.stream, " 1 %d\n", rank + 1);
    }
    return output_commit(output, error);
}
