#include "replay/color_swatches.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "color/palette.h"

#include <string.h>

static const struct {
    const char *name;
    size_t offset;
} theme_colors[] = {
    {"background", offsetof(Theme, background)},
    {"panel", offsetof(Theme, panel)},
    {"rule", offsetof(Theme, rule)},
    {"text", offsetof(Theme, text)},
    {"faint text", offsetof(Theme, faint_text)},
    {"accent", offsetof(Theme, accent)},
};

Rgb *swatches_theme_color(Theme *theme, size_t number) {
    return (Rgb *)(void *)((char *)theme + theme_colors[number].offset);
}

static Swatch *add(ColorEdit *edit, SwatchKind kind, size_t number, Rgb color, const char *name) {
    Swatch *swatch = &edit->swatches[edit->swatch_count++];
    *swatch = (Swatch){kind, number, color};
    /* A long name is cut as a map cuts it, so that it finds its entry there. */
    if (utf8_clean(span_of(name), swatch->name, sizeof swatch->name) < strlen(name))
        memcpy(swatch->name + utf8_clean(span_of(name), swatch->name, sizeof swatch->name - 1), "*",
               2);
    return swatch;
}

static void add_numbered(ColorEdit *edit, SwatchKind kind, size_t number, Rgb color) {
    Swatch *swatch = add(edit, kind, number, color, kind == SWATCH_STOP ? "stop" : "cycle");
    text_append(swatch->name, sizeof swatch->name, " %zu", number + 1);
}

static void list_theme(ColorEdit *edit) {
    Theme theme = *scheme_theme(color_edit_scheme(edit));
    for (size_t i = 0; i < COUNT_OF(theme_colors); i++)
        add(edit, SWATCH_THEME, i, *swatches_theme_color(&theme, i), theme_colors[i].name);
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

/* The parameter's values in the colours of the map in hand, even if an override hides that. */
static Palette *palette_in_hand(ColorEdit *edit, Error *error) {
    ParameterId parameter = edit->place.parameter;
    edit->distribution = (Distribution){0};
    if (edit->index && index_can_answer(edit->index, parameter) &&
        !index_distribution(edit->index, parameter, &edit->distribution, error))
        return NULL;
    Scheme *scheme = scheme_copy(color_edit_scheme(edit), error);
    if (!scheme)
        return NULL;
    if (edit->place.scope != SCOPE_OVERRIDE)
        scheme_drop_override(scheme, parameter);
    const Names *names = edit->index ? trace_info(index_trace(edit->index))->names : NULL;
    Palette *palette = palette_new(scheme, parameter, &edit->distribution, names, error);
    scheme_free(scheme);
    return palette;
}

bool swatches_refresh(ColorEdit *edit, Error *error) {
    ColorPlace *place = &edit->place;
    if (place->scope == SCOPE_OVERRIDE &&
        !scheme_has_override(color_edit_scheme(edit), place->parameter))
        place->scope = SCOPE_TYPE;
    Palette *palette = palette_in_hand(edit, error);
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
    palette_free(palette);
    return made;
}

static bool same_ramp(const Ramp *one, const Ramp *other) {
    bool same = one->count == other->count;
    for (size_t i = 0; same && i < one->count; i++)
        same = one->stops[i].position == other->stops[i].position &&
               one->stops[i].color == other->stops[i].color;
    return same;
}

static bool same_range(const ValueRange *one, const ValueRange *other) {
    return one->fixed_low == other->fixed_low && one->fixed_high == other->fixed_high &&
           (!one->fixed_low || one->low == other->low) &&
           (!one->fixed_high || one->high == other->high);
}

static bool same_categories(const CategoryColors *one, const CategoryColors *other) {
    bool same = one->count == other->count;
    for (size_t i = 0; same && i < one->count; i++)
        same = one->entries[i].color == other->entries[i].color &&
               strcmp(one->entries[i].name, other->entries[i].name) == 0;
    return same;
}

/* Appends what an override has of its own, after `opening`. Returns whether there is anything. */
static bool append_differences(ColorRemark *remark, const char *opening, const ColorMap *own,
                               const ColorMap *common, ValueType type) {
    const struct {
        const char *name;
        bool same;
    } parts[] = {
        {"stops", same_ramp(&own->ramp, &common->ramp)},
        {"blend", own->stepped == common->stepped},
        {"scale", own->logarithmic == common->logarithmic},
        {"range", same_range(&own->range, &common->range) && own->span == common->span &&
                      own->severe == common->severe},
        {"categories", same_categories(&own->categories, &common->categories)},
        {"cycle",
         own->cycle.count == common->cycle.count &&
             memcmp(own->cycle.colors, common->cycle.colors, own->cycle.count * sizeof(Rgb)) == 0},
        {type == TYPE_CATEGORY ? "colour of “none”" : "colour of zero", own->zero == common->zero},
        {"colour below", own->below == common->below},
        {"colour above", own->above == common->above},
    };
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].same)
            continue;
        text_append(remark->text, sizeof remark->text, "%s%s", any ? ", " : opening, parts[i].name);
        any = true;
    }
    return any;
}

ColorRemark color_edit_remark(const ColorEdit *edit) {
    if (edit->place.scope == SCOPE_THEME)
        return (ColorRemark){"The colours of everything in a picture that is not data."};
    const Scheme *scheme = color_edit_scheme(edit);
    const Parameter *parameter = parameter_get(edit->place.parameter);
    const ColorMap *own = scheme_map(scheme, parameter->id);
    const ColorMap *common = scheme_type_map(scheme, parameter->type);
    const char *type = value_type_names[parameter->type];
    ColorRemark remark = {""};
    if (edit->place.scope == SCOPE_OVERRIDE) {
        bool any = append_differences(&remark, "It has its own ", own, common, parameter->type);
        text_append(remark.text, sizeof remark.text,
                    any ? ". The rest follows the %s map."
                        : "The override follows the %s map until you change it.",
                    type);
    } else if (scheme_has_override(scheme, parameter->id)) {
        remark.warning = true;
        text_append(remark.text, sizeof remark.text, "%s has an override", parameter->name);
        append_differences(&remark, ", which hides this map’s ", own, common, parameter->type);
        text_append(remark.text, sizeof remark.text, ".");
    } else {
        size_t overridden = 0;
        for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
            overridden +=
                parameter_get(id)->type == parameter->type && scheme_has_override(scheme, id);
        text_append(remark.text, sizeof remark.text, "This map colours every %s parameter", type);
        if (overridden > 0)
            text_append(remark.text, sizeof remark.text, "; %zu ha%s an override", overridden,
                        overridden == 1 ? "s" : "ve");
        text_append(remark.text, sizeof remark.text, ".");
    }
    return remark;
}
