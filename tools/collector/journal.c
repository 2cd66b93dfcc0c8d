#include "journal.h"

#include "base/hints.h"
#include "encoder.h"
#include "hot.h"
#include "lock.h"
#include "pause.h"
#include "sites.h"
#include "writer.h"

#include <stdlib.h>

/* The collector's lock guards these. */
static HOT_DATA JournalEntry current;
static uint32_t thread_count;
static bool starts_paused;

static _Thread_local uint32_t thread_number; /* from 1 */

int64_t journal_now(void) {
    return writer_now();
}

bool journal_is_open(void) {
    return writer_is_open();
}

void journal_give_up(const char *cause) {
    writer_give_up(cause);
}

void journal_open(const char *folder, int rank, int rank_count) {
    sites_begin();
    writer_open(folder, rank, rank_count);
    const char *paused = getenv("SEECUBE_PAUSED");
    if (journal_is_open() && (starts_paused || (paused && paused[0] && paused[0] != '0')))
        journal_set_paused(true, NULL);
}

void journal_close(void) {
    writer_close();
}

void journal_set_paused(bool paused, const void *site) {
    JournalEntry *entry = journal_begin_entry(journal_now(), NULL);
    if (!entry) {
        starts_paused = paused;
        return;
    }
    entry->site = site;
    pause_set(paused, entry);
    lock_release();
}

static void free_name(const TableRow *row) {
    if (row && UNLIKELY(row->event >= ROW_ENTER))
        free((void *)row->name);
}

JournalEntry *journal_begin_entry(int64_t time, const TableRow *row) {
    if (!journal_is_open()) {
        free_name(row);
        return NULL;
    }
    lock_acquire();
    if (UNLIKELY(thread_number == 0))
        thread_number = ++thread_count;
    current.time = time;
    current.thread = (uint16_t)((thread_number - 1) % UINT16_MAX);
    current.boundary = BOUNDARY_NONE;
    current.site = NULL;
    current.row.event = ROW_NONE;
    if (row)
        current.row = *row;
    return &current;
}

void journal_end_entry(void) {
    if (UNLIKELY(pause_has_happened()))
        pause_filter(&current);
    encoder_add(&current);
    free_name(&current.row);
    lock_release();
}
