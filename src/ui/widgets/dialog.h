/* Dialogs: a heading, a column of fields, a line for an error, and a row of buttons. Return presses
 * the main button and Escape closes. No call blocks, so playback continues behind a dialog. */
#ifndef SEECUBE_UI_WIDGETS_DIALOG_H
#define SEECUBE_UI_WIDGETS_DIALOG_H

#include "inspect/sheet.h"
#include "ui/widgets/widgets.h"

typedef struct Dialog Dialog;

/* Returns true to close the dialog. On false it stays and shows the error, unless that is
 * ERROR_NONE. */
typedef bool (*DialogAction)(void *context, Error *error);

/* `width` is that of the body, in units. It lives until it is closed. */
Dialog *dialog_new(Widget parent, const char *title, int width);

/* The column that holds the fields. State given to it (widget_state) lives as long as it does. */
Widget dialog_body(const Dialog *dialog);

/* Labelled fields. `hint` goes below the field, and may be NULL. */
Widget dialog_add_entry(Dialog *dialog, const char *label, const char *text, const char *hint);
Choice *dialog_add_choice(Dialog *dialog, const char *label,
                          void (*chosen)(void *context, int value), void *context);
Widget dialog_add_toggle(Dialog *dialog, const char *text, bool on);
void dialog_add_text(Dialog *dialog, RowStyle style, const char *text);

typedef struct {
    const char *label, *text;
    Widget *entry; /* it gets the new widget */
} DialogEntry;

/* Two entries side by side, above one hint. */
void dialog_add_pair(Dialog *dialog, DialogEntry left, DialogEntry right, const char *hint);

/* A labelled row, to be filled with controls. Its parent holds it and the label. */
Widget dialog_add_row(Dialog *dialog, const char *label);

/* Text below the fields that can change. It takes no room while it is empty. */
typedef struct DialogNote DialogNote;

DialogNote *dialog_add_note(Dialog *dialog);
DialogNote *dialog_add_wide_note(Dialog *dialog); /* also below the labels */
void dialog_note_set(DialogNote *note, RowStyle style, const char *text);

/* Shows or hides an entry with its label and its hint. */
void dialog_show_entry(Widget entry, bool shown);

/* Buttons are added from left to right, and the last is the main one. A button with no action
 * closes the dialog. */
void dialog_add_button(Dialog *dialog, const char *label, DialogAction action, void *context);

/* `focus` gets the keyboard; NULL gives it to the main button. */
void dialog_show(Dialog *dialog, Widget focus);

/* Runs an action as a button would. */
void dialog_run(Dialog *dialog, DialogAction action, void *context);

void dialog_close(Dialog *dialog);

/* The title of the newest open dialog, or "". */
const char *dialog_newest_title(void);

/* The last note of that dialog and the error that it shows, or "". */
const char *dialog_newest_note(void);
const char *dialog_newest_error(void);

/* Ready-made dialogs. */

void dialog_message(Widget parent, const char *title, const char *text);

/* Calls `action` if the user presses the button labelled `verb`. `context` must outlive it. */
void dialog_confirm(Widget parent, const char *title, const char *text, const char *verb,
                    DialogAction action, void *context);

typedef struct {
    const char *title, *label, *text, *hint;
    bool (*accept)(void *context, const char *text, Error *error);
    void *context;
} Prompt;

/* Asks for one line of text. */
void dialog_prompt(Widget parent, Prompt prompt);

/* Shows the sheet that `fill` writes, with a scroll bar if need be. */
void dialog_report(Widget parent, const char *title, int width,
                   void (*fill)(void *context, Sheet *sheet), void *context);

#endif
