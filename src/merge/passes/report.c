#include "merge/passes/report.h"

#include "base/memory.h"
#include "text/times.h"

enum { FINDING_SIZE = 1024 };

typedef enum {
    SHOW_MESSAGE,
    SHOW_SIZES,
    SHOW_MOMENT,
    SHOW_REGION,
    SHOW_ACTIVITY,
    SHOW_NODE
} ExampleStyle;

typedef struct {
    Anomaly anomaly;
    Severity severity;
    ExampleStyle show;
    const char *one, *many; /* after the number */
    const char *meaning;
} AnomalyText;

static const AnomalyText wordings[] = {
    {ANOMALY_UNMATCHED_SEND, FINDING_WARNING, SHOW_MESSAGE, "unmatched send was never received",
     "unmatched sends were never received",
     "Such a message flies for a modelled time, then stays in its destination's queue."},
    {ANOMALY_UNMATCHED_RECEIVE, FINDING_WARNING, SHOW_MESSAGE, "unmatched receive was never sent",
     "unmatched receives were never sent", "Such a message shows on no channel and in no count."},
    {ANOMALY_UNMATCHED_ARRIVAL, FINDING_WARNING, SHOW_MESSAGE, "arrival has no send",
     "arrivals have no send", "Such a message shows on no channel."},
    {ANOMALY_NO_DESTINATION, FINDING_WARNING, SHOW_MOMENT, "send names no destination",
     "sends name no destination", "Such a message counts as sent to self, and crosses no channel."},
    {ANOMALY_SIZE, FINDING_WARNING, SHOW_SIZES, "message differs in size between send and receive",
     "messages differ in size between send and receive",
     "The sender's size is shown; if a record was lost, the pairs may be wrong."},
    {ANOMALY_REVERSED, FINDING_WARNING, SHOW_MESSAGE, "message runs backwards in time",
     "messages run backwards in time",
     "Clocks were left as they are, so such a message is shown as received at its send."},
    {ANOMALY_WRONG_MATCH, FINDING_WARNING, SHOW_MESSAGE,
     "wrong match was undone, as it closed a causal cycle or fitted no clock",
     "wrong matches were undone, as they closed causal cycles or fitted no clock",
     "A record was probably lost; the receive is left unmatched, and moves no clock."},
    {ANOMALY_WRONG_COLLECTIVE, FINDING_WARNING, SHOW_MOMENT, "collective closed a causal cycle",
     "collectives closed causal cycles",
     "It was not used to align clocks, so a node may seem to leave it before another enters."},
    {ANOMALY_STEP_BACK, FINDING_WARNING, SHOW_MOMENT, "time a clock steps back",
     "times a clock steps back",
     "Events keep the order of the input, and the times around the step are inferred."},
    {ANOMALY_JUMP, FINDING_WARNING, SHOW_MOMENT, "clock jump was taken out",
     "clock jumps were taken out", "The length of the interval that held it is inferred."},
    {ANOMALY_MISSING, FINDING_WARNING, SHOW_NODE, "node is missing, with no events",
     "nodes are missing, with no events",
     "Such a node shows no activity, and nothing that it sent is drawn."},
    {ANOMALY_STOPS_EARLY, FINDING_WARNING, SHOW_MOMENT,
     "node stops early, while others still talk to it",
     "nodes stop early, while others still talk to them",
     "The record may be cut off; later traffic from there is not drawn."},
    {ANOMALY_ENDS_WAITING, FINDING_WARNING, SHOW_ACTIVITY, "node ends inside a wait or a call",
     "nodes end inside a wait or a call",
     "Such a node is shown there to the end: a deadlock, or a run that was killed."},
    {ANOMALY_OPEN_REGION, FINDING_WARNING, SHOW_REGION, "region is left open",
     "regions are left open", "Such a region lasts to the end of its node's record."},
    {ANOMALY_MISNESTED, FINDING_NOTE, SHOW_REGION, "leave does not close the innermost region",
     "leaves do not close the innermost region",
     "It closes only the region that it names, if that is open."},
    {ANOMALY_WITHDRAWN, FINDING_NOTE, SHOW_MOMENT, "send was cancelled", "sends were cancelled",
     "A cancelled send is not counted or drawn."},
};

typedef struct {
    Group *group;
    const Streams *streams;
    const Matches *matches;
    const Anomalies *anomalies;
    TraceInfo *info;
    uint64_t received_bytes[TALLY_EXAMPLES]; /* of this process's examples of ANOMALY_SIZE */
} AnomalyReport;

static const MessageMatch *match_of(const AnomalyReport *self, uint32_t send) {
    return &self->matches->items[streams_link(self->streams, send)];
}

/* The receives may be in other processes. */
static bool find_received_bytes(AnomalyReport *self, Error *error) {
    const Streams *streams = self->streams;
    AnomalyTally tally = anomalies_total(self->anomalies, ANOMALY_SIZE);
    size_t count = LESSER(tally.count, TALLY_EXAMPLES);
    Mailbox questions = {0}, answers = {0};
    bool ok =
        mailbox_init(&questions, self->group, error) && mailbox_init(&answers, self->group, error);
    for (size_t i = 0; ok && i < count; i++) {
        const MessageMatch *match = match_of(self, tally.examples[i]);
        ok = scratch_append(&questions.out[streams->owners[match->destination]],
                            &match->ends[END_RECEIVE], sizeof(uint32_t), error);
    }
    ok = ok && mailbox_exchange(&questions, error);
    for (uint32_t other = 0, receive; ok && other < self->group->size; other++) {
        while (ok && questions.in[other].size > 0) {
            parcel_take(&questions.in[other], &receive, sizeof receive);
            uint64_t bytes = streams_bytes(streams, receive);
            ok = scratch_append(&answers.out[other], &bytes, sizeof bytes, error);
        }
    }
    ok = ok && mailbox_exchange(&answers, error);
    for (size_t i = 0; ok && i < count; i++)
        parcel_take(&answers.in[streams->owners[match_of(self, tally.examples[i])->destination]],
                    &self->received_bytes[i], sizeof(uint64_t));
    mailbox_free(&questions);
    mailbox_free(&answers);
    return ok;
}

static void describe_record(const AnomalyReport *self, ExampleStyle show, uint32_t at,
                            size_t example, char *text) {
    Event event = streams_event(self->streams, &self->streams->records[at]);
    ShortText node = node_text(event.rank);
    if (show == SHOW_MESSAGE || show == SHOW_SIZES) {
        bool send = event.kind == EVENT_SEND;
        text_append(text, FINDING_SIZE, "%s to %s, tag %d,",
                    node_text(send ? event.rank : event.peer).text,
                    node_text(send ? event.peer : event.rank).text, event.tag);
    } else if (show == SHOW_REGION) {
        Span name = span_of(names_text(self->info->names, event.name));
        text_append(text, FINDING_SIZE, "'%.*s' on %s", SPAN_SHOWN(name), node.text);
    } else if (show == SHOW_ACTIVITY) {
        text_append(text, FINDING_SIZE, "%s enters %s", node.text, activity_names[event.activity]);
    } else {
        text_append(text, FINDING_SIZE, "%s", node.text);
    }
    if (show == SHOW_SIZES)
        text_append(text, FINDING_SIZE, " %s bytes against %s,", number_grouped(event.bytes).text,
                    number_grouped(self->received_bytes[example]).text);
    text_append(text, FINDING_SIZE, " at %s", nanos_brief(event.time - self->info->origin).text);
}

/* Each process describes its own, and the leader keeps the first few. */
static bool list_examples(const AnomalyReport *self, const AnomalyText *wording, char *list,
                          Error *error) {
    AnomalyTally tally = anomalies_total(self->anomalies, wording->anomaly);
    Scratch texts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < LESSER(tally.count, TALLY_EXAMPLES); i++) {
        char text[FINDING_SIZE] = "";
        if (wording->show == SHOW_NODE)
            text_append(text, sizeof text, "%s", node_text((Rank)tally.examples[i]).text);
        else
            describe_record(self, wording->show, tally.examples[i], i, text);
        ok = parcel_put_text(&texts, text, error);
    }
    ok = ok && group_gather(self->group, &texts, error);
    Parcel rest = {texts.bytes, texts.size};
    for (size_t i = 0; ok && i < TALLY_EXAMPLES && rest.size > 0; i++)
        text_append(list, FINDING_SIZE, "%s%s", i > 0 ? "; " : "", parcel_take_text(&rest));
    scratch_free(&texts);
    return ok;
}

static bool report_anomaly(AnomalyReport *self, const AnomalyText *wording, Error *error) {
    uint64_t count;
    char examples[FINDING_SIZE] = "";
    return anomalies_count(self->anomalies, wording->anomaly, self->group, &count, error) &&
           (count == 0 ||
            ((wording->show != SHOW_SIZES || find_received_bytes(self, error)) &&
             list_examples(self, wording, examples, error) &&
             health_add(&self->info->health, wording->severity, error, "%s %s (%s%s). %s",
                        number_grouped(count).text, count == 1 ? wording->one : wording->many,
                        examples, count > TALLY_EXAMPLES ? "; and more" : "", wording->meaning)));
}

bool report_anomalies(const PassRunner *runner, const Matches *matches, const Anomalies *anomalies,
                      TraceInfo *info, Error *error) {
    AnomalyReport self = {runner->group, runner->streams, matches, anomalies, info};
    bool no_receives = info->flags & TRACE_NO_RECEIVES && info->health.matched == 0;
    if (info->message_count == 0) {
        bool has_collectives = info->collective_count > 0;
        if (!health_add(&info->health, has_collectives ? FINDING_NOTE : FINDING_WARNING, error,
                        "The trace has no messages. %s.",
                        has_collectives ? "Channels can show only the traffic of its collectives"
                                        : "Channels stay empty; only what the nodes do is shown"))
            return false;
    } else if (no_receives &&
               !health_add(&info->health, FINDING_WARNING, error,
                           "Receives were not recorded: the trace has %s send%s and no receives. "
                           "Each message is shown as an inferred flight, and no queue builds up.",
                           number_grouped(info->message_count).text,
                           number_plural(info->message_count))) {
        return false;
    }
    if (info->byte_count == UINT64_MAX &&
        !health_add(&info->health, FINDING_WARNING, error,
                    "The sizes add up to 2^64 bytes or more, so some cannot be real. Totals of "
                    "bytes, and rates, are wrong."))
        return false;
    for (const AnomalyText *wording = wordings; wording < wordings + COUNT_OF(wordings); wording++)
        if (!(no_receives && wording->anomaly == ANOMALY_UNMATCHED_SEND) &&
            !report_anomaly(&self, wording, error))
            return false;
    return true;
}
