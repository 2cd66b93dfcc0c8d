#include "color/palette.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "color/evenness.h"

#include <stdlib.h>
#include <string.h>

struct PaletteSet {
    const Scheme *scheme;
    const Index *sides[2]; /* the second is NULL unless two are compared */
    size_t side;
    Nanos window; /* 0 for the default */
    const Names *names;
    Names *both_names; /* a copy of `names`, and after them the other side's regions */
    uint64_t scheme_key, index_key;
    Palette *palettes[PARAMETER_COUNT];
    struct {
        bool known;
        double value;
    } evenness[PARAMETER_COUNT]; /* costly, so it is kept while only the scheme changes */
};

PaletteSet *palette_set_new(Error *error) {
    return memory_new(1, sizeof(PaletteSet), error);
}

static void forget_palettes(PaletteSet *set) {
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        palette_free(set->palettes[id]);
        set->palettes[id] = NULL;
    }
    names_free(set->both_names);
    set->both_names = NULL;
}

void palette_set_free(PaletteSet *set) {
    if (set)
        forget_palettes(set);
    free(set);
}

static const Names *names_of(const Index *index) {
    return trace_info(index_trace(index))->names;
}

void palette_set_bind(PaletteSet *set, const Scheme *scheme, const Index *const sides[2],
                      size_t side) {
    uint64_t scheme_key = scheme_fingerprint(scheme), index_key = index_fingerprint(sides[0]);
    if (sides[1])
        index_key += 2 * index_fingerprint(sides[1]) + 1;
    const Names *names = names_of(sides[side]);
    if (scheme_key != set->scheme_key || index_key != set->index_key || names != set->names)
        forget_palettes(set);
    if (index_key != set->index_key)
        memset(set->evenness, 0, sizeof set->evenness);
    set->scheme = scheme;
    set->sides[0] = sides[0];
    set->sides[1] = sides[1];
    set->side = side;
    set->names = names;
    set->scheme_key = scheme_key;
    set->index_key = index_key;
}

void palette_set_use_window(PaletteSet *set, Nanos window) {
    if (window != set->window)
        forget_palettes(set);
    set->window = window;
}

/* Renumbers the other side's regions, so that both sides use the ids of `both_names`. */
static bool share_names(PaletteSet *set, Distribution sides[2], Error *error) {
    names_free(set->both_names);
    set->both_names = names_new(error);
    bool ok = set->both_names;
    NameId id = NAME_NONE;
    for (NameId own = 1; ok && own < names_count(set->names); own++)
        ok = names_intern(set->both_names, span_of(names_text(set->names, own)), &id, error);
    Distribution *other = &sides[!set->side];
    for (uint32_t i = 0; ok && i < other->category_count; i++) {
        const char *name =
            names_text(names_of(set->sides[!set->side]), (NameId)other->categories[i]);
        ok = names_intern(set->both_names, span_of(name), &id, error);
        other->categories[i] = id;
    }
    return ok;
}

/* Widens `first` to cover `second`. Its bins are left alone, as colours do not depend on them. */
static void widen(Distribution *first, const Distribution *second) {
    if (second->most > 0)
        first->least = first->most > 0 ? LESSER(first->least, second->least) : second->least;
    first->most = GREATER(first->most, second->most);
    for (uint32_t i = 0; i < second->category_count; i++) {
        uint32_t place = 0;
        while (place < first->category_count && first->categories[place] != second->categories[i])
            place++;
        if (place == first->category_count && place < DISTRIBUTION_CATEGORIES)
            first->categories[first->category_count++] = second->categories[i];
    }
}

static bool find_evenness(PaletteSet *set, ParameterId parameter, double *evenness, Error *error) {
    const ColorMap *map = scheme_map(set->scheme, parameter);
    ParameterId basis = evenness_basis(parameter);
    *evenness = 0;
    if (basis == PARAMETER_COUNT || !map->calm_if_even || map->range.fixed_high)
        return true;
    if (!set->evenness[basis].known) {
        FinalTotals totals[2] = {{0}};
        for (size_t side = 0; side < 2 && set->sides[side]; side++)
            if (!final_totals_find(set->sides[side], basis, &totals[side], error))
                return false;
        set->evenness[basis].value = evenness_of(totals[0], totals[1]);
        set->evenness[basis].known = true;
    }
    *evenness = set->evenness[basis].value;
    return true;
}

const Palette *palette_set_get(PaletteSet *set, ParameterId parameter, Error *error) {
    if (set->palettes[parameter])
        return set->palettes[parameter];
    Distribution sides[2];
    double evenness;
    bool renamed = set->sides[1] && parameter == PARAM_NODE_REGION;
    if (!index_distribution_over(set->sides[0], parameter, set->window, &sides[0], error) ||
        (set->sides[1] &&
         !index_distribution_over(set->sides[1], parameter, set->window, &sides[1], error)) ||
        (renamed && !share_names(set, sides, error)) ||
        !find_evenness(set, parameter, &evenness, error))
        return NULL;
    if (set->sides[1])
        widen(&sides[0], &sides[1]);
    set->palettes[parameter] = palette_new_even(set->scheme, parameter, &sides[0], evenness,
                                                renamed ? set->both_names : set->names, error);
    return set->palettes[parameter];
}
