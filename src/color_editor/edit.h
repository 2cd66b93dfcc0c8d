/* The colour editor's operations on its state (state.h). They know no toolkit. A change that is
 * refused leaves everything as it was. */
#ifndef SEECUBE_COLOR_EDITOR_EDIT_H
#define SEECUBE_COLOR_EDITOR_EDIT_H

#include "color_editor/state.h"
#include "views/view.h"

/* These two copy the scheme, and treat it as saved. A restart forgets the history. */
ColorEdit *color_edit_new(const Scheme *scheme, Error *error);
bool color_edit_restart(ColorEdit *edit, const Scheme *scheme, Error *error);
void color_edit_free(ColorEdit *edit);

bool color_edit_is_unsaved(const ColorEdit *edit);
bool color_edit_mark_saved(ColorEdit *edit, Error *error);

/* Choosing what to edit. */

/* The parameter that matters most in a view: that of its channels, if it has any. */
ParameterId color_edit_main_parameter(const ViewSpec *view);

/* A parameter of this type, whose values can illustrate the type's map. It prefers one that the
 * view shows. */
ParameterId color_edit_parameter_of_type(const ViewSpec *view, ValueType type);

/* SCOPE_OVERRIDE gives the type's map where there is no override. */
bool color_edit_go(ColorEdit *edit, ColorScope scope, ParameterId parameter, Error *error);
void color_edit_select(ColorEdit *edit, size_t swatch);

typedef struct {
    char text[256];
    bool warning; /* an override hides the edited map from the parameter shown */
} ColorRemark;

/* A sentence that says what the edited map applies to. */
ColorRemark color_edit_remark(const ColorEdit *edit);

/* Gradual changes, such as a drag. They form one undo step, which ends at color_edit_finish or any
 * other call. */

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

/* Fixing a range keeps its present ends. The text for one end is a value, or "auto". */
bool color_edit_set_fixed(ColorEdit *edit, bool fixed, Error *error);
bool color_edit_set_low(ColorEdit *edit, const char *text, Error *error);
bool color_edit_set_high(ColorEdit *edit, const char *text, Error *error);

/* These shape an automatic range; see ColorMap. An empty text stands for a `hot_from` of 0. */
bool color_edit_set_max_ratio(ColorEdit *edit, const char *text, Error *error);
bool color_edit_set_hot_from(ColorEdit *edit, const char *text, Error *error);

/* Makes the parameter's override and goes to it, or drops it. */
bool color_edit_set_override(ColorEdit *edit, bool wanted, Error *error);

/* Back to the saved scheme, as a step that can be undone. */
bool color_edit_revert(ColorEdit *edit, Error *error);

bool color_edit_undo(ColorEdit *edit, Error *error);
bool color_edit_redo(ColorEdit *edit, Error *error);

#endif
