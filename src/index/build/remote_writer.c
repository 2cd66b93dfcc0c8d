/* In each exchange the leader sends a request to the assistant, and gets what that wrote for the
 * request before. So both work at once. Any other processes only take part in the exchanges. */
#include "index/build/remote_writer.h"

#include "base/memory.h"
#include "index/format/stream.h"
#include "trace/sct/layout.h"

#include <stdlib.h>
#include <string.h>

/* A batch takes some milliseconds, which is long beside an exchange and evens out the two sides. */
enum { ASSISTANT = 1, BLOCKS_PER_BATCH = 512 };

typedef enum {
    REQUEST_BEGIN, /* then a ModelOutline, the trace's choices and its info */
    REQUEST_ADD,   /* then the link speed, and blocks of changes, each after its size */
    REQUEST_ADD_LAST,
    REQUEST_LEAVE, /* it goes to all processes */
} WriterRequest;

/* What the trace's info does not tell about the model. */
typedef struct {
    uint64_t key, choices_size;
    AlgorithmChoice algorithms;
    bool model_flights, model_collectives;
} ModelOutline;

struct RemoteWriter {
    Mailbox mailbox;
    const FlightBasis *basis;
    IndexWriter *writer;
    Scratch blocks;
    size_t block_count;
    Nanos time; /* of the last change */
};

static bool put_request(Scratch *out, WriterRequest request, Error *error) {
    return scratch_append(out, &request, sizeof request, error);
}

static bool put_leave(Mailbox *mailbox, Error *error) {
    for (uint32_t other = 1; other < mailbox->group->size; other++)
        if (!put_request(&mailbox->out[other], REQUEST_LEAVE, error))
            return false;
    return true;
}

static bool exchange(RemoteWriter *self, Error *error) {
    if (!mailbox_exchange(&self->mailbox, error))
        return false;
    mailbox_clear(&self->mailbox);
    Parcel written = self->mailbox.in[ASSISTANT];
    return written.size == 0 || index_writer_import(self->writer, written, error);
}

static bool send_model(RemoteWriter *self, const TraceInfo *info, const Model *model,
                       Error *error) {
    Scratch *out = &self->mailbox.out[ASSISTANT];
    ModelOutline outline = {model->key, info->choices_size, model->algorithms, model->model_flights,
                            model->model_collectives};
    return put_request(out, REQUEST_BEGIN, error) &&
           scratch_append(out, &outline, sizeof outline, error) &&
           (!info->choices || scratch_append(out, info->choices, info->choices_size, error)) &&
           sct_encode_info(info, out, error) && exchange(self, error);
}

RemoteWriter *remote_writer_new(Group *group, const TraceInfo *info, const Model *model,
                                const FlightBasis *basis, IndexWriter *writer, Error *error) {
    RemoteWriter *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->basis = basis;
    self->writer = writer;
    if (mailbox_init(&self->mailbox, group, error) && send_model(self, info, model, error))
        return self;
    remote_writer_free(self);
    return NULL;
}

void remote_writer_free(RemoteWriter *self) {
    if (!self)
        return;
    mailbox_free(&self->mailbox);
    scratch_free(&self->blocks);
    free(self);
}

static bool send_batch(RemoteWriter *self, WriterRequest request, Error *error) {
    Scratch *out = &self->mailbox.out[ASSISTANT];
    size_t size = self->blocks.size;
    self->blocks.size = self->block_count = 0;
    return put_request(out, request, error) &&
           scratch_append(out, &self->basis->speed, sizeof self->basis->speed, error) &&
           (size == 0 || scratch_append(out, self->blocks.bytes, size, error)) &&
           exchange(self, error);
}

bool remote_writer_add(void *context, const Change *changes, size_t count, Error *error) {
    RemoteWriter *self = context;
    size_t start = self->blocks.size, size;
    uint8_t *out = scratch_extend(&self->blocks, sizeof size + stream_most_bytes(count), error);
    if (!out)
        return false;
    uint8_t *block = out + sizeof size;
    size = (size_t)(stream_put_changes(block, changes, count, self->time) - block);
    memcpy(out, &size, sizeof size);
    self->blocks.size = start + sizeof size + size;
    self->time = changes[count - 1].time;
    return ++self->block_count < BLOCKS_PER_BATCH || send_batch(self, REQUEST_ADD, error);
}

bool remote_writer_finish(RemoteWriter *self, Error *error) {
    return send_batch(self, REQUEST_ADD_LAST, error) && put_leave(&self->mailbox, error) &&
           exchange(self, error);
}

bool remote_writer_decline(Group *group, Error *error) {
    Mailbox mailbox;
    bool ok = mailbox_init(&mailbox, group, error) && put_leave(&mailbox, error) &&
              mailbox_exchange(&mailbox, error);
    mailbox_free(&mailbox);
    return ok;
}

/* Zeroed, it may be freed. */
typedef struct {
    Scratch choices;
    TraceInfo info;
    Model model;
    FlightBasis basis; /* only its speed is known */
    IndexWriter *writer;
    Nanos time; /* of the last change */
} IndexAssistant;

static bool fail_to_agree(Error *error) {
    return FAIL(error, "process %d cannot follow process 0; all must run the same Seecube",
                ASSISTANT);
}

static bool begin_assisting(IndexAssistant *self, Parcel parcel, Error *error) {
    ModelOutline outline;
    parcel_take(&parcel, &outline, sizeof outline);
    const void *choices = parcel_skip(&parcel, outline.choices_size);
    VarintReader reader = {parcel.bytes, (const uint8_t *)parcel.bytes + parcel.size, false};
    if ((outline.choices_size > 0 &&
         !scratch_append(&self->choices, choices, outline.choices_size, error)) ||
        !trace_info_init(&self->info, error) || !sct_decode_info(&reader, &self->info, error))
        return false;
    if (reader.overrun)
        return fail_to_agree(error);
    self->info.choices = self->choices.bytes;
    self->info.choices_size = self->choices.size;
    ModelOptions options = {.model_flights = outline.model_flights,
                            .model_collectives = outline.model_collectives};
    if (!model_build(&options, &self->info, &self->model, error))
        return false;
    self->model.algorithms = outline.algorithms;
    self->model.key = model_key(&self->model);
    if (self->model.key != outline.key)
        return fail_to_agree(error);
    self->writer = index_writer_new(&self->info, &self->model, &self->basis, error);
    return self->writer != NULL;
}

static bool add_batch(IndexAssistant *self, Parcel parcel, Error *error) {
    Change changes[BLOCK_CHANGES];
    parcel_take(&parcel, &self->basis.speed, sizeof self->basis.speed);
    for (size_t size; parcel.size > 0;) {
        parcel_take(&parcel, &size, sizeof size);
        const uint8_t *block = parcel_skip(&parcel, size);
        size_t count = stream_get_changes((VarintReader){block, block + size, false}, self->time,
                                          self->info.rank_count, changes);
        if (count == 0)
            return fail_to_agree(error);
        self->time = changes[count - 1].time;
        if (!index_writer_add(self->writer, changes, count, error))
            return false;
    }
    return true;
}

static bool serve(IndexAssistant *self, WriterRequest request, Parcel parcel, Scratch *reply,
                  Error *error) {
    if (request == REQUEST_BEGIN)
        return begin_assisting(self, parcel, error);
    return add_batch(self, parcel, error) &&
           (request != REQUEST_ADD_LAST || index_writer_end_changes(self->writer, error)) &&
           index_writer_export(self->writer, reply, error);
}

static bool serve_all(IndexAssistant *self, Mailbox *mailbox, const Progress *progress,
                      Error *error) {
    while (progress_step(progress, "Indexing", 0, 1, error) && mailbox_exchange(mailbox, error)) {
        mailbox_clear(mailbox);
        Parcel parcel = mailbox->in[0];
        if (parcel.size == 0)
            continue;
        WriterRequest request;
        parcel_take(&parcel, &request, sizeof request);
        if (request == REQUEST_LEAVE)
            return true;
        if (!serve(self, request, parcel, &mailbox->out[0], error))
            break;
    }
    return false;
}

bool index_assist(Group *group, const Progress *progress, Error *error) {
    IndexAssistant self = {0};
    Mailbox mailbox;
    bool ok = mailbox_init(&mailbox, group, error) && serve_all(&self, &mailbox, progress, error);
    mailbox_free(&mailbox);
    index_writer_free(self.writer);
    model_free(&self.model);
    trace_info_free(&self.info);
    scratch_free(&self.choices);
    return ok;
}
