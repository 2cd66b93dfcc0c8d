#include "formats/paje/simgrid.h"

#include "base/hints.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { NO_ACTOR = -1, PROC_NULL = -666, PUT_TAG = -6666 };

SimgridCall simgrid_call_named(Span name) {
    static const char *const names[] = {
        [SIMGRID_SEND] = "Send Bsend Ssend Isend Ibsend Issend",
        [SIMGRID_SENDRECV] = "Sendrecv Isendrecv",
        [SIMGRID_START] = "Start Startall",
        [SIMGRID_IRECV] = "Irecv",
        [SIMGRID_WAIT] = "Wait",
        [SIMGRID_WAITANY] = "Waitany",
        [SIMGRID_WAITALL] = "Waitall",
        [SIMGRID_TEST] = "Test Testany Testall Testsome",
    };
    if (!span_starts_with(name, "PMPI_"))
        return SIMGRID_OTHER_CALL;
    Span stem = {name.start + 5, name.length - 5};
    for (unsigned call = 0; call < COUNT_OF(names); call++)
        for (Span rest = span_of(names[call]), word; span_next_word(&rest, &word);)
            if (word.length == stem.length && memcmp(word.start, stem.start, stem.length) == 0)
                return (SimgridCall)call;
    return SIMGRID_OTHER_CALL;
}

void simgrid_read_comment(Simgrid *simgrid, Span line) {
    static const char start[] = "#This file was generated using SimGrid-";
    static const char *const naming_ranks[] = {"3.32", "3.33", "3.34", "3.35"};
    if (!span_starts_with(line, start))
        return;
    simgrid->is_writer = true;
    Span version = {line.start + sizeof start - 1, line.length - (sizeof start - 1)};
    for (size_t i = 0; i < COUNT_OF(naming_ranks); i++)
        if (span_starts_with(version, naming_ranks[i]))
            simgrid->sendrecv_names_ranks = SIMGRID_YES;
}

/* For other versions, the file is searched for evidence. No actor is 0, so a key with that peer
 * names a rank. */
NOT_INLINED bool find_how_sendrecv_names_peers(Simgrid *simgrid, Error *error) {
    LineReader *lines = lines_open(simgrid->path, error);
    if (!lines)
        return false;
    PajeDigester digester = {0};
    Line line;
    Next next;
    bool found = false;
    while (!found && (next = lines_next(lines, &line, error)) == NEXT_ITEM) {
        PajeDigest link;
        LinePlace place = {0, (uint32_t)line.text.length};
        LineRun run = {1, line.number, line.text.start, &place, .unfinished = line.unfinished};
        paje_digest_lines(&digester, &run, &link);
        found =
            link.is_complete && link.has_actors && link.actors[link.event == PAJE_START_LINK] == 0;
    }
    paje_syntax_free(&digester.syntax);
    lines_close(lines);
    simgrid->sendrecv_names_ranks = found ? SIMGRID_YES : SIMGRID_NO;
    return found || next == NEXT_END;
}

static bool correct_sendrecv_peer(Simgrid *simgrid, int32_t *actor, Error *error) {
    simgrid->has_sendrecv = true;
    if (simgrid->sendrecv_names_ranks == SIMGRID_UNKNOWN &&
        !find_how_sendrecv_names_peers(simgrid, error))
        return false;
    *actor += simgrid->sendrecv_names_ranks == SIMGRID_YES && *actor >= 0 && *actor < INT32_MAX;
    return true;
}

static inline Rank rank_of_actor(const Simgrid *simgrid, int32_t actor) {
    return actor >= 1 && (size_t)actor <= simgrid->rank_count ? actor - 1 : RANK_NONE;
}

/* The rank that MPI_Start meant, if its communicator was MPI_COMM_WORLD or a copy of that. */
static Rank rank_meant_by_start(const Simgrid *simgrid, int32_t actor) {
    if (actor == NO_ACTOR)
        return (Rank)simgrid->rank_count - 1;
    return actor > 1 ? rank_of_actor(simgrid, actor - 1) : RANK_NONE;
}

bool simgrid_add_ranks(Simgrid *simgrid, size_t count, Error *error) {
    if (!ARRAY_RESERVE(simgrid->ranks, simgrid->rank_capacity, count, error) ||
        !receives_add_ranks(&simgrid->receives, count, error))
        return false;
    while (simgrid->rank_count < count)
        simgrid->ranks[simgrid->rank_count++] = (SimgridRank){0};
    return true;
}

/* Gives each send that names no peer the destination in its key, or else none. */
static bool readdress_sends(Simgrid *simgrid, bool as_written, Error *error) {
    OpenSends *sends = &simgrid->receives.sends;
    for (Rank rank = 0; (size_t)rank < simgrid->rank_count; rank++) {
        size_t count = 0;
        for (uint32_t at = open_sends_first(sends, SENDS_FROM_RANK, rank); at; count++)
            at = open_sends_next(sends, SENDS_FROM_RANK, rank, at);
        for (; count > 0; count--) {
            OpenSend send = *open_sends_take(sends, open_sends_first(sends, SENDS_FROM_RANK, rank));
            send.destination = as_written ? rank_of_actor(simgrid, send.written_actor) : RANK_NONE;
            if (!open_sends_add(sends, &send, error))
                return false;
        }
    }
    return true;
}

/* With internals MPI_Start writes no link of its own, so the keys that came in it were right. */
static inline bool detect_internals(Simgrid *simgrid, Error *error) {
    if (simgrid->has_internals != SIMGRID_UNKNOWN || !simgrid->is_writer)
        return true;
    simgrid->has_internals = SIMGRID_YES;
    return readdress_sends(simgrid, true, error);
}

static inline bool is_internal_tag(int32_t tag) {
    return tag < 0 && tag != SIMGRID_ANY_TAG && tag != PUT_TAG;
}

static bool skip_repeat(Simgrid *simgrid, Error *error) {
    simgrid->repeat_count++;
    return detect_internals(simgrid, error);
}

static bool skip_null_peer(const Simgrid *simgrid, Rank rank, Error *error) {
    const Threads *threads = simgrid->receives.threads;
    return reader_skip_null_peer(threads->reader, rank, threads->line, error);
}

/* With internals MPI_Waitall writes each end as it comes, and all of them again as it returns. */
static bool deliver_waitall(Simgrid *simgrid, Rank rank, bool has_returned, Nanos time,
                            Error *error) {
    SimgridRank *own = &simgrid->ranks[rank];
    uint32_t count = own->end_count;
    own->end_count = 0;
    if (count == 0)
        return true;
    if (count % 2 == 0 &&
        (own->ends[0].time < time || count > simgrid->receives.ranks[rank].post_count) &&
        has_returned && !detect_internals(simgrid, error))
        return false;
    if (has_returned && simgrid->has_internals == SIMGRID_YES) {
        simgrid->repeat_count += count - count / 2;
        count /= 2;
    }
    receives_end_posts(&simgrid->receives, rank, count);
    for (uint32_t i = 0; i < count; i++)
        if (!receives_deliver(&simgrid->receives, own->thread, rank, own->ends[i], true, error))
            return false;
    return true;
}

static inline bool holds_ends(const Simgrid *simgrid, const SimgridRank *own) {
    return own->call == SIMGRID_WAITALL && own->is_open && simgrid->is_writer;
}

bool simgrid_enter(Simgrid *simgrid, Rank rank, SimgridCall call, Nanos time, Error *error) {
    SimgridRank *own = &simgrid->ranks[rank];
    if (holds_ends(simgrid, own) && !deliver_waitall(simgrid, rank, false, time, error))
        return false;
    own->call = (uint8_t)call;
    own->is_open = true;
    own->entry = time;
    own->start_count = own->end_count = 0;
    return call != SIMGRID_IRECV || !simgrid->is_writer ||
           receives_post(&simgrid->receives, rank, time, error);
}

bool simgrid_leave(Simgrid *simgrid, Rank rank, Nanos time, Error *error) {
    SimgridRank *own = &simgrid->ranks[rank];
    bool ok = !holds_ends(simgrid, own) || deliver_waitall(simgrid, rank, true, time, error);
    if (own->call == SIMGRID_TEST && simgrid->has_internals != SIMGRID_YES)
        receives_end_test(&simgrid->receives, rank, time);
    own->is_open = false;
    return ok;
}

bool simgrid_start_link(Simgrid *simgrid, Thread *thread, Event *send, int32_t actor,
                        uint64_t *next_id, Error *error) {
    SimgridRank *own = &simgrid->ranks[send->rank];
    SimgridCall call = own->is_open && send->tag >= 0 ? own->call : SIMGRID_OTHER_CALL;
    if (UNLIKELY(send->tag < 0)) {
        if (send->tag == PUT_TAG && simgrid->has_internals == SIMGRID_YES)
            return skip_repeat(simgrid, error);
        simgrid->put_count += send->tag == PUT_TAG;
        if (is_internal_tag(send->tag) && !detect_internals(simgrid, error))
            return false;
    }
    if ((call == SIMGRID_SEND || call == SIMGRID_SENDRECV) && own->start_count++ > 0 &&
        simgrid->is_writer)
        return skip_repeat(simgrid, error);
    if (call == SIMGRID_SENDRECV && !correct_sendrecv_peer(simgrid, &actor, error))
        return false;
    if (actor == NO_ACTOR && call != SIMGRID_START)
        return skip_null_peer(simgrid, send->rank, error);

    bool is_presumed =
        call == SIMGRID_START && simgrid->is_writer && simgrid->has_internals != SIMGRID_YES;
    OpenSend open = {.time = send->time,
                     .bytes = send->bytes,
                     .source = send->rank,
                     .destination = is_presumed ? rank_meant_by_start(simgrid, actor)
                                                : rank_of_actor(simgrid, actor),
                     .tag = send->tag,
                     .written_actor = actor};
    send->peer = open.destination;
    if (UNLIKELY(is_presumed || open.destination == RANK_NONE)) {
        const OpenSends *sends = &simgrid->receives.sends;
        uint32_t earlier = open_sends_first(sends, SENDS_FROM_RANK, send->rank);
        simgrid->has_mixed_sizes |= earlier && sends->items[earlier].bytes != open.bytes;
        open.has_id = true;
        open.id = send->id = (*next_id)++;
        send->flags = EVENT_HAS_ID;
        send->peer = RANK_NONE;
    }
    return open_sends_add(&simgrid->receives.sends, &open, error) &&
           thread_deliver(thread, send, error);
}

static bool start_receive(Simgrid *simgrid, Rank rank, Nanos time, const PajeDigest *link,
                          Error *error) {
    Rank source = rank_meant_by_start(simgrid, link->actors[0]);
    simgrid->has_internals = SIMGRID_NO;
    return receives_post(&simgrid->receives, rank, time, error) &&
           map_insert(&simgrid->started_receives, channel_key(source, rank, link->tag), error);
}

static bool hold_end(SimgridRank *own, Thread *thread, SimgridReceive receive, Error *error) {
    if (!ARRAY_RESERVE(own->ends, own->end_capacity, (size_t)own->end_count + 1, error))
        return false;
    own->ends[own->end_count++] = receive;
    own->thread = thread;
    return true;
}

/* The call that wrote an end. MPI_Wait writes its own just after it has returned. Some calls, such
 * as MPI_Waitsome, have no state. */
static inline SimgridCall call_of_end(const Simgrid *simgrid, const SimgridRank *own) {
    if (own->is_open)
        return simgrid->is_writer || own->call == SIMGRID_SENDRECV ? own->call : SIMGRID_OTHER_CALL;
    bool is_due =
        own->end_count == 1 || (own->end_count == 0 && simgrid->has_internals != SIMGRID_YES);
    return own->call == SIMGRID_WAIT && simgrid->is_writer && is_due ? SIMGRID_WAIT
                                                                     : SIMGRID_OTHER_CALL;
}

bool simgrid_end_link(Simgrid *simgrid, Thread *thread, Rank rank, Nanos time,
                      const PajeDigest *link, Error *error) {
    SimgridRank *own = &simgrid->ranks[rank];
    int32_t actor = link->actors[0];
    SimgridCall call = is_internal_tag(link->tag) ? SIMGRID_OTHER_CALL : call_of_end(simgrid, own);
    if (call == SIMGRID_START)
        return start_receive(simgrid, rank, time, link, error);
    bool is_in_no_call = call == SIMGRID_OTHER_CALL && !own->is_open;
    if (is_in_no_call && own->call != SIMGRID_OTHER_CALL && !detect_internals(simgrid, error))
        return false;
    if (actor == PROC_NULL) {
        receives_end_posts(&simgrid->receives, rank, 1);
        return skip_null_peer(simgrid, rank, error);
    }
    if (call == SIMGRID_SENDRECV || call == SIMGRID_WAIT || call == SIMGRID_WAITANY) {
        if (own->end_count++ > 0 && simgrid->is_writer)
            return skip_repeat(simgrid, error);
        own->end_count += !own->is_open; /* only an end inside MPI_Wait comes again */
        if (call == SIMGRID_SENDRECV && own->start_count < 2 &&
            !correct_sendrecv_peer(simgrid, &actor, error))
            return false;
    }
    if (actor > 0 && rank_of_actor(simgrid, actor) == RANK_NONE)
        return reader_skip_bad_peer(simgrid->receives.threads->reader,
                                    simgrid->receives.threads->line, error);
    SimgridReceive receive = {time, actor > 0 ? actor - 1 : RANK_NONE, link->tag};
    /* The waitall of a replay writes the tag 0 for any. */
    if (UNLIKELY(simgrid->is_replay) && receive.tag == 0 &&
        !open_sends_on_channel(&simgrid->receives.sends, receive.source, rank, 0))
        receive.tag = SIMGRID_ANY_TAG;
    if (call == SIMGRID_WAITALL)
        return hold_end(own, thread, receive, error);
    if (call == SIMGRID_WAIT || call == SIMGRID_WAITANY || call == SIMGRID_TEST) {
        receives_end_posts(&simgrid->receives, rank, 1);
        if (call != SIMGRID_WAITANY && own->is_open && !detect_internals(simgrid, error))
            return false;
    }
    return receives_deliver(&simgrid->receives, thread, rank, receive,
                            simgrid->is_writer || call == SIMGRID_SENDRECV, error);
}

/* Whether persistent sends went where they were presumed to: none was received elsewhere, and for
 * each that is left, the presumed destination started a receive from its source. */
static bool presumed_destinations_are_right(const Simgrid *simgrid) {
    const OpenSends *sends = &simgrid->receives.sends;
    if (simgrid->has_internals == SIMGRID_YES)
        return true;
    for (Rank rank = 0; (size_t)rank < simgrid->rank_count; rank++)
        for (uint32_t at = open_sends_first(sends, SENDS_FROM_RANK, rank); at;
             at = open_sends_next(sends, SENDS_FROM_RANK, rank, at)) {
            const OpenSend *send = &sends->items[at];
            const Map *started = &simgrid->started_receives;
            if (send->destination == rank ||
                (!map_find(started, channel_key(rank, send->destination, send->tag)) &&
                 !map_find(started, channel_key(rank, send->destination, SIMGRID_ANY_TAG))))
                return false;
        }
    return simgrid->receives.redirected_count == 0;
}

/* Whether the rank's events end inside a call or with a test, as in a deadlock. */
static bool is_stuck(const SimgridRank *own) {
    return own->is_open || own->call == SIMGRID_TEST;
}

typedef struct {
    uint64_t unaddressed; /* sends whose destination is not known */
    uint64_t posted;      /* sends to a rank that has receives with no end */
    uint64_t others;
} Unreceived;

/* A send that names no peer and has no receive learns its destination from a post. */
static bool count_unreceived(Simgrid *simgrid, Rank rank, Unreceived *unreceived, Error *error) {
    const OpenSends *sends = &simgrid->receives.sends;
    size_t posts = simgrid->receives.ranks[rank].post_count;
    for (uint32_t at = open_sends_first(sends, SENDS_FROM_RANK, rank); at;
         at = open_sends_next(sends, SENDS_FROM_RANK, rank, at))
        unreceived->unaddressed += sends->items[at].destination == RANK_NONE;
    for (uint32_t at = open_sends_first(sends, SENDS_TO_RANK, rank); at;
         at = open_sends_next(sends, SENDS_TO_RANK, rank, at)) {
        const OpenSend *send = &sends->items[at];
        if (!is_stuck(&simgrid->ranks[rank]))
            ++*(posts > 0 ? &unreceived->posted : &unreceived->others);
        posts -= posts > 0;
        Event post = {.time = send->time,
                      .id = send->id,
                      .rank = rank,
                      .peer = send->source,
                      .tag = send->tag,
                      .kind = EVENT_POST,
                      .flags = EVENT_HAS_ID};
        if (send->has_id && !reader_add_event(simgrid->receives.threads->reader, &post, 0, error))
            return false;
    }
    return true;
}

static bool report(const Simgrid *simgrid, Unreceived unreceived, Error *error) {
    const Receives *receives = &simgrid->receives;
    const struct {
        uint64_t count;
        Severity severity;
        const char *what, *meaning;
    } findings[] = {
        {simgrid->repeat_count, FINDING_NOTE, "Repeated ends of links skipped",
         "With tracing/smpi/internals SimGrid writes many twice. Each message counts once."},
        {receives->tested_count, FINDING_NOTE, "Receives with an inferred time",
         "SimGrid records none that MPI_Test or its kin complete. Each is placed at the rank's "
         "last test before it posts again; --cfg=tracing/smpi/internals:yes records the true "
         "time."},
        {simgrid->has_mixed_sizes ? receives->redirected_count : 0, FINDING_WARNING,
         "Persistent sends whose destination was taken from a receive",
         "SimGrid's MPI_Start writes a wrong one. Sends of one rank with one tag that were open "
         "together may have swapped sizes; --cfg=tracing/smpi/internals:yes avoids that."},
        {unreceived.unaddressed, FINDING_WARNING, "Sends whose destination is not known",
         "SimGrid's MPI_Start writes a wrong one, and no recorded receive tells the right one; "
         "--cfg=tracing/smpi/internals:yes records it."},
        {unreceived.posted, FINDING_WARNING, "Posted receives with no recorded end",
         "SimGrid records none that MPI_Waitsome completes, unless it runs with "
         "--cfg=tracing/smpi/internals:yes."},
        {simgrid->has_sendrecv ? unreceived.others : 0, FINDING_WARNING,
         "Sends with no recorded receive",
         "SimGrid records nothing of an MPI_Sendrecv that has MPI_PROC_NULL on one side, unless it "
         "runs with --cfg=tracing/smpi/internals:yes."},
        {receives->unsent_count, FINDING_WARNING, "Receives with no recorded send",
         "SimGrid writes a cancelled receive as complete, and nothing of an MPI_Sendrecv that has "
         "MPI_PROC_NULL on one side, unless it runs with --cfg=tracing/smpi/internals:yes."},
        {simgrid->put_count, FINDING_WARNING, "Puts with no recorded end",
         "SimGrid records neither those nor any MPI_Get, unless it runs with "
         "--cfg=tracing/smpi/internals:yes."},
    };
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        if (findings[i].count > 0 &&
            !reader_report(receives->threads->reader, findings[i].severity, error, "%s: %s. %s",
                           findings[i].what, number_grouped(findings[i].count).text,
                           findings[i].meaning))
            return false;
    return true;
}

bool simgrid_finish(Simgrid *simgrid, Error *error) {
    Rank count = (Rank)simgrid->rank_count;
    for (Rank rank = 0; rank < count; rank++)
        if (holds_ends(simgrid, &simgrid->ranks[rank]) &&
            !deliver_waitall(simgrid, rank, false, 0, error))
            return false;
    if (!presumed_destinations_are_right(simgrid) && !readdress_sends(simgrid, false, error))
        return false;
    for (Rank rank = 0; rank < count; rank++)
        if (!receives_finish(&simgrid->receives, rank, is_stuck(&simgrid->ranks[rank]), error))
            return false;
    Unreceived unreceived = {0};
    for (Rank rank = 0; rank < count; rank++)
        if (!count_unreceived(simgrid, rank, &unreceived, error))
            return false;
    if (simgrid->has_internals == SIMGRID_YES)
        unreceived = (Unreceived){0};
    return !simgrid->is_writer || report(simgrid, unreceived, error);
}

void simgrid_free(Simgrid *simgrid) {
    for (size_t i = 0; i < simgrid->rank_count; i++)
        free(simgrid->ranks[i].ends);
    free(simgrid->ranks);
    map_free(&simgrid->started_receives);
    receives_free(&simgrid->receives);
}
