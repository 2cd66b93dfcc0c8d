#include "formats/recording/finish.h"

#include "base/storage/output.h"
#include "formats/recording/parser.h"
#include "formats/recording/sites.h"
#include "text/csv.h"

#include <inttypes.h>

typedef struct {
    RankFileState *state;
    CallSites sites;
} FileInspection;

static LineVerdict inspect_record(void *context, const DecodedRecord *record, Error *error) {
    FileInspection *self = context;
    if (record->type == RECORD_RANK)
        *self->state = (RankFileState){true, false, (uint32_t)record->numbers[1]};
    self->state->complete = record->type == RECORD_END;
    return call_sites_take(&self->sites, record, error);
}

bool recording_file_inspect(const char *path, Places *places, RankFileState *state, Error *error) {
    *state = (RankFileState){0};
    FileInspection self = {state, {NULL, places}};
    RecordDecoder decoder = {path, inspect_record, &self};
    bool ok = records_read_file(&decoder, NULL, error);
    records_free(&decoder);
    call_sites_free(&self.sites);
    return ok;
}

typedef struct {
    FILE *stream;
    const TraceInfo *info;
    RecordDecoder parsing; /* the parser's visitor and its context */
} TableWriter;

static void put_number(FILE *stream, uint64_t value, bool shown) {
    if (shown)
        fprintf(stream, "%" PRIu64, value);
    fputc(',', stream);
}

static bool write_events(void *context, size_t worker, uint32_t source, const Event *events,
                         size_t count, Error *error) {
    (void)worker, (void)source, (void)error;
    const TableWriter *self = context;
    FILE *stream = self->stream;
    for (const Event *event = events; event < events + count; event++) {
        const char *name = names_text(self->info->names, event->name);
        bool is_state = event->kind == EVENT_STATE;
        fprintf(stream, "%" PRId64 ",%s,", event->time, event_kind_names[event->kind]);
        put_number(stream, (uint64_t)event->peer, event->peer >= 0);
        put_number(stream, (uint64_t)event->tag, event->tag > 0);
        put_number(stream, event->bytes, event->bytes > 0);
        put_number(stream, event->comm, event->comm > 0);
        put_number(stream, event->request, event->request > 0);
        put_number(stream, event->thread, event->thread > 0);
        csv_write_text(stream, is_state ? name : "");
        fputc(',', stream);
        csv_write_text(stream, is_state ? activity_names[event->activity] : name);
        fprintf(stream, ",%" PRId32 ",", event->rank);
        if (event->flags & EVENT_HAS_ID)
            fprintf(stream, "%" PRIu64, event->id);
        fputc('\n', stream);
    }
    return true;
}

static LineVerdict write_comments(void *context, const DecodedRecord *record, Error *error) {
    const TableWriter *self = context;
    if (record->type == RECORD_RANK)
        fprintf(self->stream,
                "# version: 1\n# nodes: %" PRId64 "\n# host %" PRId64 ": %s\n"
                "time_ns,event,peer,tag,bytes,comm,request,thread,op,name,node,id\n",
                record->numbers[1], record->numbers[0], record->text.start);
    if (record->type == RECORD_ALIVE)
        fprintf(self->stream, "# alive: %" PRId64 "\n", record->numbers[0]);
    if (record->type == RECORD_COMMENT)
        fprintf(self->stream, "%s\n", record->text.start);
    return self->parsing.visit(self->parsing.context, record, error);
}

static bool write_table(ReadState *shared, const char *path, const Gaps *gaps, TableWriter *writer,
                        Error *error) {
    ReaderContext *reader = reader_open(shared, (ReadSource){0, path, path, 0}, 0, error);
    RecordingParser *parser = reader ? recording_parser_new(reader, path, NULL, gaps, error) : NULL;
    bool ok = parser != NULL;
    if (ok) {
        RecordDecoder *decoder = recording_parser_decoder(parser);
        writer->parsing = *decoder;
        decoder->visit = write_comments;
        decoder->context = writer;
        ok = records_read_file(decoder, NULL, error) && reader_flush(reader, error);
    }
    if (ok && recording_parser_ended(parser))
        fputs("# end\n", writer->stream);
    recording_parser_free(parser);
    reader_free(reader);
    return ok;
}

bool recording_file_to_table(const char *path, const Gaps *gaps, const char *table_path,
                             Error *error) {
    TraceInfo info = {0};
    Output *output = output_open(table_path, error);
    TableWriter writer = {output ? output_stream(output) : NULL, &info};
    EventSink sink = {write_events, &writer};
    ReadState shared = {.sink = &sink};
    bool ok = output && trace_info_init(&info, error) &&
              (shared.metadata = metadata_new(&info, SOURCE_NONE, error)) &&
              write_table(&shared, path, gaps, &writer, error);
    metadata_free(shared.metadata);
    trace_info_free(&info);
    if (ok)
        return output_commit(output, error);
    output_discard(output);
    return false;
}
