#include "predict/recording.h"

#include "flight/estimator.h"

enum { MESSAGES_PER_REPORT = 1 << 14 };

/* A send that lasts this share of its bytes' time on the wire did more than fill a buffer. */
#define SHARE_OF_WIRE_TIME 0.8

/* The bytes of the blocking sends that needed no post: of small messages, and of large ones. */
typedef struct {
    double slow[2], quick[2];
} SendTally;

static const Message *read_message(RecordedRun *run, MessageId id, const char *stage,
                                   Error *error) {
    uint64_t count = trace_info(run->trace)->message_count;
    return id % MESSAGES_PER_REPORT != 0 || progress_step(run->progress, stage, id, count, error)
               ? message_reader_get(run->messages, id, error)
               : NULL;
}

static bool estimate_speed(RecordedRun *run, Protocol protocol, Error *error) {
    const TraceInfo *info = trace_info(run->trace);
    run->speed = link_speed_of_model(run->model);
    if (run->speed.source == SPEED_MACHINE)
        return true;
    Estimator estimator = {0};
    bool ok =
        estimator_begin(&estimator, run->model, info, run->evidence, info->message_count, error);
    for (MessageId id = 0; ok && id < info->message_count; id++) {
        const Message *message = read_message(run, id, "Estimating the link speed", error);
        const MessageRecord *record = recorded_run_record(run, id);
        FlightBounds bounds =
            message ? flight_bounds(message, record, protocol) : (FlightBounds){0};
        ok = message && estimator_add(&estimator, message, record, &bounds, error);
    }
    if (ok) {
        estimator_settle(&estimator, NANOS_NEVER);
        run->speed = estimator_finish(&estimator);
    }
    estimator_free(&estimator);
    return ok;
}

/* A large message waits for its post, unless the run shows that it went before a late one. So does
 * a smaller one that is seen to have waited, as within a host, where the limit is often lower. */
static bool needs_post(const Message *message, const MessageRecord *record, Protocol protocol) {
    if (!(record->flags & EVIDENCE_POSTED) || (record->flags & EVIDENCE_BUFFERED) ||
        message->receive == NANOS_NEVER)
        return false;
    bool is_large =
        message->bytes >= protocol.rendezvous_bytes || (record->flags & EVIDENCE_SYNCHRONOUS);
    if (record->posted <= message->send)
        return is_large;
    return (is_large || !(record->flags & EVIDENCE_POST_GUESSED)) &&
           flight_bounds(message, record, protocol).start > message->send;
}

static void count_send(const RecordedRun *run, const Message *message, bool is_large,
                       SendTally *tally) {
    const MessageRecord *record = recorded_run_record(run, message->id);
    if (!(record->flags & EVIDENCE_SENDER_BLOCKED) ||
        link_is_bypassed(run->model, trace_info(run->trace), message))
        return;
    double wire = (double)link_wire_time(link_route_bandwidth(run->model, &run->speed, message),
                                         message->bytes);
    bool is_slow = (double)(record->sent - message->send) >= wire * SHARE_OF_WIRE_TIME &&
                   wire > (double)run->speed.latency;
    (is_slow ? tally->slow : tally->quick)[is_large] += (double)message->bytes;
}

/* On some machines a send returns only when its bytes have left, though it needs no post. */
static void mark_slow_sends(const RecordedRun *run, const SendTally *tally, Program *program) {
    bool blocks[] = {tally->slow[0] > tally->quick[0], tally->slow[1] > tally->quick[1]};
    for (uint32_t id = 0; (blocks[0] || blocks[1]) && id < program_message_count(program); id++) {
        ProgramMessage *message = program_message(program, id);
        if (blocks[message->bytes >= program->protocol.rendezvous_bytes] &&
            !(message->flags & MESSAGE_NEEDS_POST) &&
            !(recorded_run_record(run, id)->flags & EVIDENCE_BUFFERED))
            message->flags |= MESSAGE_BLOCKS_SENDER;
    }
}

static bool add_messages(RecordedRun *run, Program *program, Error *error) {
    SendTally tally = {0};
    for (MessageId id = 0; id < trace_info(run->trace)->message_count; id++) {
        const Message *message = read_message(run, id, "Reading messages", error);
        if (!message)
            return false;
        bool held = needs_post(message, recorded_run_record(run, id), program->protocol);
        if (message->receive != NANOS_NEVER && !run->model->on_one_host &&
            !link_is_bypassed(run->model, trace_info(run->trace), message))
            quickest_add(
                &program->quickest, message->bytes,
                placement_hops(&run->model->placement, message->source, message->destination),
                flight_known_end(message) - message->send);
        if (!held)
            count_send(run, message, message->bytes >= program->protocol.rendezvous_bytes, &tally);
        unsigned flags = (held ? MESSAGE_NEEDS_POST : 0U) |
                         (message->arrive != NANOS_NEVER ? MESSAGE_ARRIVES : 0U);
        if (!program_add_message(program, message, flags, &(uint32_t){0}, error))
            return false;
    }
    mark_slow_sends(run, &tally, program);
    return true;
}

/* A trace of nothing but collectives shows no protocol, though their sizes may be known. */
static bool infer_protocol(RecordedRun *run, Protocol *protocol, Error *error) {
    if (trace_info(run->trace)->message_count > 0)
        return protocol_of_trace(run->trace, run->evidence, run->progress, protocol, error);
    *protocol = protocol_infer(&(ProtocolTally){0}, true);
    return true;
}

bool recorded_run_read(RecordedRun *run, Program *program, Error *error) {
    return (run->evidence = evidence_new(trace_info(run->trace)->rank_count, error)) &&
           (run->messages = message_reader_new(run->trace, error)) &&
           evidence_read(run->evidence, run->trace, run->progress, error) &&
           infer_protocol(run, &program->protocol, error) &&
           estimate_speed(run, program->protocol, error) && add_messages(run, program, error);
}

void recorded_run_close(RecordedRun *run) {
    evidence_free(run->evidence);
    message_reader_free(run->messages);
}

Nanos recorded_run_earliest_arrival(const RecordedRun *run, const Program *program,
                                    const Message *message) {
    if (message->arrive != NANOS_NEVER)
        return message->arrive;
    Nanos start = message->send;
    if (program_message(program, (uint32_t)message->id)->flags & MESSAGE_NEEDS_POST)
        start = GREATER(start, recorded_run_record(run, message->id)->posted);
    return start + link_lone_time(run->model, trace_info(run->trace), &run->speed, message);
}
