/* A merged trace in the table format, with all that is needed to merge it to the same state. */
#include "base/memory.h"
#include "cli/commands/dump_formats.h"
#include "text/csv.h"

#include <inttypes.h>

/* Runs of members are written as 0-15, to keep a large communicator within a line's limit. */
static void write_comm(FILE *stream, const Communicator *comm) {
    fprintf(stream, "# comm %" PRIu32 ":", comm->id);
    for (uint32_t first = 0, last = 0; first < comm->size; first = ++last) {
        while (last + 1 < comm->size && comm->members[last + 1] == comm->members[last] + 1)
            last++;
        fprintf(stream, " %" PRId32, comm->members[first]);
        if (last > first)
            fprintf(stream, "-%" PRId32, comm->members[last]);
    }
    fputc('\n', stream);
}

static void write_header(FILE *stream, const TraceInfo *info) {
    static const struct {
        unsigned flag;
        const char *line;
    } switches[] = {
        {TRACE_GENERATED, "generated: dumped from a generated trace"},
        {TRACE_PREDICTED, "predicted: dumped from a predicted run"},
        {TRACE_NO_RECEIVES, "receives: unrecorded"},
        {TRACE_NO_SIZES, "sizes: unrecorded"},
        {TRACE_BUFFER_SIZES, "sizes: buffers"},
        {TRACE_CLOCKS_REPAIRED, "clocks: repaired"},
        {TRACE_GUESSED_COMMS, "communicators: guessed"},
    };
    fputs("# version: 1\n", stream);
    if (info->rank_count > 0)
        fprintf(stream, "# nodes: %" PRIu32 "\n", info->rank_count);
    if (info->machine)
        fprintf(stream, "# machine: %s\n", info->machine);
    if (info->topology)
        fprintf(stream, "# topology: %s\n", info->topology);
    if (info->mpi)
        fprintf(stream, "# mpi: %s\n", info->mpi);
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (info->flags & switches[i].flag)
            fprintf(stream, "# %s\n", switches[i].line);
    for (size_t rank = 0; rank < info->host_count; rank++) {
        if (info->host_of[rank] == NAME_NONE)
            continue;
        fprintf(stream, "# host %zu: ", rank);
        csv_write_text(stream, names_text(info->names, info->host_of[rank]));
        fputc('\n', stream);
    }
    for (size_t i = 0; i < info->comm_count; i++)
        write_comm(stream, &info->comms[i]);
    fputs("time,node,event,peer,tag,bytes,comm,name,id,request,op,thread,file,line\n", stream);
}

/* Each of these writes a comma, and then its field if that is `present`. */

static void write_number(TraceListing *listing, bool present, int64_t number) {
    listing_text(listing, ",");
    if (present)
        listing_number(listing, number);
}

static bool write_name(TraceListing *listing, bool present, NameId name, Error *error) {
    listing_text(listing, ",");
    return !present || name == NAME_NONE || listing_name(listing, name, error);
}

static void write_request(TraceListing *listing, bool present, uint64_t request) {
    bool is_small = request <= INT64_MAX;
    write_number(listing, present && is_small, (int64_t)request);
    if (present && !is_small)
        listing->at += snprintf(listing->at, sizeof(ShortText), "0x%" PRIx64, request);
}

static bool write_row(void *context, const Event *event, Error *error) {
    TraceListing *listing = context;
    bool is_message = event->kind <= EVENT_RECV, has_envelope = event->kind <= EVENT_POST;
    bool is_state = event->kind == EVENT_STATE;
    bool is_collective = is_state && event->activity == ACTIVITY_COLLECTIVE;

    listing_seconds(listing, event->time);
    listing_text(listing, ",");
    listing_rank(listing, event->rank);
    listing_text(listing, ",");
    listing_text(listing, event_kind_names[event->kind]);
    listing_text(listing, ",");
    listing_rank(listing, event->peer);
    write_number(listing, has_envelope, event->tag);
    write_number(listing,
                 is_message || is_collective || event->kind == EVENT_SHARE ||
                     (is_state && event->bytes > 0),
                 (int64_t)event->bytes);
    write_number(listing, has_envelope || is_collective, event->comm);
    if (!write_name(listing, !is_state, event->name, error))
        return false;
    if (is_state)
        listing_text(listing, activity_names[event->activity]);

    /* An end with no message gets an id that nothing shares, so that it stays unmatched. */
    int64_t id = (int64_t)event->id;
    if (is_message && event->id == MESSAGE_NONE)
        id = (int64_t)listing->info->message_count;
    write_number(listing, is_message, id);
    write_request(listing, event->flags & EVENT_HAS_REQUEST, event->request);
    if (!write_name(listing, is_collective, event->name, error))
        return false;
    write_number(listing, event->thread != 0, event->thread);
    if (!write_name(listing, true, event->file, error))
        return false;
    write_number(listing, event->line != 0, event->line);
    listing_text(listing, "\n");
    return listing_make_room(listing, error);
}

bool dump_table(TraceListing *listing, Error *error) {
    write_header(listing->stream, listing->info);
    return selection_events(listing->trace, &listing->model, write_row, listing, listing->progress,
                            error);
}
