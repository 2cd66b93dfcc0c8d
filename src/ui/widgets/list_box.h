/* A list box shows a Sheet, scrolls it, and lets the user choose a row by pointer or keyboard. It
 * draws its own text, so any name from a trace is safe in it. */
#ifndef SEECUBE_UI_WIDGETS_LIST_BOX_H
#define SEECUBE_UI_WIDGETS_LIST_BOX_H

#include "inspect/sheet.h"
#include "ui/widgets/surface.h"
#include "ui/widgets/widgets.h"

typedef struct ListBox ListBox;

typedef struct {
    const char *name;
    int width, height, margin; /* in units */
    int gutter;                /* more margin on the right, for the scroll bar */
    bool passive;              /* it only shows text, and ignores the pointer and keys */
    void (*chosen)(void *context, const SheetRow *row); /* may be NULL */
    /* The user has reached or chosen a row that stands for more, and the sheet's limit has grown.
     * It should be filled again. May be NULL. */
    void (*more)(void *context, const Sheet *sheet);
    void *context;
} ListBoxOptions;

/* It lives as long as its widget. */
ListBox *list_box_new(Widget parent, ListBoxOptions options);
Widget list_box_widget(const ListBox *list_box);

/* Empties the list box's own sheet and returns it. Fill it, then call list_box_show. */
Sheet *list_box_begin(ListBox *list_box);
void list_box_show(ListBox *list_box);

/* The next list_box_show scrolls `row` to `share` (0 to 1) of the height, or as near as it can. */
void list_box_scroll_to(ListBox *list_box, size_t row, double share);

/* Keeps the same rows in sight after so many, of one line each, were added above them. */
void list_box_keep_place(ListBox *list_box, long added);

/* Scrolls to the top, clears the cursor, and makes the sheet's limit the usual one. */
void list_box_rewind(ListBox *list_box);

/* Asks for the height that shows the whole sheet, and returns it in pixels. */
int list_box_fit_height(ListBox *list_box);

/* The width, in pixels, at which no cell of a sheet of paragraphs and values is cut. */
int list_box_natural_width(const ListBox *list_box);

/* For scripts. The first appends a line "rows_NAME=first,last,count" for each list that scrolls,
 * with the rows that were last wholly in sight, from 1. The one `handler` is told of changes. */
void list_boxes_describe(char *text, size_t size);
void list_boxes_watch(Handler handler, void *context);

#endif
