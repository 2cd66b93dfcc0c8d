#include "trace/names.h"

#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    char *text;
    size_t length;
    NameId same_hash; /* the name before it with the same hash */
} Name;

struct Names {
    Name *names; /* name i is at i - 1 */
    size_t count, capacity;
    Map newest; /* by hash */
};

Names *names_new(Error *error) {
    return memory_new(1, sizeof(Names), error);
}

void names_free(Names *names) {
    if (!names)
        return;
    for (size_t i = 0; i < names->count; i++)
        free(names->names[i].text);
    free(names->names);
    map_free(&names->newest);
    free(names);
}

NameId names_find(const Names *names, Span text) {
    if (text.length == 0)
        return NAME_NONE;
    const uint64_t *newest = map_find(&names->newest, XXH3_64bits(text.start, text.length));
    NameId id = newest ? (NameId)*newest : NAME_NONE;
    while (id != NAME_NONE) {
        const Name *name = &names->names[id - 1];
        if (name->length == text.length && memcmp(name->text, text.start, text.length) == 0)
            break;
        id = name->same_hash;
    }
    return id;
}

static bool add(Names *names, Span text, NameId *id, Error *error) {
    if (names->count >= UINT32_MAX - 1)
        return FAIL(error, "the trace has more than 4,294,967,294 names");
    if (!ARRAY_RESERVE(names->names, names->capacity, names->count + 1, error))
        return false;
    uint64_t *newest = map_insert(&names->newest, XXH3_64bits(text.start, text.length), error);
    char *copy = newest ? memory_copy_text(text.start, text.length, error) : NULL;
    if (!copy)
        return false;
    names->names[names->count++] = (Name){copy, text.length, (NameId)*newest};
    *id = (NameId)names->count;
    *newest = *id;
    return true;
}

bool names_intern(Names *names, Span text, NameId *id, Error *error) {
    *id = names_find(names, text);
    if (*id != NAME_NONE || text.length == 0)
        return true;
    char *buffer = memory_new(text.length + 1, UTF8_CLEAN_GROWTH, error);
    if (!buffer)
        return false;
    Span clean = {buffer, utf8_clean(text, buffer, UTF8_CLEAN_GROWTH * text.length + 1)};
    *id = names_find(names, clean);
    bool ok = *id != NAME_NONE || clean.length == 0 || add(names, clean, id, error);
    free(buffer);
    return ok;
}

const char *names_text(const Names *names, NameId id) {
    return id == NAME_NONE || id > names->count ? "" : names->names[id - 1].text;
}

uint32_t names_count(const Names *names) {
    return (uint32_t)names->count + 1;
}
