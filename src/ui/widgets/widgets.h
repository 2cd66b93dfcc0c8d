/* Small helpers over Motif: state owned by a widget, layout, and labelled controls. Lengths are in
 * units (ui/widgets/skin.h), texts are UTF-8, and new widgets are managed. */
#ifndef SEECUBE_UI_WIDGETS_WIDGETS_H
#define SEECUBE_UI_WIDGETS_WIDGETS_H

#include "ui/widgets/skin.h"

/* Zeroed memory that is freed when `widget` is destroyed, after `release` (may be NULL) has been
 * called on it. Like the toolkit's own allocations, it does not fail. */
void *widget_state(Widget widget, size_t size, void (*release)(void *state));

/* Gives `widget` ownership of state that was allocated earlier with XtCalloc. */
void widget_adopt(Widget widget, void *state, void (*release)(void *state));

typedef void (*Handler)(void *context);

/* Calls `handler` from one of a widget's callback lists. */
void widget_on(Widget widget, const char *callback, Handler handler, void *context);

/* Sets a resource that is an XmString. */
void widget_set_string(Widget widget, const char *resource, const char *text);

Widget widget_shell(Widget widget);

KeySym event_keysym(XKeyEvent *event);

/* Whether a focus event brings the keyboard, and is not only about where the pointer rests. */
bool widget_gains_focus(const XEvent *event);

void widget_show(Widget widget, bool shown);

/* Calls `handler` whenever the widget's window has been moved, resized or shown. */
void widget_on_resize(Widget widget, Handler handler, void *context);

/* The greatest height for a window, in pixels. It leaves room for a title bar and a task bar. */
int screen_room(Widget widget);

/* In units. */
int widget_width(Widget widget);

/* Names a shell for the window manager, and gives it our icon. */
void shell_set_title(Widget shell, const char *title);

/* Calls `handler`, in place of closing the shell, when the window manager asks for that. */
void shell_on_close(Widget shell, Handler handler, void *context);

/* How many menus are open. An open menu has the keyboard. */
int menus_posted_count(void);

/* The one `handler` is called by popups_changed, whenever a menu or a dialog opens or closes. */
void popups_watch(Handler handler, void *context);
void popups_changed(void);

/* Layout. */

Widget form_new(Widget parent, const char *name);

/* Fixes the sides of a form's child to the form: any of "l", "r", "t" and "b". */
void form_pin(Widget child, const char *sides, int gap);

/* Fixes one side of a form's child to a sibling. */
void form_join(Widget child, char side, Widget sibling, int gap);

/* A column stacks its children at its full width. A row puts them side by side. */
Widget column_new(Widget parent, int margin, int spacing);
Widget row_new(Widget parent, int spacing);

/* A line one pixel thick, which a form stretches. */
Widget rule_new(Widget parent);

/* Controls. */

/* `role` is the widget's name: "label", "heading" for bold or "caption" for faint. */
Widget label_new(Widget parent, const char *role, const char *text);

Widget button_new(Widget parent, const char *text, Handler handler, void *context);

Widget toggle_new(Widget parent, const char *text, bool on);

/* A form with a label `indent` wide. Make a control in it, then call field_fill on that. */
Widget field_new(Widget parent, const char *label, int indent);
void field_fill(Widget control);

/* NULL is the empty text. */
Widget entry_new(Widget parent, const char *text, int width);
void entry_set(Widget entry, const char *text);

typedef struct {
    char text[4096];
} EntryText;

/* Without blanks at either end. */
EntryText entry_get(Widget entry);

typedef struct {
    char text[160];
} MenuLabel;

/* The entries of a menu. A "_" in `label` marks the mnemonic. */
Widget menu_add(Widget menu, WidgetClass class, const char *label);
Widget menu_add_submenu(Widget menu, const char *label);
Widget menu_add_line(Widget menu);

/* A context menu. Motif opens it on the menu key. On a right press, place it and manage it. */
Widget menu_popup_new(Widget parent);

/* A drop-down menu of values. It lives as long as its widget. */
typedef struct Choice Choice;

/* `chosen` may be NULL. */
Choice *choice_new(Widget parent, int width, void (*chosen)(void *context, int value),
                   void *context);
void choice_add(Choice *choice, const char *label, int value);
void choice_set(Choice *choice, int value);
void choice_set_width(Choice *choice, int width);
int choice_get(const Choice *choice);
Widget choice_widget(const Choice *choice);

/* The button at a position in the list, and its value. NULL past the end. */
Widget choice_entry(const Choice *choice, size_t position, int *value);

#endif
