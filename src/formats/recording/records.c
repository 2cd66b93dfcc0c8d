#include "formats/recording/records.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "text/content.h"

#include <stdlib.h>
#include <sys/stat.h>

/* The longest text lists the members of a communicator. */
enum { MOST_TEXT_BYTES = 16 << 20, READ_SIZE = 2 * BLOCK_MOST_BYTES };

bool records_have_magic(Span head) {
    return head.length > 1 &&
           memcmp(head.start, RECORDING_MAGIC, LESSER(head.length, strlen(RECORDING_MAGIC))) == 0;
}

static LineVerdict take_text(RecordDecoder *self, VarintReader *bytes, int64_t length,
                             Error *error) {
    if (length < 0 || length > bytes->end - bytes->at ||
        self->text_length + (size_t)length > MOST_TEXT_BYTES)
        return BAD_LINE(error, "a text is too long");
    if (!ARRAY_RESERVE(self->text, self->text_capacity, self->text_length + (size_t)length + 1,
                       error))
        return LINE_FATAL;
    memcpy(self->text + self->text_length, bytes->at, (size_t)length);
    bytes->at += length;
    self->text_length += (size_t)length;
    self->text[self->text_length] = '\0';
    return LINE_GOOD;
}

static LineVerdict decode_record(RecordDecoder *self, VarintReader *bytes, Error *error) {
    DecodedRecord *record = &self->record;
    unsigned first = *bytes->at++;
    record->type = first & RECORD_TYPE_MASK;
    if (first & RECORD_HAS_TIME)
        record->time = (Nanos)((uint64_t)record->time + (uint64_t)varint_get_signed(bytes));
    record->site = first & RECORD_HAS_SITE ? (uint32_t)varint_get_signed(bytes) : 0;
    record->request =
        first &RECORD_HAS_REQUEST ? self->last_request += (uint64_t)varint_get_signed(bytes) : 0;
    unsigned count = record_number_count(record->type);
    for (unsigned i = 0; i < RECORD_MOST_NUMBERS; i++)
        record->numbers[i] = i < count ? varint_get_signed(bytes) : 0;
    if (bytes->overrun || record->type >= RECORD_TYPE_COUNT || record->time < 0 ||
        record->time > NANOS_LIMIT)
        return BAD_LINE(error, "a record makes no sense");
    if (record->type == RECORD_TEXT)
        return take_text(self, bytes, record->numbers[0], error);
    if (record->type == RECORD_THREAD)
        record->thread = (uint16_t)record->numbers[0];
    if (record->type == RECORD_COMM)
        record->comm = (uint32_t)record->numbers[0];
    record->text = (Span){self->text_length ? self->text : "", self->text_length};
    self->text_length = 0;
    return self->visit(self->context, record, error);
}

static bool note_damage(RecordDecoder *self, const char *cause) {
    text_append(self->damage, sizeof self->damage, "%s", cause);
    return true;
}

static bool check_head(RecordDecoder *self, const uint8_t *head, Error *error) {
    unsigned version = head[RECORDING_HEAD_SIZE - 1];
    if (!records_have_magic((Span){(const char *)head, RECORDING_HEAD_SIZE}) || version == 0)
        return note_damage(self, "it does not start as a recording does");
    self->offset = RECORDING_HEAD_SIZE;
    return version <= RECORDING_VERSION ||
           FAIL_AT(error, self->path, 0,
                   "the recording is of version %u, and this Seecube reads up to version %d; use a "
                   "newer Seecube",
                   version, RECORDING_VERSION);
}

bool records_decode(RecordDecoder *decoder, const void *bytes, size_t size, Error *error) {
    const uint8_t *at = bytes, *end = at + size;
    if (decoder->offset == 0 && !decoder->damage[0]) {
        if (size < RECORDING_HEAD_SIZE)
            return true;
        if (!check_head(decoder, at, error))
            return false;
        at += RECORDING_HEAD_SIZE;
    }
    while (!decoder->damage[0] && end - at >= BLOCK_HEAD_SIZE) {
        uint32_t word = block_word(at), length = word & ~(uint32_t)BLOCK_AFTER_PAUSE;
        if (length > BLOCK_MOST_BYTES)
            return note_damage(decoder, "a block's size is impossible");
        if (length > end - at - BLOCK_HEAD_SIZE)
            break;
        if (block_checksum(at, word) != block_word(at + 4))
            return note_damage(decoder, "a block's checksum is wrong");
        decoder->has_paused |= (word & BLOCK_AFTER_PAUSE) != 0;
        VarintReader records = {at + BLOCK_HEAD_SIZE, at + BLOCK_HEAD_SIZE + length};
        while (decoder->visit && records.at < records.end) {
            LineVerdict verdict = decode_record(decoder, &records, error);
            if (verdict != LINE_GOOD)
                return verdict == LINE_BAD && note_damage(decoder, error->text);
        }
        at = records.end;
        decoder->offset += BLOCK_HEAD_SIZE + length;
    }
    return true;
}

bool records_read_file(RecordDecoder *decoder, ReaderContext *reader, Error *error) {
    struct stat status = {0};
    stat(decoder->path, &status);
    Content *content = content_open(decoder->path, error);
    char *buffer = content ? malloc(READ_SIZE) : NULL;
    bool ok = buffer || (content && FAIL_SYSTEM(error, decoder->path, "read"));
    for (size_t held = 0, got = 1; ok && got > 0 && !decoder->damage[0];) {
        uint64_t start = decoder->offset;
        ok = content_read(content, buffer + held, READ_SIZE - held, &got, error) &&
             records_decode(decoder, buffer, held += got, error) &&
             (!reader || reader_progress(reader, content_consumed(content),
                                         (uint64_t)GREATER(status.st_size, 1), error));
        held -= (size_t)(decoder->offset - start);
        if (ok)
            memmove(buffer, buffer + (decoder->offset - start), held);
        decoder->is_cut = held > 0 || content_truncated(content);
        if (reader && reader_has_enough(reader))
            break;
    }
    free(buffer);
    content_close(content);
    return ok;
}

const char *records_next_part(Span *text) {
    const char *part = text->start;
    size_t taken = LESSER(strlen(part) + 1, text->length);
    *text = (Span){part + taken, text->length - taken};
    return part;
}

void records_free(RecordDecoder *decoder) {
    free(decoder->text);
    decoder->text = NULL;
}
