/* Fits transfers whose starts and ends are known into the capacity of their channels.
 *
 * Their bytes move evenly unless that would overload a channel. If it would, all transfers that are
 * tied to it by shared channels share the links backwards in time, each from its end until its
 * bytes are used up. The time that is left over at its start is its wait. That finds the true rates
 * both where links are shared fairly and where they carry one message at a time, without knowing
 * which. Transfers that do not fit are given more weight, and the sharing is repeated. */
#ifndef SEECUBE_FLIGHT_LINK_FIT_H
#define SEECUBE_FLIGHT_LINK_FIT_H

#include "base/storage/scratch.h"
#include "flight/rate_curve.h"
#include "network/network.h"

typedef struct {
    Nanos start, end; /* `start` is before `end` */
    uint64_t bytes;   /* above 0 */
    NodeId from, to;
} TimedTransfer;

typedef struct LinkFit LinkFit;

/* `bandwidth` is that of a channel of capacity 1, in bytes a second. Work is rationed by the
 * number of transfers that are `expected` in all calls. The network must outlive it. */
LinkFit *link_fit_new(const Network *network, double bandwidth, uint64_t expected, Error *error);
void link_fit_free(LinkFit *fit);

/* Fits transfers that overlap none of other calls. They must last until the next call. */
bool link_fit_solve(LinkFit *fit, const TimedTransfer *transfers, uint32_t count, Error *error);

/* Whether some transfer so far has not fitted. The bytes that it had left over move evenly. */
bool link_fit_has_overload(const LinkFit *fit);

/* Appends the RatePoints of a transfer of the last call, with `offset` added to their bytes. */
bool link_fit_append_points(const LinkFit *fit, uint32_t transfer, uint64_t offset, Scratch *points,
                            Error *error);

#endif
