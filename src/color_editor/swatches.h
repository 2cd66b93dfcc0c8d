/* Lays out the map or theme in hand as swatches. Private to the colour editing. */
#ifndef SEECUBE_COLOR_EDITOR_SWATCHES_H
#define SEECUBE_COLOR_EDITOR_SWATCHES_H

#include "color_editor/edit.h"

/* Brings the fields that follow from the scheme, the place and the index up to date. */
bool swatches_refresh(ColorEdit *edit, Error *error);

/* The swatch of a category, or the count of swatches if it has none. */
size_t swatches_find_category(const ColorEdit *edit, const char *name);

/* Whether a parameter can have a category of this name. One map names those of several. */
bool swatches_name_suits(ParameterId parameter, const char *name);

#endif
