/* What a recorded run shows about its messages: the link speed, and which of them wait for their
 * receives or hold up their senders. Private to src/predict. */
#ifndef SEECUBE_PREDICT_RECORDING_H
#define SEECUBE_PREDICT_RECORDING_H

#include "flight/link_speed.h"
#include "predict/program.h"

/* The caller sets the first three fields, which are borrowed, and zeroes the rest. */
typedef struct {
    const Trace *trace;
    const Model *model;
    const Progress *progress;
    Evidence *evidence;
    MessageReader *messages;
    LinkSpeed speed; /* as flights use it */
} RecordedRun;

/* Gives an empty program its protocol and the trace's messages. Close the run even on failure. */
bool recorded_run_read(RecordedRun *run, Program *program, Error *error);
void recorded_run_close(RecordedRun *run);

static inline const MessageRecord *recorded_run_record(const RecordedRun *run, MessageId id) {
    return (const MessageRecord *)evidence_records(run->evidence)->bytes + id;
}

/* The earliest time at which the message can have arrived. */
Nanos recorded_run_earliest_arrival(const RecordedRun *run, const Program *program,
                                    const Message *message);

#endif
