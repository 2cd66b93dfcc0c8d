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

NOT_INLINED void add_plain(RecordType type, int64_t first, int64_t second) {
    writer_commit(
        record_put(writer_reserve(), type, (int64_t[RECORD_MOST_NUMBERS]){first, second}));
}

NOT_INLINED void add_text(const char *text, size_t length) {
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

NOT_INLINED uint32_t define_site(const void *address, const char *function) {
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

/* Writes all that comes before the type's own numbers. */
INLINED uint8_t *begin_record(uint8_t *out, RecordType type, int64_t time, uint32_t site,
                              uint64_t request) {
    *out++ = (uint8_t)(type | (time != last.time ? RECORD_HAS_TIME : 0U) |
                       (site ? RECORD_HAS_SITE : 0U) | (request ? RECORD_HAS_REQUEST : 0U));
    if (time != last.time)
        out = varint_put_signed(out, time - last.time);
    last.time = time;
    if (site)
        out = varint_put_signed(out, site);
    if (request) {
        out = varint_put_signed(out, (int64_t)(request - last.request));
        last.request = request;
    }
    return out;
}

INLINED uint8_t *put_row(uint8_t *out, const TableRow *row, int64_t time, uint32_t site) {
    static const uint8_t types[] = {
        [ROW_SEND] = RECORD_SEND,   [ROW_RECV] = RECORD_RECV,     [ROW_POST] = RECORD_POST,
        [ROW_SENT] = RECORD_SENT,   [ROW_CANCEL] = RECORD_CANCEL, [ROW_PUT] = RECORD_PUT,
        [ROW_GET] = RECORD_GET,     [ROW_DONE] = RECORD_DONE,     [ROW_SHARE] = RECORD_SHARE,
        [ROW_STATE] = RECORD_STATE, [ROW_MARK] = RECORD_MARK,     [ROW_LEAVE] = RECORD_LEAVE,
        [ROW_ENTER] = RECORD_ENTER, [ROW_LINE] = RECORD_COMMENT};
    RecordType type = types[row->event];
    unsigned count = record_number_count(type);
    out = begin_record(out, type, time, site, row->request);
    if (count > 0)
        out = varint_put_signed(out, row->peer);
    if (count > 1)
        out = varint_put_signed(out, (int64_t)row->bytes);
    return count > 2 ? varint_put_signed(out, row->tag) : out;
}

INLINED uint8_t *put_call(uint8_t *out, const JournalEntry *entry, uint32_t site) {
    static const uint8_t types[] = {[BOUNDARY_SEND] = RECORD_CALL_SEND,
                                    [BOUNDARY_WAIT] = RECORD_CALL_WAIT,
                                    [BOUNDARY_IO] = RECORD_CALL_IO,
                                    [BOUNDARY_COLLECTIVE] = RECORD_CALL_COLLECTIVE};
    out = varint_put_signed(begin_record(out, types[entry->boundary], entry->time, site, 0),
                            entry->awaited);
    return entry->boundary == BOUNDARY_COLLECTIVE
               ? varint_put_signed(out, (int64_t)entry->row.bytes)
               : out;
}

void encoder_add(const JournalEntry *entry) {
    const TableRow *row = &entry->row;
    bool enters = entry->boundary != BOUNDARY_NONE && entry->boundary != BOUNDARY_LEAVE;
    if (!row->event && !entry->boundary)
        return;
    uint32_t site =
        enters || entry->site ? site_number(entry->site, enters ? entry->function : NULL) : 0;
    set_thread(entry->thread);
    if (entry->boundary == BOUNDARY_COLLECTIVE ||
        (row->event && row->event <= ROW_DONE && row->event != ROW_SENT))
        set_comm(row->comm);
    if (UNLIKELY(row->event >= ROW_STATE) && row->name)
        add_text(row->name, strlen(row->name));
    uint8_t *out = writer_reserve();
    if (row->event)
        out = put_row(out, row, entry->time, site);
    if (enters)
        out = put_call(out, entry, site);
    else if (entry->boundary)
        out = begin_record(out, RECORD_RETURN, entry->time, 0, 0);
    writer_commit(out);
}

void encoder_add_edge(RecordType type, const JournalEntry *entry) {
    uint32_t site = entry->site ? site_number(entry->site, NULL) : 0;
    set_thread(entry->thread);
    writer_commit(begin_record(writer_reserve(), type, entry->time, site, 0));
}

void encoder_add_skipped(SkippedKind kind, int32_t peer, int32_t tag, uint32_t comm,
                         uint64_t count) {
    set_comm(comm);
    writer_commit(record_put(writer_reserve(), RECORD_SKIPPED,
                             (int64_t[RECORD_MOST_NUMBERS]){(int64_t)count, kind, peer, tag}));
}
