#include "formats/mpi/collective_bytes.h"

/* The size of an int or a float. Few collectives move anything but multiples of it. */
enum { WORD_BYTES = 4 };

/* A block up to this size holds a few numbers, and three are as likely as four. */
enum { LARGEST_FEW_BYTES = 64 };

static uint64_t first_nonzero(uint64_t first, uint64_t second) {
    return first > 0 ? first : second;
}

uint64_t collective_bytes_as_recorded(const RecordedCollective *call) {
    return first_nonzero(call->sent, call->received);
}

/* TAU records one block of a regular form and of a reduce-scatter. For alltoallv it adds all that
 * is sent to all that is received, and for the other v forms it adds the blocks. */
uint64_t collective_bytes_of_tau(const RecordedCollective *call) {
    uint64_t members = first_nonzero(call->members, 1);
    switch (call->kind) {
    case COLLECTIVE_ALLTOALL:
        return call->is_irregular ? call->sent / 2 : call->sent * members;
    case COLLECTIVE_REDUCE_SCATTER:
        return call->sent * members;
    case COLLECTIVE_GATHER:
    case COLLECTIVE_ALLGATHER:
        return call->is_irregular ? call->sent / members : call->sent;
    default:
        return call->sent;
    }
}

/* Extrae records whole buffers, with two exceptions: what an alltoall sends and what a
 * reduce-scatter receives are one block. Older versions record no received size for an alltoall,
 * and reduce_scatter_block has no sent size. In place, the sent size is 0 or means nothing. */
uint64_t collective_bytes_of_extrae(const RecordedCollective *call) {
    uint64_t members = first_nonzero(call->members, 1), mean = call->received / members;
    switch (call->kind) {
    case COLLECTIVE_ALLTOALL:
        return call->is_irregular ? first_nonzero(call->sent, call->received)
                                  : first_nonzero(call->received, call->sent * members);
    case COLLECTIVE_REDUCE_SCATTER:
        return first_nonzero(call->sent, call->received * members);
    case COLLECTIVE_GATHER:
    case COLLECTIVE_ALLGATHER:
        return call->is_irregular || call->members == 0 ? first_nonzero(call->sent, mean)
                                                        : first_nonzero(mean, call->sent);
    default:
        return collective_bytes_as_recorded(call);
    }
}

/* EZTrace records the call's send and receive counts, or the sum of an array of them, also where
 * MPI ignores them: away from the root, and in place. An allgatherv that sends nothing is in place,
 * and gets the mean block. */
uint64_t collective_bytes_of_eztrace(const RecordedCollective *call) {
    if (call->members == 0)
        return collective_bytes_as_recorded(call);
    uint64_t own_block = call->is_irregular
                             ? first_nonzero(call->sent, call->received / call->members)
                             : call->received;
    switch (call->kind) {
    case COLLECTIVE_GATHER:
        return call->is_root ? own_block : call->sent;
    case COLLECTIVE_ALLGATHER:
        return own_block;
    case COLLECTIVE_SCATTER:
        if (!call->is_root)
            return call->received;
        return call->is_irregular ? call->sent : call->sent * call->members;
    case COLLECTIVE_ALLTOALL:
        return call->is_irregular ? call->sent : call->received * call->members;
    default:
        return collective_bytes_as_recorded(call);
    }
}

/* Score-P counts a block once for each rank that gets it, but leaves out the rank's copy to itself
 * if the call is in place. So a total is of one of two numbers of blocks. */
typedef struct {
    uint64_t total;
    uint64_t count, count_in_place; /* neither is 0 */
} Blocks;

/* How well a total divides into equal blocks: 0 not at all, 1 into bytes, 2 into words. */
static int fit(uint64_t total, uint64_t count) {
    return total % count != 0 ? 0 : total / count % WORD_BYTES != 0 ? 1 : 2;
}

static int fit_in_place(Blocks blocks) {
    return fit(blocks.total, blocks.count_in_place) - fit(blocks.total, blocks.count);
}

typedef struct {
    InPlaceHistory *history;
    uint64_t site; /* the calling function and the operation */
    bool in_place, is_guess;
} InPlaceDecision;

/* Decides a total that fits both cases. If earlier calls do not help, the block size with more
 * factors of two wins. That test says nothing if both sizes are small, or one is twice the other,
 * as with two members. The call is then taken not to be in place, which is more common. */
static void decide_by_history(InPlaceDecision *decision, Blocks blocks) {
    uint64_t plain = blocks.total / blocks.count, in_place = blocks.total / blocks.count_in_place;
    bool seen_plain = map_find(&decision->history->blocks, plain) != NULL;
    bool seen_in_place = map_find(&decision->history->blocks, in_place) != NULL;
    const uint64_t *last = map_find(&decision->history->in_place, decision->site);
    if (seen_plain != seen_in_place) {
        decision->in_place = seen_in_place;
    } else if (last) {
        decision->in_place = *last != 0;
    } else {
        decision->in_place = plain > LARGEST_FEW_BYTES && in_place != 2 * plain &&
                             __builtin_ctzll(in_place) > __builtin_ctzll(plain);
        decision->is_guess = true;
    }
}

/* The reading that gives whole words wins. If both fit equally well, the earlier calls of the rank
 * decide, and failing that the call is counted as a guess. */
static bool find_block(InPlaceDecision *decision, Blocks blocks, uint64_t *block, Error *error) {
    int preference = fit_in_place(blocks);
    decision->in_place = preference > 0;
    if (preference == 0 && blocks.total > 0 && blocks.total % blocks.count == 0)
        decide_by_history(decision, blocks);
    *block = blocks.total / (decision->in_place ? blocks.count_in_place : blocks.count);
    return preference == 0 ||
           (map_put(&decision->history->blocks, *block, 1, error) &&
            map_put(&decision->history->in_place, decision->site, decision->in_place, error));
}

/* Whether a scan's sent and received sizes can be so many equal blocks in all. */
static bool scan_fits(const RecordedCollective *call, uint64_t count) {
    uint64_t total = call->sent + call->received;
    return total >= count && total % count == 0 && call->sent % (total / count) == 0;
}

/* Member i sends n - i blocks and receives i + 1, or one fewer of each in place and in an exscan.
 * Only the sizes of the middle member can fit both. */
static bool find_scan_block(InPlaceDecision *decision, const RecordedCollective *call,
                            uint64_t *block, Error *error) {
    Blocks blocks = {call->sent + call->received, call->members + UINT64_C(1), call->members - 1};
    bool plain = call->sent > 0 && call->received > 0 && scan_fits(call, blocks.count);
    if (plain && scan_fits(call, blocks.count_in_place))
        return find_block(decision, blocks, block, error);
    *block = blocks.total / (plain ? blocks.count : blocks.count_in_place);
    return true;
}

/* Unequal blocks divide either way by chance, so only a symmetric exchange is read as in place. */
static uint64_t alltoallv_bytes(const RecordedCollective *call, Blocks sent) {
    bool in_place = call->members > 2 && call->sent == call->received && fit_in_place(sent) > 0;
    return in_place ? call->sent + call->sent / sent.count_in_place : call->sent;
}

static bool convert_score_p(InPlaceDecision *decision, const RecordedCollective *call,
                            uint64_t *bytes, Error *error) {
    uint64_t members = call->members, others = members - 1, block;
    Blocks sent = {call->sent, members, others}, received = {call->received, members, others};
    switch (call->kind) {
    case COLLECTIVE_BROADCAST:
        *bytes = first_nonzero(call->received, call->sent / others);
        return true;
    case COLLECTIVE_REDUCE:
    case COLLECTIVE_GATHER:
        *bytes = first_nonzero(call->sent, call->received / others);
        return true;
    case COLLECTIVE_SCATTER:
        *bytes = call->received == 0 ? call->sent + call->sent / others
                                     : collective_bytes_as_recorded(call);
        return true;
    case COLLECTIVE_ALLREDUCE:
    case COLLECTIVE_ALLGATHER:
        return find_block(decision, sent, bytes, error);
    case COLLECTIVE_SCAN:
        return find_scan_block(decision, call, bytes, error);
    case COLLECTIVE_ALLTOALL:
    case COLLECTIVE_REDUCE_SCATTER:
        if (call->is_irregular) {
            *bytes = alltoallv_bytes(call, sent);
            return true;
        }
        if (!find_block(decision, received, &block, error))
            return false;
        *bytes = call->sent + (decision->in_place ? block : 0);
        return true;
    default:
        return true;
    }
}

bool collective_bytes_of_score_p(const RecordedCollective *call, NameId caller,
                                 InPlaceHistory *history, ScorePBytes *result, Error *error) {
    InPlaceDecision decision = {history, (uint64_t)caller << 8 | call->kind};
    result->bytes = collective_bytes_as_recorded(call);
    bool ok = call->members < 2 || convert_score_p(&decision, call, &result->bytes, error);
    result->is_guess = decision.is_guess;
    return ok;
}

void in_place_history_free(InPlaceHistory *history) {
    map_free(&history->blocks);
    map_free(&history->in_place);
}
