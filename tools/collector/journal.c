#include "journal.h"

#include "base/hints.h"
#include "encoder.h"
#include "hot.h"
#include "lock.h"
#include "pause.h"
#include "sites.h"
#include "timestamp.h"
#include "writer.h"

#include <stdlib.h>

static uint32_t thread_count; /* the collector's lock guards it */
static bool starts_paused;

static _Thread_local uint32_t thread_number; /* from 1 */

bool journal_is_open(void) {
    return writer_is_open();
}

void journal_give_up(const char *cause) {
    writer_give_up(cause);
}

void journal_open(const char *folder, int rank, int rank_count) {
    sites_begin();
    timestamp_begin();
    writer_open(folder, rank, rank_count);
    const char *paused = getenv("SEECUBE_PAUSED");
    if (journal_is_open() && (starts_paused || (paused && paused[0] && paused[0] != '0')))
        journal_set_paused(true, NULL);
}

void journal_close(void) {
    writer_close();
}

COLD_CODE static void number_thread(void) {
    thread_number = thread_count++ % UINT16_MAX + 1;
}

/* It needs the lock. */
static uint16_t this_thread(void) {
    if (thread_number == 0)
        number_thread();
    return (uint16_t)(thread_number - 1);
}

void journal_set_paused(bool paused, const void *site) {
    if (!journal_is_open()) {
        starts_paused = paused;
        return;
    }
    int64_t time = timestamp_now();
    lock_acquire();
    pause_set(paused, &(JournalEntry){.time = time, .site = site, .thread = this_thread()});
    lock_release();
}

static void free_name(const TableRow *row) {
    if (row && UNLIKELY(row->event >= ROW_ENTER))
        free((void *)row->name);
}

/* It takes copies, so that the common path may keep its entry in registers. */
COLD_CODE static void add_after_pause(JournalEntry entry, TableRow row) {
    entry.row = &row;
    pause_filter(&entry);
    encoder_add(&entry);
    free_name(entry.row);
}

void journal_add(JournalEntry *entry) {
    if (UNLIKELY(!journal_is_open())) {
        free_name(entry->row);
        return;
    }
    lock_acquire();
    entry->thread = this_thread();
    if (pause_has_happened()) {
        add_after_pause((JournalEntry){entry->time, NULL, entry->function, entry->site,
                                       entry->awaited, entry->thread, entry->boundary},
                        entry->row ? *entry->row : (TableRow){0});
    } else {
        encoder_add(entry);
        free_name(entry->row);
    }
    lock_release();
}
