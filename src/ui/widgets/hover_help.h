/* Makes a control explain itself in the tooltip while the pointer is on it. */
#ifndef SEECUBE_UI_WIDGETS_HOVER_HELP_H
#define SEECUBE_UI_WIDGETS_HOVER_HELP_H

#include "ui/widgets/tip.h"
#include "ui/widgets/widgets.h"

/* Adds the rows that explain one value of a choice. */
typedef void (*Explainer)(int value, Sheet *sheet);

/* The closed list explains its present value, and the open one the entry under the pointer or the
 * keyboard. Call it after the last choice_add. */
void choice_explain(Choice *choice, Tip *tip, Explainer explain);

/* `text` is static. */
void widget_explain(Widget widget, Tip *tip, const char *text);

#endif
