#include "formats/recording/parser.h"

#include "base/memory.h"
#include "formats/filename.h"
#include "formats/recording/sites.h"
#include "formats/recording/transfers.h"
#include "formats/table/comment.h"

#include <inttypes.h>
#include <stdlib.h>

#define PAUSE_REGION "recording paused"

typedef struct {
    NameId *phases; /* the regions that the program has named, outermost first */
    size_t depth, capacity;
    bool in_call;
    uint32_t site; /* the one whose region is open, or 0 */
} RecordedThread;

struct RecordingParser {
    ReaderContext *reader;
    RecordDecoder decoder;
    const Gaps *gaps;
    GapCounter counter;
    CallSites sites;
    Transfers transfers;
    RecordRules rules; /* for comments */

    Rank rank;
    Nanos alive;
    bool ended, paused;
    RecordedThread *threads;
    size_t thread_count, thread_capacity, threads_in_calls;

    /* A stretch between two calls gets its name, and so its events, only when it ends. With several
     * threads there are none, as the first thread's would hide the others' calls. */
    Nanos stretch_start; /* NANOS_NEVER if none is open */
    uint32_t stretch_site;
};

static Event event_of(const RecordingParser *self, const DecodedRecord *record, EventKind kind) {
    return (Event){.time = record->time,
                   .rank = self->rank,
                   .peer = RANK_NONE,
                   .thread = record->thread,
                   .kind = kind & 15};
}

static bool add(const RecordingParser *self, Event event, Error *error) {
    return reader_add_event(self->reader, &event, 0, error);
}

static Event at_site(const RecordingParser *self, Event event, uint32_t number) {
    const CallSite *site = call_sites_get(&self->sites, number);
    event.file = site->file;
    event.line = site->line;
    return event;
}

static bool add_named(const RecordingParser *self, Event event, EventKind kind, NameId name,
                      Error *error) {
    event.kind = kind & 15;
    event.name = name;
    return add(self, event, error);
}

static bool add_state(const RecordingParser *self, const DecodedRecord *record, Activity activity,
                      Error *error) {
    Event event = event_of(self, record, EVENT_STATE);
    event.activity = activity & 15;
    return add(self, event, error);
}

static bool shows_sites(const RecordingParser *self, const RecordedThread *thread) {
    return thread->depth == 0 && !thread->in_call && !self->paused;
}

static void begin_stretch(RecordingParser *self, Nanos time, uint32_t site) {
    bool is_open = self->thread_count == 1 && shows_sites(self, self->threads);
    self->stretch_start = is_open ? time : NANOS_NEVER;
    self->stretch_site = site;
}

static bool end_stretch(RecordingParser *self, const DecodedRecord *record, Error *error) {
    Event enter = event_of(self, record, EVENT_ENTER);
    enter.time = self->stretch_start;
    self->stretch_start = NANOS_NEVER;
    if (enter.time >= record->time || self->thread_count > 1)
        return true;
    return call_sites_name_stretch(&self->sites, self->stretch_site, record->site, &enter.name,
                                   error) &&
           (enter.name == NAME_NONE ||
            (add(self, at_site(self, enter, self->stretch_site), error) &&
             add(self, event_of(self, record, EVENT_LEAVE), error)));
}

static bool enter_site(RecordingParser *self, RecordedThread *thread, const DecodedRecord *record,
                       Error *error) {
    NameId region = call_sites_get(&self->sites, record->site)->region;
    if (!shows_sites(self, thread) || region == NAME_NONE || thread->site)
        return true;
    thread->site = record->site;
    return add_named(self, at_site(self, event_of(self, record, EVENT_ENTER), record->site),
                     EVENT_ENTER, region, error);
}

static bool leave_site(const RecordingParser *self, RecordedThread *thread,
                       const DecodedRecord *record, Error *error) {
    bool is_open = thread->site != 0;
    thread->site = 0;
    return !is_open || add(self, event_of(self, record, EVENT_LEAVE), error);
}

static Event message_event(const RecordingParser *self, const DecodedRecord *record) {
    static const uint8_t kinds[] = {
        [RECORD_SEND] = EVENT_SEND,     [RECORD_RECV] = EVENT_RECV,  [RECORD_POST] = EVENT_POST,
        [RECORD_PUT] = EVENT_SEND,      [RECORD_GET] = EVENT_POST,   [RECORD_SENT] = EVENT_SENT,
        [RECORD_CANCEL] = EVENT_CANCEL, [RECORD_SHARE] = EVENT_SHARE};
    const int64_t *numbers = record->numbers;
    Event event = event_of(self, record, kinds[record->type]);
    if (record->type != RECORD_SENT && record->type != RECORD_CANCEL) {
        event.peer = numbers[NUMBER_PEER] < 0 ? RANK_NONE : (Rank)numbers[NUMBER_PEER];
        event.bytes = record->type == RECORD_POST ? 0 : (uint64_t)numbers[NUMBER_BYTES];
    }
    if (record->type == RECORD_SHARE)
        return event;
    event.request = record->request;
    event.flags = record->request ? EVENT_HAS_REQUEST : 0;
    if (record->type > RECORD_GET)
        return event;
    event.tag = numbers[NUMBER_TAG] < 0 ? 0 : (int32_t)numbers[NUMBER_TAG];
    event.comm = record->comm;
    return at_site(self, event, record->site);
}

/* A send that a call follows at once shares that call's site region. */
static bool take_message(RecordingParser *self, RecordedThread *thread, const DecodedRecord *record,
                         Error *error) {
    bool is_transfer = record->type == RECORD_PUT || record->type == RECORD_GET, found = false;
    if ((record->type == RECORD_SENT || record->type == RECORD_DONE) && record->request &&
        !transfers_finish_request(&self->transfers, record, &found, error))
        return false;
    if (record->type == RECORD_DONE || found)
        return record->request || transfers_finish_many(&self->transfers, record, error);
    Event event = message_event(self, record);
    bool leaves_region = !thread->in_call && !call_sites_get(&self->sites, record->site)->call;
    return (event.kind != EVENT_SEND || enter_site(self, thread, record, error)) &&
           (is_transfer ? transfers_start(&self->transfers, event, error)
                        : add(self, event, error)) &&
           (!leaves_region || leave_site(self, thread, record, error));
}

/* A collective that a pause hid on another rank shows as a plain wait. */
static bool begin_call(RecordingParser *self, RecordedThread *thread, const DecodedRecord *record,
                       bool dropped, Error *error) {
    static const uint8_t activities[] = {[RECORD_CALL_SEND] = ACTIVITY_SEND,
                                         [RECORD_CALL_WAIT] = ACTIVITY_WAIT,
                                         [RECORD_CALL_IO] = ACTIVITY_IO,
                                         [RECORD_CALL_COLLECTIVE] = ACTIVITY_COLLECTIVE};
    NameId call = call_sites_get(&self->sites, record->site)->call;
    Event state = event_of(self, record, EVENT_STATE);
    if (!enter_site(self, thread, record, error) ||
        !add_named(self, at_site(self, state, record->site), EVENT_ENTER, call, error))
        return false;
    self->threads_in_calls += !thread->in_call;
    thread->in_call = true;
    self->stretch_site = record->site;
    state.activity = activities[dropped ? RECORD_CALL_WAIT : record->type] & 15U;
    if (!dropped && activity_waits(state.activity) && record->numbers[NUMBER_PEER] >= 0)
        state.peer = (Rank)record->numbers[NUMBER_PEER];
    if (state.activity == ACTIVITY_COLLECTIVE) {
        state.name = call;
        state.comm = record->comm;
        state.bytes = (uint64_t)record->numbers[NUMBER_BYTES];
    }
    return add(self, state, error);
}

/* The rank computes again when the last of its threads leaves MPI. */
static bool end_call(RecordingParser *self, RecordedThread *thread, const DecodedRecord *record,
                     Error *error) {
    if (!thread->in_call)
        return true;
    thread->in_call = false;
    return (--self->threads_in_calls > 0 ||
            add_state(self, record, self->paused ? ACTIVITY_IDLE : ACTIVITY_COMPUTE, error)) &&
           add(self, event_of(self, record, EVENT_LEAVE), error) &&
           leave_site(self, thread, record, error);
}

static bool take_phase(RecordingParser *self, RecordedThread *thread, const DecodedRecord *record,
                       Error *error) {
    Event event = event_of(self, record, record->type == RECORD_ENTER ? EVENT_ENTER : EVENT_LEAVE);
    if (event.kind == EVENT_ENTER) {
        if (!reader_intern(self->reader, record->text, &event.name, error) ||
            !ARRAY_RESERVE(thread->phases, thread->capacity, thread->depth + 1, error))
            return false;
        thread->phases[thread->depth++] = event.name;
    } else if (thread->depth > 0) {
        thread->depth--;
    }
    return self->paused || add(self, event, error);
}

/* The program's regions are left for a pause, so that its time does not count as theirs. */
static bool change_phases(const RecordingParser *self, const DecodedRecord *record, EventKind kind,
                          Error *error) {
    Event event = event_of(self, record, kind);
    for (size_t number = 0; number < self->thread_count; number++) {
        const RecordedThread *thread = &self->threads[number];
        event.thread = (uint16_t)number;
        for (size_t i = 0; i < thread->depth; i++)
            if (!add_named(self, event, kind,
                           thread->phases[kind == EVENT_ENTER ? i : thread->depth - 1 - i], error))
                return false;
    }
    return true;
}

static bool take_pause(RecordingParser *self, const DecodedRecord *record, Error *error) {
    bool pauses = record->type == RECORD_PAUSE;
    if (pauses == self->paused)
        return true;
    self->paused = pauses;
    Event edge = event_of(self, record, pauses ? EVENT_ENTER : EVENT_LEAVE);
    edge.thread = 0;
    if (!reader_intern(self->reader, span_of(PAUSE_REGION), &edge.name, error))
        return false;
    if (!pauses)
        return add(self, edge, error) && change_phases(self, record, EVENT_ENTER, error) &&
               (self->threads_in_calls > 0 || add_state(self, record, ACTIVITY_COMPUTE, error));
    return transfers_finish_many(&self->transfers, record, error) &&
           change_phases(self, record, EVENT_LEAVE, error) &&
           (self->threads_in_calls > 0 || add_state(self, record, ACTIVITY_IDLE, error)) &&
           add(self, edge, error) &&
           reader_tally(self->reader, FINDING_NOTE, "Pauses of the recording, over all ranks",
                        "A paused rank shows as idle. A message or collective that a pause hid on "
                        "any rank is left out.",
                        0, error);
}

static LineVerdict take_event(RecordingParser *self, RecordedThread *thread,
                              const DecodedRecord *record, bool dropped, Error *error) {
    Activity activity;
    NameId name;
    switch (record->type) {
    case RECORD_PAUSE:
    case RECORD_RESUME:
        return line_fatal_unless(take_pause(self, record, error));
    case RECORD_STATE:
        return record_parse_activity(record->text, &activity, error)
                   ? line_fatal_unless(add_state(self, record, activity, error))
                   : LINE_BAD;
    case RECORD_MARK:
        return line_fatal_unless(
            reader_intern(self->reader, record->text, &name, error) &&
            add_named(self, event_of(self, record, EVENT_MARK), EVENT_MARK, name, error));
    case RECORD_ENTER:
    case RECORD_LEAVE:
        return line_fatal_unless(take_phase(self, thread, record, error));
    case RECORD_RETURN:
        return line_fatal_unless(end_call(self, thread, record, error));
    default:
        return line_fatal_unless(record->type >= RECORD_CALL_SEND
                                     ? begin_call(self, thread, record, dropped, error)
                                     : dropped || take_message(self, thread, record, error));
    }
}

static bool has_sane_numbers(const RecordingParser *self, const DecodedRecord *record) {
    const int64_t *numbers = record->numbers;
    bool needs_peer = (record->type >= RECORD_SEND && record->type <= RECORD_GET &&
                       record->type != RECORD_POST) ||
                      record->type == RECORD_SHARE;
    return self->rank >= 0 && record->site <= self->sites.count &&
           numbers[NUMBER_PEER] < NETWORK_MOST_NODES && numbers[NUMBER_BYTES] >= 0 &&
           numbers[NUMBER_TAG] <= INT32_MAX && (!needs_peer || numbers[NUMBER_PEER] >= 0);
}

static LineVerdict take_timed(RecordingParser *self, const DecodedRecord *record, bool dropped,
                              Error *error) {
    if (!has_sane_numbers(self, record))
        return BAD_LINE(error, "a record has an impossible rank, size or call site");
    if (!ARRAY_RESERVE(self->threads, self->thread_capacity, (size_t)record->thread + 1, error))
        return LINE_FATAL;
    while (self->thread_count <= record->thread)
        self->threads[self->thread_count++] = (RecordedThread){0};
    if (self->stretch_start != NANOS_NEVER && !end_stretch(self, record, error))
        return LINE_FATAL;
    LineVerdict verdict = take_event(self, &self->threads[record->thread], record, dropped, error);
    begin_stretch(self, record->time,
                  record->type == RECORD_RETURN || self->threads->in_call ? self->stretch_site
                                                                          : record->site);
    return verdict;
}

static LineVerdict take_rank(RecordingParser *self, const DecodedRecord *record, Error *error) {
    int64_t rank = record->numbers[0], count = record->numbers[1];
    if (self->rank >= 0)
        return BAD_LINE(error, "a second rank begins in the file");
    if (!reader_check_rank(self->reader, rank, 0, error))
        return LINE_FATAL;
    self->rank = self->counter.rank = (Rank)rank;
    return line_fatal_unless(reader_declare_ranks(self->reader, (uint64_t)count, error) &&
                             reader_set_host(self->reader, self->rank, record->text, error));
}

static bool leave_last_pause(const RecordingParser *self, const DecodedRecord *record,
                             Error *error) {
    Event leave = event_of(self, record, EVENT_LEAVE);
    leave.thread = 0;
    return add(self, leave, error);
}

static LineVerdict take_record(void *context, const DecodedRecord *record, Error *error) {
    RecordingParser *self = context;
    bool dropped = false;
    if (self->gaps && !gaps_filter(self->gaps, &self->counter, record, &dropped, error))
        return LINE_FATAL;
    if (record->type >= RECORD_PAUSE)
        return take_timed(self, record, dropped, error);
    Span comment;
    switch (record->type) {
    case RECORD_RANK:
        return take_rank(self, record, error);
    case RECORD_ALIVE:
        if (record->numbers[0] >= 0 && record->numbers[0] <= NANOS_LIMIT)
            self->alive = record->numbers[0];
        return LINE_GOOD;
    case RECORD_END:
        self->ended = true;
        return line_fatal_unless(!self->paused || leave_last_pause(self, record, error));
    case RECORD_COMMENT:
        return table_comment_text(record->text, &comment)
                   ? table_comment_apply(&self->rules, comment, 0, error)
                   : LINE_GOOD;
    default:
        return call_sites_take(&self->sites, record, error);
    }
}

RecordingParser *recording_parser_new(ReaderContext *reader, const char *path, Places *places,
                                      const Gaps *gaps, Error *error) {
    RecordingParser *self = memory_new(1, sizeof *self, error);
    if (self)
        *self = (RecordingParser){.reader = reader,
                                  .decoder = {path, take_record, self},
                                  .gaps = gaps && gaps->any_pause ? gaps : NULL,
                                  .sites = {reader, places},
                                  .transfers = {reader},
                                  .rules = {reader, path},
                                  .rank = RANK_NONE,
                                  .alive = NANOS_NEVER,
                                  .stretch_start = NANOS_NEVER};
    return self;
}

void recording_parser_free(RecordingParser *parser) {
    if (!parser)
        return;
    for (size_t i = 0; i < parser->thread_count; i++)
        free(parser->threads[i].phases);
    free(parser->threads);
    records_free(&parser->decoder);
    gap_counter_free(&parser->counter);
    call_sites_free(&parser->sites);
    transfers_free(&parser->transfers);
    free(parser);
}

RecordDecoder *recording_parser_decoder(RecordingParser *parser) {
    return &parser->decoder;
}

Nanos recording_parser_alive(const RecordingParser *parser) {
    return parser->alive;
}

bool recording_parser_ended(const RecordingParser *parser) {
    return parser->ended;
}

bool recording_parser_read_file(RecordingParser *parser, Error *error) {
    RecordDecoder *decoder = &parser->decoder;
    if (!records_read_file(decoder, parser->reader, error))
        return false;
    if (decoder->damage[0])
        return reader_report(parser->reader, FINDING_WARNING, error,
                             "%s is damaged at byte %" PRIu64 " (%s). What comes before is used, "
                             "so its node may seem to stop early.",
                             filename_base(decoder->path), decoder->offset, decoder->damage);
    if (decoder->is_cut && !reader_bad_record(parser->reader, 0, true, error))
        return false;
    return parser->ended ||
           reader_note_unfinished_rank(parser->reader, parser->rank, parser->alive, error);
}
