#include "network/files/host_index.h"

#include "base/memory.h"
#include "network/network.h"

#include <stdlib.h>
#include <string.h>

static int compare_folded(const char *a, const char *b) {
    for (; *a && ascii_lower(*a) == ascii_lower(*b); a++)
        b++;
    return (unsigned char)ascii_lower(*a) - (unsigned char)ascii_lower(*b);
}

static int by_name(const void *left, const void *right) {
    const HostEntry *a = left, *b = right;
    int order = compare_folded(a->name, b->name);
    return order ? order : strcmp(a->name, b->name);
}

bool host_index_init(HostIndex *index, const char *const *names, size_t count, Error *error) {
    *index = (HostIndex){memory_new(count, sizeof(HostEntry), error)};
    if (!index->entries)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (names[i])
            index->entries[index->count++] = (HostEntry){names[i], i};
    qsort(index->entries, index->count, sizeof(HostEntry), by_name);
    return true;
}

static size_t find_equal_or_longer(const HostIndex *index, const char *text, bool longer,
                                   uint32_t positions[2]) {
    size_t low = 0, found = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_folded(index->entries[middle].name, text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < index->count && !(longer && found == 2); low++) {
        const HostEntry *entry = &index->entries[low];
        if (longer ? !span_starts_with(span_of(entry->name), text)
                   : compare_folded(entry->name, text) != 0)
            break;
        if (strcmp(entry->name, text) == 0) {
            positions[0] = entry->position;
            return 1;
        }
        if (found < 2)
            positions[found++] = entry->position;
    }
    return found;
}

size_t host_index_find(const HostIndex *index, Span name, uint32_t positions[2]) {
    char text[VERTEX_NAME_SIZE + 1];
    if (name.length == 0 || name.length >= VERTEX_NAME_SIZE)
        return 0;
    memcpy(text, name.start, name.length);
    text[name.length] = '\0';
    size_t found = find_equal_or_longer(index, text, false, positions);
    bool is_address = strspn(text, "0123456789.") == name.length;
    if (found || is_address)
        return found;
    memcpy(text + name.length, ".", 2);
    found = find_equal_or_longer(index, text, true, positions);
    for (char *dot; !found && (dot = strrchr(text, '.'));) {
        *dot = '\0';
        found = find_equal_or_longer(index, text, false, positions);
    }
    return found;
}
