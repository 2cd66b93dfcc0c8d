#include "color_editor/state.h"

#include "base/minmax.h"

#include <string.h>

static Swatch *add(ColorEdit *edit, SwatchKind kind, size_t number, Rgb color, const char *name) {
    Swatch *swatch = &edit->swatches[edit->swatch_count++];
    *swatch = (Swatch){kind, number, color};
    category_name_store(span_of(name), swatch->name);
    return swatch;
}

static void add_numbered(ColorEdit *edit, SwatchKind kind, size_t number, Rgb color) {
    Swatch *swatch = add(edit, kind, number, color, kind == SWATCH_STOP ? "stop" : "cycle");
    text_append(swatch->name, sizeof swatch->name, " %zu", number + 1);
}

static void list_theme(ColorEdit *edit) {
    Theme theme = *scheme_theme(color_edit_scheme(edit));
    for (size_t i = 0; i < THEME_COLOR_COUNT; i++) {
        char *hyphen =
            strchr(add(edit, SWATCH_THEME, i, *theme_color(&theme, i), theme_keys[i])->name, '-');
        if (hyphen)
            *hyphen = ' ';
    }
}

static void add_outside(ColorEdit *edit, SwatchKind kind, Rgb own, Rgb automatic) {
    add(edit, kind, 0, own == RGB_UNSET ? automatic : own, kind == SWATCH_BELOW ? "below" : "above")
        ->automatic = own == RGB_UNSET;
}

static void list_ramp(ColorEdit *edit, const Palette *palette) {
    const ColorMap *map = &edit->map;
    edit->reach = scale_position(&edit->scale, palette_ceiling(palette));
    add(edit, SWATCH_ZERO, 0, map->zero, "zero");
    add_outside(edit, SWATCH_BELOW, map->below, colormap_color_at(map, 0));
    for (size_t i = 0; i < map->ramp.count; i++)
        add_numbered(edit, SWATCH_STOP, i, map->ramp.stops[i].color);
    add_outside(edit, SWATCH_ABOVE, map->above, colormap_color_at(map, edit->reach));
}

size_t swatches_find_category(const ColorEdit *edit, const char *name) {
    size_t i = 0;
    while (i < edit->swatch_count &&
           (edit->swatches[i].kind != SWATCH_CATEGORY || strcmp(edit->swatches[i].name, name) != 0))
        i++;
    return i;
}

bool swatches_name_suits(ParameterId parameter, const char *name) {
    int64_t number = 0;
    if (parameter != PARAM_NODE_ACTIVITY && parameter != PARAM_NODE_REGION)
        return number_parse_integer(span_of(name), INT32_MIN, INT32_MAX, &number);
    bool activity = false;
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        activity |= strcmp(name, activity_names[i]) == 0;
    return activity == (parameter == PARAM_NODE_ACTIVITY);
}

static void list_categories(ColorEdit *edit, const Palette *palette) {
    const ColorMap *map = &edit->map;
    for (size_t i = 0; i < palette_category_count(palette); i++) {
        Category category = palette_category(palette, i);
        add(edit, SWATCH_CATEGORY, 0, category.color, category.name)->automatic = true;
    }
    for (size_t i = 0; i < map->categories.count; i++) {
        const CategoryColor *entry = &map->categories.entries[i];
        size_t found = swatches_find_category(edit, entry->name);
        if (found < edit->swatch_count) {
            edit->swatches[found].automatic = false;
            edit->swatches[found].color = entry->color;
        } else if (swatches_name_suits(edit->place.parameter, entry->name)) {
            add(edit, SWATCH_CATEGORY, 0, entry->color, entry->name);
        }
    }
    add(edit, SWATCH_ZERO, 0, map->zero, "none");
    for (size_t i = 0; i < map->cycle.count; i++)
        add_numbered(edit, SWATCH_CYCLE, i, map->cycle.colors[i]);
}

static bool has_values(const ColorEdit *edit) {
    ParameterId parameter = edit->place.parameter;
    return edit->index && index_can_answer(edit->index, parameter) &&
           (!edit->other || index_can_answer(edit->other, parameter));
}

/* The palette that the views would make of this scheme. */
static const Palette *shared_palette(ColorEdit *edit, const Scheme *scheme, Error *error) {
    const Index *const sides[] = {edit->index, edit->other};
    for (size_t i = 0; i < 2 && sides[i]; i++)
        if (!index_distribution_over(sides[i], edit->place.parameter, edit->window,
                                     &edit->distributions[i], error))
            return NULL;
    palette_set_bind(edit->palettes, scheme, sides, 0);
    palette_set_use_window(edit->palettes, edit->window);
    return palette_set_get(edit->palettes, edit->place.parameter, error);
}

/* The parameter's palette under the edited map, even if an override hides that map. If it is also
 * put in `*owned`, the caller frees it. */
static const Palette *edited_palette(ColorEdit *edit, Palette **owned, Error *error) {
    ParameterId parameter = edit->place.parameter;
    memset(edit->distributions, 0, sizeof edit->distributions);
    Scheme *scheme = scheme_copy(color_edit_scheme(edit), error);
    if (!scheme)
        return NULL;
    if (edit->place.scope != SCOPE_OVERRIDE)
        scheme_drop_override(scheme, parameter);
    const Palette *palette;
    if (has_values(edit))
        palette = shared_palette(edit, scheme, error);
    else
        palette = *owned = palette_new(scheme, parameter, edit->distributions, NULL, error);
    scheme_free(scheme);
    return palette;
}

bool swatches_refresh(ColorEdit *edit, Error *error) {
    ColorPlace *place = &edit->place;
    if (place->scope == SCOPE_OVERRIDE &&
        !scheme_has_override(color_edit_scheme(edit), place->parameter))
        place->scope = SCOPE_TYPE;
    Palette *owned = NULL;
    const Palette *palette = edited_palette(edit, &owned, error);
    if (!palette)
        place->scope = SCOPE_THEME; /* which needs none */
    edit->swatch_count = 0;
    if (place->scope == SCOPE_THEME) {
        list_theme(edit);
    } else if (palette) {
        edit->map = *palette_map(palette);
        edit->scale = palette_scale(palette);
        (color_edit_has_ramp(edit) ? list_ramp : list_categories)(edit, palette);
    }
    place->swatch = LESSER(place->swatch, edit->swatch_count - 1);
    mixer_set_color(&edit->mixer, color_edit_selected(edit)->color);
    bool made = palette != NULL;
    palette_free(owned);
    return made;
}
