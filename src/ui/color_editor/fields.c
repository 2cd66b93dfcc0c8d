#include "ui/color_editor/fields.h"

#include "state/parameter_words.h"
#include "ui/controllers/files.h"

#include <ctype.h>

static bool has_override(const ColorEdit *edit) {
    return scheme_has_override(color_edit_scheme(edit), edit->place.parameter);
}

/* The theme's tab follows those of the types. */
static ShortText tab_label(const ColorEdit *edit, int tab) {
    (void)edit;
    const char *word = tab < VALUE_TYPE_COUNT ? value_type_names[tab] : "theme";
    ShortText text = {""};
    text_append(text.text, sizeof text.text, "%c%s", toupper((unsigned char)word[0]), word + 1);
    return text;
}

static int current_tab(const ColorEdit *edit) {
    return edit->place.scope == SCOPE_THEME ? VALUE_TYPE_COUNT : (int)color_edit_type(edit);
}

static bool choose_tab(Editor *editor, int tab, Error *error) {
    ColorEdit *edit = editor_edit(editor);
    if (tab == VALUE_TYPE_COUNT)
        return color_edit_go(edit, SCOPE_THEME, edit->place.parameter, error);
    return color_edit_go(edit, SCOPE_TYPE,
                         color_edit_parameter_of_type(app_view(editor->app), (ValueType)tab),
                         error);
}

const SegmentsKind tab_segments = {"tabs", VALUE_TYPE_COUNT + 1, tab_label, current_tab,
                                   choose_tab};

static ShortText scope_label(const ColorEdit *edit, int own) {
    ShortText text = {""};
    if (own)
        text_append(text.text, sizeof text.text, "Only “%s”",
                    parameter_words(edit->place.parameter)->title);
    else
        text_append(text.text, sizeof text.text, "Every %s parameter",
                    value_type_names[color_edit_type(edit)]);
    return text;
}

static int current_scope(const ColorEdit *edit) {
    return edit->place.scope == SCOPE_OVERRIDE;
}

static bool choose_scope(Editor *editor, int own, Error *error) {
    ColorEdit *edit = editor_edit(editor);
    return own ? color_edit_set_override(edit, true, error)
               : color_edit_go(edit, SCOPE_TYPE, edit->place.parameter, error);
}

const SegmentsKind scope_segments = {"scope", 2, scope_label, current_scope, choose_scope};

static int current_blend(const ColorEdit *edit) {
    return edit->map.stepped;
}

static bool choose_blend(Editor *editor, int stepped, Error *error) {
    return color_edit_set_stepped(editor_edit(editor), stepped, error);
}

const SegmentsKind blend_segments = {
    "blend", 2, NULL, current_blend, choose_blend, {"Smooth", "Stepped"}};

static int current_scale(const ColorEdit *edit) {
    return edit->map.logarithmic;
}

static bool choose_scale(Editor *editor, int logarithmic, Error *error) {
    return color_edit_set_logarithmic(editor_edit(editor), logarithmic, error);
}

const SegmentsKind scale_segments = {
    "scale", 2, NULL, current_scale, choose_scale, {"Linear", "Logarithmic"}};

static int current_range(const ColorEdit *edit) {
    return edit->map.range.fixed_low || edit->map.range.fixed_high;
}

static bool choose_range(Editor *editor, int fixed, Error *error) {
    return color_edit_set_fixed(editor_edit(editor), fixed, error);
}

const SegmentsKind range_segments = {
    "range", 2, NULL, current_range, choose_range, {"Automatic", "Fixed"}};

static ShortText stop_text(const ColorEdit *edit, bool *faint) {
    const Swatch *swatch = color_edit_selected(edit);
    *faint = swatch->kind != SWATCH_STOP;
    if (*faint)
        return (ShortText){""};
    double position = edit->map.ramp.stops[swatch->number].position;
    return value_brief(color_edit_type(edit), scale_value(&edit->scale, position));
}

/* A logarithmic scale cannot start at 0, and then finds its own start. */
static ShortText low_text(const ColorEdit *edit, bool *faint) {
    *faint = !edit->map.range.fixed_low || edit->map.range.low != edit->scale.low;
    return value_brief(color_edit_type(edit), edit->scale.low);
}

static ShortText high_text(const ColorEdit *edit, bool *faint) {
    *faint = !edit->map.range.fixed_high;
    return value_brief(color_edit_type(edit), edit->scale.high);
}

static ShortText max_ratio_text(const ColorEdit *edit, bool *faint) {
    const ValueRange *range = &edit->map.range;
    *faint = !edit->map.logarithmic || (range->fixed_low && range->low > 0);
    return value_brief(TYPE_COUNT, edit->map.max_ratio);
}

static ShortText hot_from_text(const ColorEdit *edit, bool *faint) {
    *faint = edit->map.range.fixed_high || edit->map.hot_from == 0;
    return value_brief(color_edit_type(edit), edit->map.hot_from);
}

static ShortText no_text(const ColorEdit *edit, bool *faint) {
    (void)edit;
    *faint = false;
    return (ShortText){""};
}

static ShortText color_text(const ColorEdit *edit, bool *faint) {
    *faint = color_edit_selected(edit)->automatic;
    return rgb_text(edit->mixer.color);
}

const EntryKind stop_entry = {stop_text, color_edit_place_stop};
const EntryKind low_entry = {low_text, color_edit_set_low};
const EntryKind high_entry = {high_text, color_edit_set_high};
const EntryKind max_ratio_entry = {max_ratio_text, color_edit_set_max_ratio};
const EntryKind hot_from_entry = {hot_from_text, color_edit_set_hot_from};
const EntryKind category_entry = {no_text, color_edit_add_category};
const EntryKind color_entry = {color_text, color_edit_set_color, .back_to_board = true};

static const char *override_label(const ColorEdit *edit) {
    return has_override(edit) ? "Drop override" : "Make override";
}

static bool toggle_override(ColorEdit *edit, Error *error) {
    return color_edit_set_override(edit, !has_override(edit), error);
}

static const char *add_label(const ColorEdit *edit) {
    return color_edit_has_ramp(edit) ? "Add stop" : "Add to cycle";
}

static const char *remove_label(const ColorEdit *edit) {
    SwatchKind kind = color_edit_selected(edit)->kind;
    return kind == SWATCH_STOP ? "Delete stop" : kind == SWATCH_CYCLE ? "Delete" : "Automatic";
}

static bool can_undo(const ColorEdit *edit) {
    return history_can_move(&edit->history, -1);
}

static bool can_redo(const ColorEdit *edit) {
    return history_can_move(&edit->history, 1);
}

static void load(Editor *editor) {
    files_ask_load_colors(editor->app);
}

static void save(Editor *editor) {
    files_ask_save_colors(editor->app);
}

const ButtonKind override_button = {.label_for = override_label, .change = toggle_override};
const ButtonKind add_button = {.label_for = add_label, .change = color_edit_add};
const ButtonKind remove_button = {NULL, remove_label, color_edit_can_remove, color_edit_remove};
const ButtonKind undo_button = {"Undo", NULL, can_undo, color_edit_undo};
const ButtonKind redo_button = {"Redo", NULL, can_redo, color_edit_redo};
const ButtonKind revert_button = {"Revert", NULL, color_edit_is_unsaved, color_edit_revert};
const ButtonKind load_button = {"Load…", .run = load};
const ButtonKind save_button = {"Save…", .run = save};
const ButtonKind close_button = {"Close", .run = editor_window_close};
