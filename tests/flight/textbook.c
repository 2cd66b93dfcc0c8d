#include "flight/textbook.h"

#include <math.h>

static bool crosses(const Network *network, const Transfer *transfer, ChannelId channel) {
    return transfer->moves &&
           route_crosses(route_between(network, transfer->from, transfer->to), channel);
}

/* What each transfer with no rate yet would get of what the others leave of a channel. */
static double equal_share(const Network *network, double speed, const Transfer *transfers,
                          size_t count, ChannelId channel) {
    double sharers = 0;
    speed *= network_capacity(network, channel);
    for (size_t i = 0; i < count; i++) {
        if (!crosses(network, &transfers[i], channel))
            continue;
        speed -= transfers[i].rate;
        sharers += transfers[i].rate == 0;
    }
    return sharers > 0 ? speed / sharers : HUGE_VAL;
}

double textbook_share(const Network *network, double speed, Transfer *transfers, size_t count) {
    for (size_t i = 0; i < count; i++)
        transfers[i].rate = 0;
    for (double soonest = HUGE_VAL;;) {
        double least = HUGE_VAL;
        ChannelId tightest = 0;
        for (ChannelId channel = 0; channel < network->channel_slots; channel++) {
            double share = equal_share(network, speed, transfers, count, channel);
            tightest = share < least ? channel : tightest;
            least = fmin(least, share);
        }
        if (least == HUGE_VAL)
            return soonest;
        for (size_t i = 0; i < count; i++) {
            if (transfers[i].rate == 0 && crosses(network, &transfers[i], tightest)) {
                transfers[i].rate = least;
                soonest = fmin(soonest, transfers[i].bytes_left / least);
            }
        }
    }
}

void textbook_advance(Transfer *transfers, size_t count, double time) {
    for (Transfer *each = transfers; each < transfers + count; each++) {
        if (!each->moves)
            continue;
        each->bytes_left -= each->rate * time;
        each->moves = each->bytes_left > 1e-6;
        each->bytes_left = each->moves ? each->bytes_left : 0;
    }
}
