/* The editing of a colour scheme, with no toolkit. The map or theme in hand is laid out as a list
 * of swatches, of which one is selected. A change that is refused leaves everything as it was. */
#ifndef SEECUBE_COLOR_EDITOR_EDIT_H
#define SEECUBE_COLOR_EDITOR_EDIT_H

#include "color_editor/history.h"
#include "color_editor/mixer.h"
#include "views/view.h"

typedef enum {
    SWATCH_ZERO,
    SWATCH_BELOW,
    SWATCH_STOP,
    SWATCH_ABOVE,
    SWATCH_CATEGORY,
    SWATCH_CYCLE,
    SWATCH_THEME,
} SwatchKind;

typedef struct {
    SwatchKind kind;
    size_t number; /* among the stops, the cycle or the theme's colours */
    Rgb color;
    bool automatic; /* the map gives it no colour of its own */
    char name[CATEGORY_NAME_SIZE];
} Swatch;

enum {
    FIRST_STOP_SWATCH = 2, /* numbers have: zero, below, the stops, above */
    MOST_SWATCHES = DISTRIBUTION_CATEGORIES + COLORMAP_MOST_CATEGORIES + COLORMAP_MOST_CYCLE + 1,
};

/* Read its fields freely, and change all but `index` and `window` through the calls below. */
typedef struct {
    const Index *index; /* borrowed, or NULL for no trace; call color_edit_go after a change */
    Nanos window;       /* that the pictures average over, or 0; likewise */
    ColorHistory history;
    Scheme *saved; /* as last loaded or saved */
    ColorPlace place;

    /* These follow from the above. */
    ColorMap map;
    Distribution distribution;
    Scale scale;
    double reach; /* no value is coloured by the ramp beyond this position */
    Swatch swatches[MOST_SWATCHES];
    size_t swatch_count;
    Mixer mixer; /* holds the selected colour */
} ColorEdit;

/* These two copy the scheme, and take it to be saved. A restart forgets the history. */
ColorEdit *color_edit_new(const Scheme *scheme, Error *error);
bool color_edit_restart(ColorEdit *edit, const Scheme *scheme, Error *error);
void color_edit_free(ColorEdit *edit);

const Scheme *color_edit_scheme(const ColorEdit *edit);
bool color_edit_is_unsaved(const ColorEdit *edit);
bool color_edit_mark_saved(ColorEdit *edit, Error *error);

/* Moving about. */

/* The parameter that matters most in a view: that of its channels, if it has any. */
ParameterId color_edit_main_parameter(const ViewSpec *view);

/* A parameter to show a type's map by: one of the view's if it can be. */
ParameterId color_edit_parameter_of_type(const ViewSpec *view, ValueType type);

/* SCOPE_OVERRIDE gives the type's map where there is no override. */
bool color_edit_go(ColorEdit *edit, ColorScope scope, ParameterId parameter, Error *error);
void color_edit_select(ColorEdit *edit, size_t swatch);

const Swatch *color_edit_selected(const ColorEdit *edit);
ValueType color_edit_type(const ColorEdit *edit);
bool color_edit_has_ramp(const ColorEdit *edit);

typedef struct {
    char text[256];
    bool warning; /* an override hides the map in hand from the parameter shown */
} ColorRemark;

/* Says what the map in hand colours. */
ColorRemark color_edit_remark(const ColorEdit *edit);

/* Gradual changes. They make one step of undo until color_edit_finish or any other call. */

bool color_edit_mix(ColorEdit *edit, MixPart part, double amount, Error *error);

/* Positions are 0 to 1. The new stop has the ramp's colour there, and is selected. */
bool color_edit_add_stop(ColorEdit *edit, double position, Error *error);
bool color_edit_move_stop(ColorEdit *edit, double position, Error *error);
void color_edit_finish(ColorEdit *edit);

/* Changes of one step each. Texts are as in colour files. */

bool color_edit_set_color(ColorEdit *edit, const char *text, Error *error);

/* Moves the selected stop to a value, or to a share of the ramp such as "50%". */
bool color_edit_place_stop(ColorEdit *edit, const char *text, Error *error);

/* Adds a stop beside the selected one, or a colour to the cycle. */
bool color_edit_add(ColorEdit *edit, Error *error);
bool color_edit_add_category(ColorEdit *edit, const char *name, Error *error);

/* Deletes the selected stop or colour of the cycle, or makes the selected colour automatic. */
bool color_edit_can_remove(const ColorEdit *edit);
bool color_edit_remove(ColorEdit *edit, Error *error);

bool color_edit_set_stepped(ColorEdit *edit, bool stepped, Error *error);
bool color_edit_set_logarithmic(ColorEdit *edit, bool logarithmic, Error *error);

/* A range is fixed where it now lies. One end takes a value, or "auto". */
bool color_edit_set_fixed(ColorEdit *edit, bool fixed, Error *error);
bool color_edit_set_low(ColorEdit *edit, const char *text, Error *error);
bool color_edit_set_high(ColorEdit *edit, const char *text, Error *error);

/* These shape an automatic range; see ColorMap. An empty text stands for a `severe` of 0. */
bool color_edit_set_span(ColorEdit *edit, const char *text, Error *error);
bool color_edit_set_severe(ColorEdit *edit, const char *text, Error *error);

/* Makes the parameter's override and goes to it, or drops it. */
bool color_edit_set_override(ColorEdit *edit, bool wanted, Error *error);

/* Back to the saved scheme, as a step that can be undone. */
bool color_edit_revert(ColorEdit *edit, Error *error);

bool color_edit_undo(ColorEdit *edit, Error *error);
bool color_edit_redo(ColorEdit *edit, Error *error);

#endif
