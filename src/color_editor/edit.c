#include "color_editor/edit.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

ColorEdit *color_edit_new(const Scheme *scheme, Error *error) {
    ColorEdit *edit = memory_new(1, sizeof *edit, error);
    if (edit && (edit->palettes = palette_set_new(error)) &&
        color_edit_restart(edit, scheme, error))
        return edit;
    color_edit_free(edit);
    return NULL;
}

bool color_edit_restart(ColorEdit *edit, const Scheme *scheme, Error *error) {
    Scheme *copy = scheme_copy(scheme, error);
    if (!copy)
        return false;
    history_restart(&edit->history, copy);
    if (edit->place.scope == SCOPE_TYPE)
        edit->place.scope = SCOPE_OVERRIDE; /* the new scheme may have one */
    return swatches_refresh(edit, error) && color_edit_mark_saved(edit, error);
}

void color_edit_free(ColorEdit *edit) {
    if (!edit)
        return;
    history_free(&edit->history);
    scheme_free(edit->saved);
    palette_set_free(edit->palettes);
    free(edit);
}

bool color_edit_is_unsaved(const ColorEdit *edit) {
    return !scheme_equal(color_edit_scheme(edit), edit->saved);
}

bool color_edit_mark_saved(ColorEdit *edit, Error *error) {
    Scheme *copy = scheme_copy(color_edit_scheme(edit), error);
    if (!copy)
        return false;
    scheme_free(edit->saved);
    edit->saved = copy;
    color_edit_finish(edit);
    return true;
}

ParameterId color_edit_main_parameter(const ViewSpec *view) {
    unsigned uses = view->kind->uses;
    if (uses & VIEW_USES_CHANNEL)
        return view->channel;
    if (uses & VIEW_USES_PAIR)
        return view->pair;
    if (uses & VIEW_USES_SUBJECT)
        return view->subject == SUBJECT_PARAMETER ? view->counted
               : view->subject == SUBJECT_SIZES   ? PARAM_CHANNEL_BYTES
                                                  : PARAM_CHANNEL_FLIGHT_TIME;
    return uses & VIEW_USES_NODE ? view->node : PARAM_NODE_ACTIVITY;
}

ParameterId color_edit_parameter_of_type(const ViewSpec *view, ValueType type) {
    const ParameterId candidates[] = {
        color_edit_main_parameter(view),
        view->kind->uses & VIEW_USES_NODE ? view->node : PARAM_NODE_ACTIVITY,
        PARAM_NODE_ACTIVITY,
        PARAM_CHANNEL_LOAD,
        PARAM_CHANNEL_BYTES,
        PARAM_CHANNEL_BUSY_TIME,
        PARAM_CHANNEL_RATE,
        PARAM_CHANNEL_BUSY,
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(candidates) && parameter_get(candidates[i])->type != type)
        i++;
    return candidates[i];
}

void color_edit_finish(ColorEdit *edit) {
    edit->history.open = false;
}

bool color_edit_go(ColorEdit *edit, ColorScope scope, ParameterId parameter, Error *error) {
    ColorPlace old = edit->place;
    edit->place = (ColorPlace){scope, parameter, old.swatch};
    if (parameter != old.parameter || (scope == SCOPE_THEME) != (old.scope == SCOPE_THEME))
        edit->place.swatch = color_edit_has_ramp(edit) ? FIRST_STOP_SWATCH : 0;
    color_edit_finish(edit);
    return swatches_refresh(edit, error);
}

void color_edit_select(ColorEdit *edit, size_t swatch) {
    edit->place.swatch = LESSER(swatch, edit->swatch_count - 1);
    mixer_set_color(&edit->mixer, color_edit_selected(edit)->color);
    color_edit_finish(edit);
}

/* Takes ownership of `scheme`. */
static bool record(ColorEdit *edit, Scheme *scheme, ColorPlace place, bool gradual, Error *error) {
    history_record(&edit->history, (ColorStep){scheme, edit->place, place}, gradual);
    edit->place = place;
    return swatches_refresh(edit, error);
}

/* Replaces the edited map with `map`, and selects one of its swatches. */
static bool put_map(ColorEdit *edit, const ColorMap *map, size_t swatch, bool gradual,
                    Error *error) {
    ColorPlace place = {edit->place.scope, edit->place.parameter, swatch};
    if (place.scope == SCOPE_THEME)
        return FAIL_USAGE(error, "the theme has only its six colours");
    Scheme *scheme = scheme_copy(color_edit_scheme(edit), error);
    if (scheme && (place.scope == SCOPE_OVERRIDE
                       ? scheme_set_override(scheme, place.parameter, map, error)
                       : scheme_set_type_map(scheme, color_edit_type(edit), map, error)))
        return record(edit, scheme, place, gradual, error);
    scheme_free(scheme);
    return false;
}

static bool put_step(ColorEdit *edit, const ColorMap *map, Error *error) {
    return put_map(edit, map, edit->place.swatch, false, error);
}

static bool put_theme_color(ColorEdit *edit, Rgb color, bool gradual, Error *error) {
    Scheme *scheme = scheme_copy(color_edit_scheme(edit), error);
    if (!scheme)
        return false;
    Theme theme = *scheme_theme(scheme);
    *theme_color(&theme, color_edit_selected(edit)->number) = color;
    scheme_set_theme(scheme, &theme);
    return record(edit, scheme, edit->place, gradual, error);
}

static bool put_color(ColorEdit *edit, Rgb color, bool gradual, Error *error) {
    const Swatch *swatch = color_edit_selected(edit);
    ColorMap map = edit->map;
    switch (swatch->kind) {
    case SWATCH_THEME:
        return put_theme_color(edit, color, gradual, error);
    case SWATCH_CATEGORY:
        if (!colormap_set_category(&map, swatch->name, color, error))
            return false;
        break;
    case SWATCH_STOP:
        map.ramp.stops[swatch->number].color = color;
        break;
    case SWATCH_CYCLE:
        map.cycle.colors[swatch->number] = color;
        break;
    case SWATCH_ZERO:
        map.zero = color;
        break;
    default:
        *(swatch->kind == SWATCH_BELOW ? &map.below : &map.above) = color;
    }
    return put_map(edit, &map, edit->place.swatch, gradual, error);
}

bool color_edit_mix(ColorEdit *edit, MixPart part, double amount, Error *error) {
    Mixer old = edit->mixer;
    edit->mixer = mixer_with(&old, part, amount);
    if (put_color(edit, edit->mixer.color, true, error))
        return true;
    edit->mixer = old;
    return false;
}

bool color_edit_set_color(ColorEdit *edit, const char *text, Error *error) {
    Rgb color = 0;
    return rgb_parse(span_of(text), &color, error) && put_color(edit, color, false, error);
}

static bool add_stop(ColorEdit *edit, double position, bool gradual, Error *error) {
    ColorMap map = edit->map;
    size_t stop = 0;
    if (!colormap_add_stop(&map, position, colormap_color_at(&map, position), &stop))
        return FAIL_USAGE(error, "a ramp has at most %d stops", COLORMAP_MOST_STOPS);
    return put_map(edit, &map, FIRST_STOP_SWATCH + stop, gradual, error);
}

bool color_edit_add_stop(ColorEdit *edit, double position, Error *error) {
    return add_stop(edit, position, true, error);
}

static bool move_stop(ColorEdit *edit, double position, bool gradual, Error *error) {
    if (color_edit_selected(edit)->kind != SWATCH_STOP)
        return FAIL_USAGE(error, "only a stop can be moved");
    ColorMap map = edit->map;
    size_t stop = colormap_move_stop(&map, color_edit_selected(edit)->number, position);
    return put_map(edit, &map, FIRST_STOP_SWATCH + stop, gradual, error);
}

bool color_edit_move_stop(ColorEdit *edit, double position, Error *error) {
    return move_stop(edit, position, true, error);
}

bool color_edit_place_stop(ColorEdit *edit, const char *text, Error *error) {
    ValueType type = color_edit_type(edit);
    bool share = type != TYPE_FRACTION && strchr(text, '%');
    double value = 0;
    if (!value_parse(share ? TYPE_FRACTION : type, span_of(text), &value, error))
        return false;
    double position = share ? value : scale_position(&edit->scale, value);
    /* The ends are shown rounded, and may be typed so. */
    if (!(position > -0.005 && position < 1.005))
        return FAIL_USAGE(error, "the ramp runs from %s to %s",
                          value_brief(type, edit->scale.low).text,
                          value_brief(type, edit->scale.high).text);
    return move_stop(edit, position, false, error);
}

/* Halfway from the selected stop to the next one, or to the one before if there is no room. */
static double place_for_stop(const ColorEdit *edit) {
    const Ramp *ramp = &edit->map.ramp;
    const Swatch *swatch = color_edit_selected(edit);
    size_t stop = swatch->kind == SWATCH_ABOVE ? ramp->count - 1 : swatch->number;
    double here = ramp->stops[stop].position;
    double next = stop + 1 < ramp->count ? ramp->stops[stop + 1].position : 1;
    double previous = stop > 0 ? ramp->stops[stop - 1].position : 0;
    return (here + (next > here ? next : previous)) / 2;
}

bool color_edit_add(ColorEdit *edit, Error *error) {
    if (color_edit_has_ramp(edit))
        return add_stop(edit, place_for_stop(edit), false, error);
    ColorMap map = edit->map;
    if (map.cycle.count == COLORMAP_MOST_CYCLE)
        return FAIL_USAGE(error, "a cycle has at most %d colours", COLORMAP_MOST_CYCLE);
    map.cycle.colors[map.cycle.count++] = edit->mixer.color;
    return put_map(edit, &map, edit->swatch_count, false, error);
}

bool color_edit_add_category(ColorEdit *edit, const char *name, Error *error) {
    size_t swatch = swatches_find_category(edit, name);
    if (swatch < edit->swatch_count) {
        color_edit_select(edit, swatch);
        return true;
    }
    if (!swatches_name_suits(edit->place.parameter, name))
        return FAIL_USAGE(error, "'%.*s' is no value of %s", SPAN_SHOWN(span_of(name)),
                          parameter_get(edit->place.parameter)->name);
    /* It will be listed after the other categories. */
    for (swatch = 0; edit->swatches[swatch].kind == SWATCH_CATEGORY;)
        swatch++;
    ColorMap map = edit->map;
    return colormap_set_category(&map, name, edit->mixer.color, error) &&
           put_map(edit, &map, swatch, false, error);
}

bool color_edit_can_remove(const ColorEdit *edit) {
    const Swatch *swatch = color_edit_selected(edit);
    if (swatch->kind == SWATCH_STOP || swatch->kind == SWATCH_CYCLE)
        return (swatch->kind == SWATCH_STOP ? edit->map.ramp.count : edit->map.cycle.count) > 1;
    return swatch->kind != SWATCH_ZERO && swatch->kind != SWATCH_THEME && !swatch->automatic;
}

bool color_edit_remove(ColorEdit *edit, Error *error) {
    const Swatch *swatch = color_edit_selected(edit);
    if (!color_edit_can_remove(edit))
        return FAIL_USAGE(error, swatch->automatic ? "%s is automatic already" : "%s has to stay",
                          swatch->name);
    ColorMap map = edit->map;
    size_t selected = edit->place.swatch;
    if (swatch->kind == SWATCH_STOP) {
        colormap_delete_stop(&map, swatch->number);
        selected -= swatch->number == map.ramp.count;
    } else if (swatch->kind == SWATCH_CYCLE) {
        Rgb *gone = &map.cycle.colors[swatch->number];
        memmove(gone, gone + 1, (--map.cycle.count - swatch->number) * sizeof *gone);
    } else if (swatch->kind == SWATCH_CATEGORY) {
        colormap_drop_category(&map, swatch->name);
    } else {
        *(swatch->kind == SWATCH_BELOW ? &map.below : &map.above) = RGB_UNSET;
    }
    return put_map(edit, &map, selected, false, error);
}

bool color_edit_set_stepped(ColorEdit *edit, bool stepped, Error *error) {
    ColorMap map = edit->map;
    map.stepped = stepped;
    return put_step(edit, &map, error);
}

bool color_edit_set_logarithmic(ColorEdit *edit, bool logarithmic, Error *error) {
    ColorMap map = edit->map;
    map.logarithmic = logarithmic;
    return put_step(edit, &map, error);
}

bool color_edit_set_fixed(ColorEdit *edit, bool fixed, Error *error) {
    ColorMap map = edit->map;
    if (fixed && map.range.fixed_low && map.range.fixed_high)
        return true;
    map.range = fixed ? (ValueRange){true, true, edit->scale.low, edit->scale.high}
                      : (ValueRange){false, false, 0, 0};
    return put_step(edit, &map, error);
}

static bool parse_end(ValueType type, const char *text, bool *fixed, double *value, Error *error) {
    Span word = span_trim(span_of(text));
    *fixed = word.length > 0 && !span_is(word, "auto");
    *value = 0;
    return !*fixed || value_parse(type, word, value, error);
}

bool color_edit_set_low(ColorEdit *edit, const char *text, Error *error) {
    ColorMap map = edit->map;
    return parse_end(color_edit_type(edit), text, &map.range.fixed_low, &map.range.low, error) &&
           put_step(edit, &map, error);
}

bool color_edit_set_high(ColorEdit *edit, const char *text, Error *error) {
    ColorMap map = edit->map;
    return parse_end(color_edit_type(edit), text, &map.range.fixed_high, &map.range.high, error) &&
           put_step(edit, &map, error);
}

bool color_edit_set_max_ratio(ColorEdit *edit, const char *text, Error *error) {
    ColorMap map = edit->map;
    return value_parse(TYPE_COUNT, span_of(text), &map.max_ratio, error) &&
           put_step(edit, &map, error);
}

bool color_edit_set_hot_from(ColorEdit *edit, const char *text, Error *error) {
    ColorMap map = edit->map;
    map.hot_from = 0;
    Span value = span_trim(span_of(text));
    return (value.length == 0 || value_parse(color_edit_type(edit), value, &map.hot_from, error)) &&
           put_step(edit, &map, error);
}

bool color_edit_set_override(ColorEdit *edit, bool wanted, Error *error) {
    ColorPlace place = edit->place;
    Scheme *scheme = scheme_copy(color_edit_scheme(edit), error);
    if (!scheme)
        return false;
    if (!wanted) {
        scheme_drop_override(scheme, place.parameter);
    } else if (!scheme_set_override(scheme, place.parameter, scheme_map(scheme, place.parameter),
                                    error)) {
        scheme_free(scheme);
        return false;
    }
    place.scope = wanted ? SCOPE_OVERRIDE : SCOPE_TYPE;
    return record(edit, scheme, place, false, error);
}

bool color_edit_revert(ColorEdit *edit, Error *error) {
    Scheme *scheme = scheme_copy(edit->saved, error);
    return scheme && record(edit, scheme, edit->place, false, error);
}

bool color_edit_undo(ColorEdit *edit, Error *error) {
    history_move(&edit->history, -1, &edit->place);
    return swatches_refresh(edit, error);
}

bool color_edit_redo(ColorEdit *edit, Error *error) {
    history_move(&edit->history, 1, &edit->place);
    return swatches_refresh(edit, error);
}
