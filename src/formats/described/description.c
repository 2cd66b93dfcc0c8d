#include "formats/described/description.h"

#include "text/notation.h"

#include <stdlib.h>
#include <string.h>

static void free_locators(Locator locators[DESCRIBED_FIELD_COUNT]) {
    for (size_t i = 0; i < DESCRIBED_FIELD_COUNT; i++)
        free(locators[i].text);
}

void description_free(Description *description) {
    if (!description)
        return;
    for (size_t i = 0; i < description->code_count; i++) {
        EventCode *code = &description->codes[i];
        free_locators(code->fields);
        for (size_t action = 0; action < DESCRIPTION_MOST_ACTIONS; action++) {
            free(code->actions[action].name);
            free(code->actions[action].op);
        }
    }
    for (size_t i = 0; i < description->alias_count; i++)
        free(description->aliases[i]);
    free_locators(description->fields);
    map_free(&description->code_places);
    map_free(&description->name_aliases);
    map_free(&description->node_aliases);
    free(description->aliases);
    free(description->codes);
    free(description->name);
    free(description->files);
    free(description->machine);
    free(description->topology);
    free(description->comment);
    free(description->magic);
    free(description);
}

/* Words are folded as the keys of a description are, since that is where they are listed. */
uint64_t description_key(Span value) {
    value = span_trim(value);
    uint64_t key = 0;
    int64_t number;
    if (notation_hexadecimal(value, &key))
        return key;
    char buffer[NOTATION_TEXT_SIZE];
    Span plain = value;
    Error ignored; /* the code 1.000 is 1 */
    if (value.length > strlen("1000"))
        notation_resolve(&plain, QUANTITY_WHOLE, buffer, &ignored);
    if (number_parse_integer(plain, -INT64_MAX, INT64_MAX, &number))
        return (uint64_t)number;
    for (size_t i = 0; i < value.length; i++) {
        char c = ascii_lower(value.start[i]);
        key = map_mix(key + 1 + (uint8_t)(c == '_' || c == ' ' || c == '\t' ? '-' : c));
    }
    return key ^ UINT64_C(1) << 63;
}

const EventCode *description_code(const Description *description, Span value) {
    const uint64_t *place = map_find(&description->code_places, description_key(value));
    return place ? &description->codes[*place] : NULL;
}

bool description_translate(const Description *description, const Map *aliases, Span *value) {
    const uint64_t *place = aliases->count ? map_find(aliases, description_key(*value)) : NULL;
    if (place)
        *value = span_of(description->aliases[*place - 1]);
    return place != NULL;
}
