/* A receive is counted when it is posted if its source and tag are known, because that is the order
 * in which MPI matches. Otherwise it is counted when it completes. The reader does the same. */
#include "pause.h"

#include "encoder.h"
#include "hot.h"
#include "pair_map.h"
#include "writer.h"

#include <stdlib.h>

typedef struct {
    const char *name; /* owned */
    uint16_t thread;
} HeldPhase;

static HOT_DATA struct {
    bool paused, has_paused;
    PairMap skipped;   /* the counts that have not been written, by skipped_key */
    PairMap posts;     /* the open requests that were posted in a pause, by request and part */
    HeldPhase *phases; /* entered in this pause, and not yet left */
    size_t phase_count, phase_capacity;
} state;

static _Thread_local bool in_hidden_call;

/* The parts of a post: its kind of count, and the second word of its key there. */
enum { POST_KIND, POST_ENVELOPE };

/* The value of POST_KIND is one of these, with the communicator above it. */
enum { POST_WILDCARD = 1, POST_COUNTED = 2 };

static void remember(PairMap *map, uint64_t first, uint64_t second, uint64_t value) {
    if (!pair_map_set(map, first, second, value))
        writer_give_up("cannot count what a pause leaves out");
}

static uint64_t kind_word(unsigned kind, uint32_t comm) {
    return (uint64_t)comm << 32 | kind;
}

static uint64_t envelope_word(const TableRow *row) {
    return (uint64_t)(uint32_t)row->peer << 32 | (uint32_t)row->tag;
}

static void skip(SkippedKind kind, uint32_t comm, uint64_t envelope) {
    uint64_t first = kind_word(kind, comm);
    remember(&state.skipped, first, envelope, pair_map_get(&state.skipped, first, envelope) + 1);
}

static void write_counts(void) {
    for (size_t i = 0; i < state.skipped.capacity; i++) {
        const PairSlot *slot = &state.skipped.slots[i];
        if (slot->value)
            encoder_add_skipped((SkippedKind)(uint32_t)slot->first, (int32_t)(slot->second >> 32),
                                (int32_t)slot->second, (uint32_t)(slot->first >> 32), slot->value);
    }
    pair_map_free(&state.skipped);
}

static void write_phases(int64_t time) {
    for (size_t i = 0; i < state.phase_count; i++) {
        const HeldPhase *phase = &state.phases[i];
        encoder_add(&(JournalEntry){.time = time,
                                    .row = &(TableRow){.event = ROW_ENTER, .name = phase->name},
                                    .thread = phase->thread});
        free((void *)phase->name);
    }
    state.phase_count = 0;
}

void pause_set(bool paused, const JournalEntry *now) {
    if (paused == state.paused)
        return;
    state.paused = paused;
    state.has_paused = true;
    writer_note_pause();
    write_counts();
    write_phases(now->time);
    encoder_add_edge(paused ? RECORD_PAUSE : RECORD_RESUME, now);
}

bool pause_has_happened(void) {
    return state.has_paused;
}

static void hold_phase(const JournalEntry *entry) {
    if (state.phase_count == state.phase_capacity) {
        size_t capacity = 2 * state.phase_capacity + 16;
        HeldPhase *grown = realloc(state.phases, capacity * sizeof *grown);
        if (!grown) {
            writer_give_up("cannot remember a phase");
            free((void *)entry->row->name);
            return;
        }
        state.phases = grown;
        state.phase_capacity = capacity;
    }
    state.phases[state.phase_count++] = (HeldPhase){entry->row->name, entry->thread};
}

/* False if the thread entered the phase before the pause. */
static bool drop_phase(uint16_t thread) {
    for (size_t i = state.phase_count; i-- > 0;) {
        if (state.phases[i].thread != thread)
            continue;
        free((void *)state.phases[i].name);
        memmove(&state.phases[i], &state.phases[i + 1],
                (--state.phase_count - i) * sizeof *state.phases);
        return true;
    }
    return false;
}

static void hide_post(const TableRow *row) {
    bool exact = row->peer >= 0 && row->tag >= 0;
    if (!row->request)
        return;
    if (exact) {
        skip(SKIPPED_RECEIVES, row->comm, envelope_word(row));
        remember(&state.posts, row->request, POST_ENVELOPE, envelope_word(row) + 1);
    }
    remember(&state.posts, row->request, POST_KIND,
             kind_word(exact ? POST_COUNTED : POST_WILDCARD, row->comm));
}

static void take_back_count(uint32_t comm, uint64_t envelope) {
    uint64_t first = kind_word(SKIPPED_RECEIVES, comm);
    uint64_t count = pair_map_get(&state.skipped, first, envelope);
    if (count > 0)
        remember(&state.skipped, first, envelope, count - 1);
    else
        encoder_add_skipped(SKIPPED_RECEIVES, (int32_t)(envelope >> 32), (int32_t)envelope, comm,
                            UINT64_MAX);
}

/* A receive is recorded if its post was, whenever it completes. */
static bool hides_completion(const TableRow *row) {
    uint64_t post = row->request ? pair_map_get(&state.posts, row->request, POST_KIND) : 0;
    if (!post && row->event == ROW_SENT)
        return state.paused;
    if (!post && (row->request || !state.paused)) {
        write_counts();
        return false;
    }
    if (row->event == ROW_RECV && (uint32_t)post != POST_COUNTED)
        skip(SKIPPED_RECEIVES, row->comm, envelope_word(row));
    if (row->event == ROW_CANCEL && (uint32_t)post == POST_COUNTED)
        take_back_count((uint32_t)(post >> 32),
                        pair_map_get(&state.posts, row->request, POST_ENVELOPE) - 1);
    remember(&state.posts, row->request, POST_KIND, 0);
    remember(&state.posts, row->request, POST_ENVELOPE, 0);
    if (!state.paused)
        write_counts();
    return true;
}

static bool hides_row(const JournalEntry *entry) {
    const TableRow *row = entry->row;
    if (row->event == ROW_RECV || row->event == ROW_SENT || row->event == ROW_CANCEL)
        return hides_completion(row);
    if (!state.paused)
        return row->event == ROW_SHARE && in_hidden_call;
    switch (row->event) {
    case ROW_SEND:
        skip(SKIPPED_SENDS, row->comm, envelope_word(row));
        return true;
    case ROW_POST:
        hide_post(row);
        return true;
    case ROW_STATE: /* the rank starts or ends */
        write_counts();
        return true;
    case ROW_ENTER:
        hold_phase(entry);
        return true;
    case ROW_LEAVE:
        return drop_phase(entry->thread);
    default:
        return row->event != ROW_LINE && row->event != ROW_MARK;
    }
}

void pause_filter(JournalEntry *entry) {
    uint32_t comm = entry->row->comm;
    if (entry->row->event && hides_row(entry))
        entry->row = NULL;
    if (entry->boundary == BOUNDARY_LEAVE) {
        entry->boundary = in_hidden_call ? BOUNDARY_NONE : BOUNDARY_LEAVE;
        in_hidden_call = false;
    } else if (entry->boundary && state.paused) {
        if (entry->boundary == BOUNDARY_COLLECTIVE)
            skip(SKIPPED_COLLECTIVES, comm, 0);
        entry->boundary = BOUNDARY_NONE;
        in_hidden_call = true;
    }
}
