#include "formats/recording/places.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/storage/output.h"
#include "formats/filename.h"
#include "formats/recording/records.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    uint64_t address;
    uint32_t line;
    char *text; /* that of its RECORD_PLACE */
    size_t length;
} KnownPlace;

struct Places {
    pthread_mutex_t lock;
    KnownPlace *known;
    size_t count, capacity;
    Map positions; /* in `known`, by a hash of identity and address */
    SymbolFile **files;
    size_t file_count, file_capacity;
    Map file_positions; /* by a hash of identity and path; the file may be NULL */
    PathBuffer loaded;  /* the latest stored file that was looked for */
};

Places *places_new(Error *error) {
    Places *places = memory_new(1, sizeof *places, error);
    if (places)
        pthread_mutex_init(&places->lock, NULL);
    return places;
}

void places_free(Places *places) {
    if (!places)
        return;
    for (size_t i = 0; i < places->count; i++)
        free(places->known[i].text);
    for (size_t i = 0; i < places->file_count; i++)
        symbols_close(places->files[i]);
    map_free(&places->positions);
    map_free(&places->file_positions);
    pthread_mutex_destroy(&places->lock);
    free(places->known);
    free((void *)places->files);
    free(places);
}

static uint64_t hash_of(const char *text, uint64_t seed) {
    return XXH64(text, strlen(text), seed);
}

static bool add_place(Places *self, uint64_t address, uint32_t line, Span text, Error *error) {
    if (!ARRAY_RESERVE(self->known, self->capacity, self->count + 1, error))
        return false;
    char *copy = memory_new(text.length + 1, 1, error);
    if (!copy)
        return false;
    memcpy(copy, text.start, text.length);
    self->known[self->count] = (KnownPlace){address, line, copy, text.length};
    return map_put(&self->positions, hash_of(copy, address), self->count++, error);
}

static LineVerdict load_record(void *self, const DecodedRecord *record, Error *error) {
    return line_fatal_unless(record->type != RECORD_PLACE ||
                             add_place(self, (uint64_t)record->numbers[0],
                                       (uint32_t)record->numbers[1], record->text, error));
}

bool places_load(Places *places, const char *rank_path, Error *error) {
    PathBuffer path = filename_beside(rank_path, PLACES_FILE);
    if (strcmp(path.text, places->loaded.text) == 0)
        return true;
    places->loaded = path;
    RecordDecoder decoder = {path.text, load_record, places};
    bool ok = !filename_find(&path) || records_read_file(&decoder, NULL, error);
    records_free(&decoder);
    return ok;
}

static bool look_up(Places *self, const RecordedModule *module, uint64_t address, Error *error) {
    uint64_t *position = map_insert(&self->file_positions,
                                    hash_of(module->path, hash_of(module->identity, 0)), error);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (!position || !ARRAY_RESERVE(self->files, self->file_capacity, self->file_count + 1, error))
        return false;
    if (*position == 0) {
        self->files[self->file_count++] = symbols_open(module->path, module->identity);
        *position = self->file_count;
    }
    if (!self->files[*position - 1])
        return true;
    SourcePlace place;
    symbols_find(self->files[*position - 1], address, &place);
    char text[MODULE_IDENTITY_SIZE + sizeof place];
    char *end = stpcpy(stpcpy(stpcpy(text, module->identity) + 1, place.function) + 1, place.file);
    return add_place(self, address, place.line, (Span){text, (size_t)(end - text)}, error);
}

bool places_find(Places *places, const RecordedModule *module, uint64_t address, SourcePlace *place,
                 bool *found, Error *error) {
    uint64_t key = hash_of(module->identity, address);
    *place = (SourcePlace){0};
    pthread_mutex_lock(&places->lock);
    bool ok = map_find(&places->positions, key) || look_up(places, module, address, error);
    const uint64_t *position = map_find(&places->positions, key);
    *found = position != NULL;
    if (position) {
        const KnownPlace *known = &places->known[*position];
        Span text = {known->text, known->length};
        records_next_part(&text);
        text_append(place->function, sizeof place->function, "%s", records_next_part(&text));
        text_append(place->file, sizeof place->file, "%s", records_next_part(&text));
        place->line = known->line;
    }
    pthread_mutex_unlock(&places->lock);
    return ok;
}

bool places_store(const Places *places, const char *path, Error *error) {
    if (places->count == 0)
        return true;
    Output *output = output_open(path, error);
    if (!output)
        return false;
    uint8_t
        block[BLOCK_HEAD_SIZE + 2 * RECORD_MOST_BYTES + MODULE_IDENTITY_SIZE + sizeof(SourcePlace)];
    recording_put_head(block);
    fwrite(block, 1, RECORDING_HEAD_SIZE, output_stream(output));
    for (const KnownPlace *known = places->known; known < places->known + places->count; known++) {
        if (known->length > MODULE_IDENTITY_SIZE + sizeof(SourcePlace))
            continue;
        uint8_t *end = record_put_text(block + BLOCK_HEAD_SIZE, known->text, known->length);
        end = record_put(end, RECORD_PLACE,
                         (int64_t[RECORD_MOST_NUMBERS]){(int64_t)known->address, known->line});
        fwrite(block, 1, block_seal(block, end, false), output_stream(output));
    }
    return output_commit(output, error);
}
