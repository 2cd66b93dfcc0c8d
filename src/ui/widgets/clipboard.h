/* Offers data on the desktop's clipboard, by media type. */
#ifndef SEECUBE_UI_WIDGETS_CLIPBOARD_H
#define SEECUBE_UI_WIDGETS_CLIPBOARD_H

#include "ui/widgets/widgets.h"

enum { CLIPBOARD_MOST_FORMS = 2 };

/* One form of the data. */
typedef struct {
    const char *media_type; /* static, as "image/png"; NULL in an unused form */
    char *bytes;            /* malloc'd */
    size_t size;
} ClipboardForm;

/* Takes the forms' bytes, even if it fails. They are served until another program copies something,
 * or `shell` is destroyed. */
bool clipboard_offer(Widget shell, ClipboardForm forms[CLIPBOARD_MOST_FORMS], Error *error);

#endif
