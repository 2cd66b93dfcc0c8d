#include "ui/widgets/clipboard.h"

#include <X11/Xatom.h>
#include <stdlib.h>
#include <string.h>

/* The toolkit gives its selection callbacks no context, and a display has one clipboard. */
static ClipboardForm offered[CLIPBOARD_MOST_FORMS];

static void drop_offer(void *unused) {
    (void)unused;
    for (size_t i = 0; i < CLIPBOARD_MOST_FORMS; i++) {
        free(offered[i].bytes);
        offered[i] = (ClipboardForm){0};
    }
}

static void on_lost(Widget shell, Atom *selection) {
    (void)shell, (void)selection;
    drop_offer(NULL);
}

/* The toolkit sends a large value in parts, and frees it. */
static Boolean convert(Widget shell, Atom *selection, Atom *target, Atom *type, XtPointer *value,
                       unsigned long *length, int *format) {
    (void)selection;
    Display *display = XtDisplay(shell);
    Atom targets[1 + CLIPBOARD_MOST_FORMS] = {XInternAtom(display, "TARGETS", False)};
    size_t count = 1;
    for (; count <= CLIPBOARD_MOST_FORMS && offered[count - 1].media_type; count++)
        targets[count] = XInternAtom(display, offered[count - 1].media_type, False);
    for (size_t i = 0; i < count; i++) {
        if (*target != targets[i])
            continue;
        size_t size = i ? offered[i - 1].size : count * sizeof *targets;
        *value = memcpy(XtMalloc((Cardinal)size), i ? (void *)offered[i - 1].bytes : targets, size);
        *type = i ? *target : XA_ATOM;
        *length = i ? size : count;
        *format = i ? 8 : 32;
        return True;
    }
    return False;
}

bool clipboard_offer(Widget shell, ClipboardForm forms[CLIPBOARD_MOST_FORMS], Error *error) {
    Display *display = XtDisplay(shell);
    bool owned = XtOwnSelection(shell, XInternAtom(display, "CLIPBOARD", False),
                                XtLastTimestampProcessed(display), convert, on_lost, NULL);
    drop_offer(NULL);
    memcpy(offered, forms, sizeof offered);
    memset(forms, 0, sizeof offered);
    widget_state(shell, 1, drop_offer);
    return owned || FAIL(error, "Another program has taken the clipboard since.");
}
