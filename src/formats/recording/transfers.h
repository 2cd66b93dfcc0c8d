/* Makes messages of one rank's one-sided transfers. The target records nothing, so the origin's
 * file gives both ends, and those on the target belong to THREAD_REMOTE. */
#ifndef SEECUBE_FORMATS_RECORDING_TRANSFERS_H
#define SEECUBE_FORMATS_RECORDING_TRANSFERS_H

#include "base/map.h"
#include "formats/recording/records.h"

typedef struct {
    Event start; /* the origin's send or post */
    bool is_open;
} OpenTransfer;

/* The caller sets `reader`, and zeroes the rest. */
typedef struct {
    ReaderContext *reader;
    OpenTransfer *items; /* in the order of their starts */
    size_t count, capacity, open_count;
    Map positions; /* of the open ones, by request */
    uint64_t started;
} Transfers;

/* `start` is the origin's event: a send for a put, and a post for a get. */
bool transfers_start(Transfers *transfers, Event start, Error *error);

/* Completes the transfer that has the record's request. `*found` says whether one has. */
bool transfers_finish_request(Transfers *transfers, const DecodedRecord *record, bool *found,
                              Error *error);

/* Completes those that a RECORD_DONE with no request names. Any other record completes all. */
bool transfers_finish_many(Transfers *transfers, const DecodedRecord *record, Error *error);

void transfers_free(Transfers *transfers);

#endif
