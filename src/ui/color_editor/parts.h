/* What the files of the colour editor share. Its controls live as long as their widgets, and
 * redraw themselves whenever editor_report is called. Lengths are in units. */
#ifndef SEECUBE_UI_COLOR_EDITOR_PARTS_H
#define SEECUBE_UI_COLOR_EDITOR_PARTS_H

#include "color_editor/edit.h"
#include "ui/app.h"
#include "ui/widgets/surface.h"

enum { EDITOR_MOST_CONTROLS = 40, CONTROL_HEIGHT = 27 };

typedef struct ColorEditor {
    App *app;
    ColorEdit *edit;
    Error failure; /* of the last edit, unless its kind is ERROR_NONE */

    Widget shell;       /* NULL while it is closed */
    double built_scale; /* the skin's scale when the shell was made */
    struct {
        Handler update;
        void *context;
    } controls[EDITOR_MOST_CONTROLS];
    size_t control_count;

    Handler proceed; /* called if the user agrees to lose unsaved edits */
    void *proceed_context;
} Editor;

/* The edit, bound to the trace that is open now. Use it for every change. */
ColorEdit *editor_edit(Editor *editor);

/* Call it after every change, with the change's result. It updates the controls and the views. A
 * change that fails must leave its error in `failure`. */
void editor_report(Editor *editor, bool done);

/* Runs a change that needs no argument, and reports it. */
void editor_run(Editor *editor, bool (*change)(ColorEdit *edit, Error *error));

/* Whether the app's scheme equals the one being edited. */
bool editor_matches_app(const Editor *editor);

void editor_add_control(Editor *editor, Handler update, void *context);

void editor_window_open(Editor *editor);
void editor_window_close(Editor *editor);

KeySym editor_keysym(XKeyEvent *event);

/* A pad is a control that we draw ourselves: a surface that can have the keyboard focus. */
typedef struct {
    void (*paint)(void *context, Canvas *canvas, bool focused); /* over the panel's colour */
    void (*point)(void *context, const Pointer *pointer);
    bool (*key)(void *context, KeySym key, unsigned modifiers); /* returns whether it was used */
    void *context;
} PadClient;

/* A pad with no `key` function cannot get the focus. */
Surface *pad_new(Editor *editor, Widget parent, const char *name, int width, int height,
                 PadClient client);

/* A rounded, sunken background for a whole pad, with a ring if it has the keyboard. */
void pad_paint_well(const Skin *skin, Canvas *canvas, bool focused);

/* A segmented button: a few choices side by side. */
typedef struct {
    const char *name;
    int count;
    ShortText (*label)(const ColorEdit *edit, int segment);
    int (*current)(const ColorEdit *edit);
    bool (*choose)(Editor *editor, int segment, Error *error);
    const char *labels[2]; /* used if `label` is NULL */
} SegmentsKind;

/* The kinds are static. */
Widget segments_new(Editor *editor, Widget parent, const SegmentsKind *kind, int width);

/* A text field that is applied by Return, or by leaving it. */
typedef struct {
    ShortText (*text)(const ColorEdit *edit, bool *faint);
    bool (*apply)(ColorEdit *edit, const char *text, Error *error);
    bool back_to_board; /* where the keyboard goes after Return */
} EntryKind;

Widget editor_entry_new(Editor *editor, Widget parent, const EntryKind *kind, int width);

/* A button whose label, and whether it looks usable, follow the edit. */
typedef struct {
    const char *label; /* or: */
    const char *(*label_for)(const ColorEdit *edit);
    bool (*usable)(const ColorEdit *edit);         /* NULL for always */
    bool (*change)(ColorEdit *edit, Error *error); /* or: */
    void (*run)(Editor *editor);
} ButtonKind;

Widget editor_button_new(Editor *editor, Widget parent, const ButtonKind *kind, int width);

Widget editor_board_new(Editor *editor, Widget parent);
Widget editor_slider_new(Editor *editor, Widget parent, MixPart part, int width);

#endif
