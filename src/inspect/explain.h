/* The text that explains a chooser's entry or a legend, for a tooltip. */
#ifndef SEECUBE_INSPECT_EXPLAIN_H
#define SEECUBE_INSPECT_EXPLAIN_H

#include "color/palette.h"
#include "inspect/sheet.h"

/* What it measures, and its name in options and conditions. */
void explain_parameter(ParameterId id, Sheet *sheet);

/* The same, with how to read its colours. A NULL palette stands for the critical path. */
void explain_legend(const Palette *palette, Sheet *sheet);

#endif
