#include "tools/generate/tables.h"

#include "network/topologies/cartesian.h"
#include "text/times.h"

#include <string.h>

enum { EVENTS_BETWEEN_CHECKS = 1 << 16 };

typedef struct {
    const GeneratorRequest *request;
    const Progress *progress;
    Spool *spool;
    GeneratorTotals *totals;
} RunWriter;

static void write_header(const GeneratorRequest *request, char *text, size_t size) {
    const SimulatedRun *run = &request->run;
    char command[sizeof request->command];
    utf8_clean(span_of(request->command), command, sizeof command);
    const Network *network = run->network;
    snprintf(text, size, "# version: 1\n# generated: %s\n", command);
    if (run->bandwidth == 0)
        text_append(text, size, "# machine: %s\n", run->machine.name);

    /* With no dimension, a placement that packs the ranks also shrinks the cube. */
    if (network->is_hypercube &&
        network->dimensions == hypercube_dimensions(run->ranks / run->ranks_per_node))
        text_append(text, size, "# topology: hypercube\n");
    else if (!network->from_file) /* a trace may not name a file */
        text_append(text, size, "# topology: %s\n", network->spec);
    text_append(text, size, "# nodes: %u\n" TABLES_HEADER_ROW, run->ranks);
}

/* The line may be longer than a row. */
static bool put_line(Spool *spool, uint32_t rank, const char *line, Error *error) {
    while (*line) {
        char *out = spool_begin_row(spool, rank, error);
        if (!out)
            return false;
        size_t length = strnlen(line, SPOOL_LONGEST_ROW);
        memcpy(out, line, length);
        spool_end_row(spool, out + length);
        line += length;
    }
    return true;
}

/* Hosts are named where a rank's number does not tell its node. */
static bool write_hosts(const SimulatedRun *run, Spool *spool, Error *error) {
    bool named = run->network->from_file, ok = true;
    if (!named && run->ranks_per_node == 1)
        return true;
    for (uint32_t rank = 0; ok && rank < run->ranks; rank++) {
        char line[VERTEX_NAME_SIZE + 32];
        snprintf(line, sizeof line, "# host %u: %s%s\n", rank, named ? "" : "node",
                 network_name(run->network, rank / run->ranks_per_node).text);
        ok = put_line(spool, rank, line, error);
    }
    return ok;
}

static char *put_number(char *out, bool present, int64_t value) {
    if (present)
        out = number_put(out, value);
    *out++ = ',';
    return out;
}

static char *put_text(char *out, const char *text, char after) {
    while (*text)
        *out++ = *text++;
    *out++ = after;
    return out;
}

static const char *name_of(const SimulatedRun *run, const Event *event) {
    if (event->kind == EVENT_STATE)
        return activity_names[event->activity];
    if (event->name == NAME_NONE)
        return event->kind == EVENT_MARK ? "killed" : "";
    return run->phases[event->name - 1].pattern->name;
}

static Nanos local_time(const GeneratorRequest *request, const Event *event) {
    if (request->clocks.offset == 0 && request->clocks.drift == 0)
        return event->time;
    NodeClock clock = clock_of_node(request->clocks, request->run.seed, (uint32_t)event->rank);
    return clock_reading(clock, event->time);
}

bool tables_put_row(Spool *spool, const Event *event, Nanos time, const char *name, Error *error) {
    char *out = spool_begin_row(spool, (uint32_t)event->rank, error);
    if (!out)
        return false;
    bool is_message = event->kind <= EVENT_RECV;
    out = nanos_put(out, time);
    *out++ = ',';
    out = put_number(out, true, event->rank);
    out = put_text(out, event_kind_names[event->kind], ',');
    out = put_number(out, event->peer != RANK_NONE, event->peer);
    out = put_number(out, is_message, event->tag);
    out = put_number(out, is_message, (int64_t)event->bytes);
    spool_end_row(spool, put_text(out, name, '\n'));
    return true;
}

static bool write_row(void *context, const Event *event, Error *error) {
    RunWriter *writer = context;
    if (!tables_put_row(writer->spool, event, local_time(writer->request, event),
                        name_of(&writer->request->run, event), error))
        return false;
    GeneratorTotals *totals = writer->totals;
    totals->messages += event->kind == EVENT_SEND;
    totals->duration = event->time;
    return ++totals->events % EVENTS_BETWEEN_CHECKS != 0 ||
           progress_step(writer->progress, "Generating", 0, 1, error);
}

bool tables_write(const GeneratorRequest *request, const Progress *progress,
                  GeneratorTotals *totals, Error *error) {
    char header[sizeof request->command + 512];
    write_header(request, header, sizeof header);
    *totals = (GeneratorTotals){0};
    RunWriter writer = {request, progress,
                        spool_open(&request->destination, request->run.ranks, header, error),
                        totals};
    if (!writer.spool)
        return false;
    if (write_hosts(&request->run, writer.spool, error) &&
        simulation_run(&request->run, (SimulationSink){write_row, &writer}, error))
        return spool_commit(writer.spool, error);
    spool_discard(writer.spool);
    return false;
}
