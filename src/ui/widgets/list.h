/* A listing: a widget that shows a sheet, scrolls it, and lets the user choose a row by pointer or
 * by keyboard. It draws its own text, so any name from a trace is safe in it. */
#ifndef SEECUBE_UI_WIDGETS_LIST_H
#define SEECUBE_UI_WIDGETS_LIST_H

#include "inspect/sheet.h"
#include "ui/widgets/surface.h"

typedef struct Listing Listing;

typedef struct {
    const char *name;
    int width, height, margin; /* in units */
    int gutter;                /* more margin on the right, for the scroll bar */
    bool passive;              /* text alone: it takes no pointer and no keys */
    void (*chosen)(void *context, const SheetRow *row); /* may be NULL */
    void *context;
} ListingOptions;

/* It lives as long as its widget. */
Listing *listing_new(Widget parent, ListingOptions options);
Widget listing_widget(const Listing *listing);

/* Empties the listing's own sheet and returns it. Fill it, then call listing_show. */
Sheet *listing_begin(Listing *listing);
void listing_show(Listing *listing);

/* From the next listing_show, has a row `share` of the way down, or as near as can be. */
void listing_scroll_to(Listing *listing, size_t row, double share);

/* For a sheet on another subject: back to the top, with the cursor on no row. */
void listing_rewind(Listing *listing);

/* Asks for the height that shows the whole sheet, and returns it in pixels. */
int listing_fit_height(Listing *listing);

/* The width, in pixels, at which no cell of a sheet of paragraphs and values is cut. */
int listing_natural_width(const Listing *listing);

#endif
