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

static void describe_message(const Streams *streams, const Matches *matches, uint32_t at,
                             bool sizes, char *text) {
    const Envelope *envelope = streams_envelope(streams, at);
    Rank rank = streams_rank(streams, streams->records[at].stream);
    bool send = streams->records[at].kind == EVENT_SEND;
    text_append(text, FINDING_SIZE, "%s to %s, tag %d,",
                node_text(send ? rank : envelope->peer).text,
                node_text(send ? envelope->peer : rank).text, envelope->tag);
    if (sizes) {
        uint32_t receive = matches->items[streams_link(streams, at)].ends[END_RECEIVE];
        text_append(text, FINDING_SIZE, " %s bytes against %s,",
                    number_grouped(envelope->bytes).text,
                    number_grouped(streams_envelope(streams, receive)->bytes).text);
    }
}

static void describe_record(const TraceInfo *info, const Streams *streams, const Matches *matches,
                            ExampleStyle show, uint32_t at, char *text) {
    const EventRecord *record = &streams->records[at];
    ShortText node = node_text(streams_rank(streams, record->stream));
    if (show == SHOW_MESSAGE || show == SHOW_SIZES) {
        describe_message(streams, matches, at, show == SHOW_SIZES, text);
    } else if (show == SHOW_REGION) {
        Span name = span_of(names_text(info->names, streams_name(streams, record)));
        text_append(text, FINDING_SIZE, "'%.*s' on %s", SPAN_SHOWN(name), node.text);
    } else if (show == SHOW_ACTIVITY) {
        text_append(text, FINDING_SIZE, "%s enters %s", node.text,
                    activity_names[record->activity]);
    } else {
        text_append(text, FINDING_SIZE, "%s", node.text);
    }
    text_append(text, FINDING_SIZE, " at %s", nanos_brief(record->time - info->origin).text);
}

static bool report_anomaly(TraceInfo *info, const Streams *streams, const Matches *matches,
                           const Anomalies *anomalies, const AnomalyText *wording, Error *error) {
    AnomalyTally tally = anomalies_total(anomalies, wording->anomaly);
    if (tally.count == 0)
        return true;
    char examples[FINDING_SIZE] = "";
    for (size_t i = 0; i < LESSER(tally.count, TALLY_EXAMPLES); i++) {
        text_append(examples, sizeof examples, "%s", i > 0 ? "; " : "");
        if (wording->show == SHOW_NODE)
            text_append(examples, sizeof examples, "%s", node_text((Rank)tally.examples[i]).text);
        else
            describe_record(info, streams, matches, wording->show, tally.examples[i], examples);
    }
    return health_add(&info->health, wording->severity, error, "%s %s (%s%s). %s",
                      number_grouped(tally.count).text,
                      tally.count == 1 ? wording->one : wording->many, examples,
                      tally.count > TALLY_EXAMPLES ? "; and more" : "", wording->meaning);
}

bool report_anomalies(const Streams *streams, const Matches *matches, const Anomalies *anomalies,
                      TraceInfo *info, Error *error) {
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
            !report_anomaly(info, streams, matches, anomalies, wording, error))
            return false;
    return true;
}
