#include "encoder.h"

#include "base/hints.h"
#include "hot.h"
#include "sites.h"
#include "writer.h"

/* What a reader knows when it has come to the end of the records so far. */
static HOT_DATA struct {
    int64_t time;
    uint64_t request;
    uint32_t comm;
    uint16_t thread;
} last;

COLD_CODE static void add_plain(RecordType type, int64_t first, int64_t second) {
    writer_commit(
        record_put(writer_reserve(), type, (int64_t[RECORD_MOST_NUMBERS]){first, second}));
}

COLD_CODE static void add_text(const char *text, size_t length) {
    for (size_t part; length > 0; text += part, length -= part) {
        part = length < WRITER_ROOM / 2 ? length : WRITER_ROOM / 2;
        writer_commit(record_put_text(writer_reserve(), text, part));
    }
}

INLINED void set_comm(uint32_t comm) {
    if (comm != last.comm)
        add_plain(RECORD_COMM, last.comm = comm, 0);
}

INLINED void set_thread(uint16_t thread) {
    if (UNLIKELY(thread != last.thread))
        add_plain(RECORD_THREAD, last.thread = thread, 0);
}

COLD_CODE static uint32_t define_site(const void *address, const char *function) {
    NewSite site;
    if (!sites_add(address, function, &site)) {
        writer_give_up("cannot remember a call site");
        return 0;
    }
    if (site.module_is_new) {
        add_text(site.identity, strlen(site.identity) + 1);
        add_text(site.path, strlen(site.path));
        add_plain(RECORD_MODULE, 0, 0);
    }
    if (function)
        add_text(function, strlen(function));
    add_plain(RECORD_SITE, site.module, (int64_t)site.address);
    return site.number;
}

INLINED uint32_t site_number(const void *address, const char *function) {
    uint32_t number = sites_find(address, function);
    return number ? number : define_site(address, function);
}

COLD_CODE static uint8_t *put_any_number(uint8_t *out, int64_t number) {
    return varint_put_signed(out, number);
}

/* A number that usually takes one byte. */
INLINED uint8_t *put_small(uint8_t *out, int64_t number) {
    uint64_t folded = varint_fold(number);
    if (folded >= 0x80)
        return put_any_number(out, number);
    *out = (uint8_t)folded;
    return out + 1;
}

/* A time or a size, whose length cannot be predicted. It takes three bytes even if fewer would do.
 */
INLINED uint8_t *put_large(uint8_t *out, int64_t number) {
    if ((uint64_t)number >= 1 << 20)
        return put_any_number(out, number);
    uint64_t folded = varint_fold(number);
    out[0] = (uint8_t)(folded | 0x80);
    out[1] = (uint8_t)(folded >> 7 | 0x80);
    out[2] = (uint8_t)(folded >> 14);
    return out + 3;
}

/* The change of the time since the last record. */
INLINED int64_t advance_time(int64_t time) {
    int64_t passed = time - last.time;
    last.time = time;
    return passed;
}

/* Writes all that comes before the type's own numbers. */
INLINED uint8_t *begin_record(uint8_t *out, RecordType type, int64_t passed, uint32_t site,
                              uint64_t request) {
    *out++ = (uint8_t)(type | (passed ? RECORD_HAS_TIME : 0U) | (site ? RECORD_HAS_SITE : 0U) |
                       (request ? RECORD_HAS_REQUEST : 0U));
    if (LIKELY(passed))
        out = put_large(out, passed);
    if (LIKELY(site))
        out = put_small(out, site);
    if (LIKELY(request)) {
        out = put_small(out, (int64_t)(request - last.request));
        last.request = request;
    }
    return out;
}

/* The common kinds need no table, which would be one more page to touch. */
INLINED RecordType type_of_row(RowKind kind) {
    _Static_assert(RECORD_MARK - RECORD_SEND == ROW_MARK - ROW_SEND, "the orders must agree");
    if (kind <= ROW_MARK)
        return (RecordType)(RECORD_SEND + (kind - ROW_SEND));
    return kind == ROW_LEAVE ? RECORD_LEAVE : kind == ROW_ENTER ? RECORD_ENTER : RECORD_COMMENT;
}

INLINED uint8_t *put_row(uint8_t *out, const TableRow *row, int64_t passed, uint32_t site) {
    out = begin_record(out, type_of_row(row->event), passed, site, row->request);
    if (LIKELY(row->event <= ROW_GET))
        return put_small(put_large(put_small(out, row->peer), (int64_t)row->bytes), row->tag);
    if (row->event == ROW_DONE || row->event == ROW_SHARE)
        out = put_any_number(out, row->peer);
    return row->event == ROW_SHARE ? put_any_number(out, (int64_t)row->bytes) : out;
}

INLINED uint8_t *put_call(uint8_t *out, const JournalEntry *entry, int64_t passed, uint32_t site) {
    _Static_assert(RECORD_CALL_COLLECTIVE - RECORD_CALL_SEND == BOUNDARY_COLLECTIVE - BOUNDARY_SEND,
                   "the orders must agree");
    RecordType type = (RecordType)(RECORD_CALL_SEND + (entry->boundary - BOUNDARY_SEND));
    out = put_small(begin_record(out, type, passed, site, 0), entry->awaited);
    return entry->boundary == BOUNDARY_COLLECTIVE ? put_large(out, (int64_t)entry->row->bytes)
                                                  : out;
}

void encoder_add(const JournalEntry *entry) {
    const TableRow *row = entry->row;
    RowKind kind = row ? row->event : ROW_NONE;
    bool enters = entry->boundary != BOUNDARY_NONE && entry->boundary != BOUNDARY_LEAVE;
    if (UNLIKELY(!kind && !entry->boundary))
        return;
    uint32_t site = LIKELY(enters || entry->site)
                        ? site_number(entry->site, LIKELY(enters) ? entry->function : NULL)
                        : 0;
    set_thread(entry->thread);
    if (LIKELY(kind && kind <= ROW_DONE && kind != ROW_SENT) ||
        (row && entry->boundary == BOUNDARY_COLLECTIVE))
        set_comm(row->comm);
    if (UNLIKELY(kind >= ROW_STATE) && row->name)
        add_text(row->name, strlen(row->name));
    uint8_t *out = writer_reserve();
    int64_t passed = advance_time(entry->time);
    if (LIKELY(kind)) {
        out = put_row(out, row, passed, site);
        passed = 0;
    }
    if (LIKELY(enters))
        out = put_call(out, entry, passed, site);
    else if (LIKELY(entry->boundary))
        out = begin_record(out, RECORD_RETURN, passed, 0, 0);
    writer_commit(out);
}

void encoder_add_edge(RecordType type, const JournalEntry *entry) {
    uint32_t site = entry->site ? site_number(entry->site, NULL) : 0;
    set_thread(entry->thread);
    writer_commit(begin_record(writer_reserve(), type, advance_time(entry->time), site, 0));
}

void encoder_add_skipped(SkippedKind kind, int32_t peer, int32_t tag, uint32_t comm,
                         uint64_t count) {
    set_comm(comm);
    writer_commit(record_put(writer_reserve(), RECORD_SKIPPED,
                             (int64_t[RECORD_MOST_NUMBERS]){(int64_t)count, kind, peer, tag}));
}
