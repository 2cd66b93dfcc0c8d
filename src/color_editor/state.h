/* The colour editor's state. The map or theme being edited is listed as swatches, one for each
 * colour, and one of them is selected. edit.h changes the state, and board.h draws it. */
#ifndef SEECUBE_COLOR_EDITOR_STATE_H
#define SEECUBE_COLOR_EDITOR_STATE_H

#include "color/palette.h"
#include "color_editor/history.h"
#include "color_editor/mixer.h"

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
    FIRST_STOP_SWATCH = 2, /* a ramp lists zero, below, the stops, and then above */
    MOST_SWATCHES = DISTRIBUTION_CATEGORIES + COLORMAP_MOST_CATEGORIES + COLORMAP_MOST_CYCLE + 1,
};

/* Anyone may read its fields. All but the first three are changed only through edit.h. */
typedef struct {
    const Index *index; /* borrowed, or NULL for no trace; call color_edit_go after a change */
    const Index *other; /* the same for the right side of a comparison */
    Nanos window;       /* the averaging window, or 0; call color_edit_go after a change */
    ColorHistory history;
    Scheme *saved; /* as last loaded or saved */
    ColorPlace place;

    /* These are derived from the fields above. */
    ColorMap map;
    Distribution distributions[2]; /* of each side */
    PaletteSet *palettes;
    Scale scale;
    double reach; /* no value is coloured by the ramp beyond this position */
    Swatch swatches[MOST_SWATCHES];
    size_t swatch_count;
    Mixer mixer; /* holds the selected colour */
} ColorEdit;

static inline const Scheme *color_edit_scheme(const ColorEdit *edit) {
    return history_scheme(&edit->history);
}

static inline const Swatch *color_edit_selected(const ColorEdit *edit) {
    return &edit->swatches[edit->place.swatch];
}

static inline ValueType color_edit_type(const ColorEdit *edit) {
    return parameter_get(edit->place.parameter)->type;
}

static inline bool color_edit_has_ramp(const ColorEdit *edit) {
    return edit->place.scope != SCOPE_THEME && color_edit_type(edit) != TYPE_CATEGORY;
}

/* The calls below are for edit.c. */

/* Updates the state's derived fields from the scheme, the place and the index. */
bool swatches_refresh(ColorEdit *edit, Error *error);

/* The swatch of a category, or the count of swatches if it has none. */
size_t swatches_find_category(const ColorEdit *edit, const char *name);

/* Whether a parameter can have a category of this name. This matters because several parameters
 * share one map. */
bool swatches_name_suits(ParameterId parameter, const char *name);

#endif
