#include "ui/widgets/list.h"

#include "base/minmax.h"
#include "ui/widgets/widgets.h"

#include <X11/keysym.h>
#include <math.h>
#include <string.h>

enum {
    ROW_UNITS = 22,
    SECTION_GAP_UNITS = 14,
    HEADING_GAP_UNITS = 10,
    PARAGRAPH_GAP_UNITS = 6,
    BAR_UNITS = 4,
    NO_ROW = -1
};

struct Listing {
    ListingOptions options;
    const Look *look;
    Surface *surface;
    Sheet sheet;
    int scroll;       /* pixels of the sheet above the top */
    int whole_height; /* of the sheet when it was last painted */
    long lit;         /* the row under the pointer or the keyboard's cursor */
    long wanted;      /* the row to scroll to, at `wanted_share` */
    double wanted_share;
    bool focused;
};

static int units(const Listing *listing, double count) {
    return look_pixels(listing->look, count);
}

static bool starts_section(const SheetRow *row) {
    return row->style == ROW_SECTION || row->style == ROW_ALARM;
}

static TextStyle cell_style(const Listing *listing, const SheetRow *row, size_t column) {
    const Theme *theme = &listing->look->theme;
    TextStyle style = look_text(listing->look, theme->text);
    style.bold = row->style == ROW_TITLE || row->style == ROW_HEADING || row->style == ROW_STRONG ||
                 starts_section(row);
    style.size *= row->style == ROW_TITLE ? 1.2 : row->style == ROW_HEADING ? 0.9 : 1;
    if (row->style == ROW_FAINT || row->style == ROW_HEADING ||
        (row->style == ROW_VALUE && column != 1))
        style.color = theme->faint_text;
    if (row->style == ROW_WARNING || row->style == ROW_ALARM)
        style.color = listing->look->warning;
    return style;
}

/* Takes the next cell off `*rest`. */
static void next_cell(Span *rest, char *text, size_t size) {
    Span cell = {"", 0};
    span_next_field(rest, '\t', &cell);
    utf8_clean(cell, text, size);
}

static void paint_cells(const Listing *listing, const SheetRow *row, Canvas *canvas, Box box) {
    Span rest = span_of(row->text);
    double left = box.x;
    for (size_t i = 0; i < SHEET_MOST_COLUMNS && row->columns->share[i] > 0; i++) {
        char text[512];
        next_cell(&rest, text, sizeof text);
        TextStyle style = cell_style(listing, row, i);
        bool to_right = row->columns->to_right[i];
        double width = row->columns->share[i] * box.width;
        style.align = to_right ? ALIGN_RIGHT : ALIGN_LEFT;
        style.most_width = to_right ? width : width - style.size / 2;
        /* A name takes what the number after it leaves. */
        if (i == 0 && !to_right && row->columns->to_right[1]) {
            char value[512];
            next_cell(&(Span){rest.start, rest.length}, value, sizeof value);
            double taken = typeface_width(listing->look->typeface, &style, value) + style.size / 2;
            style.most_width = GREATER(width, width + row->columns->share[1] * box.width - taken);
        }
        typeface_draw(listing->look->typeface, canvas,
                      (Point){to_right ? left + width : left, box.y + box.height / 2.0}, &style,
                      text);
        left += width;
    }
}

/* Returns the paragraph's height. An empty canvas only measures it. */
static int paint_paragraph(const Listing *listing, const SheetRow *row, Canvas *canvas, Box box) {
    TextStyle style = cell_style(listing, row, 0);
    style.most_width = GREATER(box.width, 1);
    int line = units(listing, ROW_UNITS);
    double height = typeface_draw_wrapped(listing->look->typeface, canvas,
                                          (Point){box.x, box.y + line / 2.0}, &style, row->text);
    int padded = (int)ceil(height) + units(listing, row->style == ROW_TITLE ? 6 : 4);
    return GREATER(line, padded);
}

/* Moves `box` from row `position` - 1, or from a zeroed box, to row `position` of the sheet. */
static void advance(const Listing *listing, size_t position, int width, Box *box) {
    const SheetRow *row = &listing->sheet.rows[position];
    int margin = units(listing, listing->options.margin);
    int y = position == 0 ? margin / 2 : box->y + box->height;
    if (position > 0 && starts_section(row))
        y += units(listing, SECTION_GAP_UNITS);
    else if (position > 0 && starts_section(&row[-1]))
        y += units(listing, 2);
    else if (position > 0 && row->style == ROW_HEADING)
        y += units(listing, HEADING_GAP_UNITS);
    else if (position > 0 && !row->columns && row[-1].style != ROW_HEADING &&
             row[-1].style != ROW_TITLE && row[-1].style != ROW_STRONG)
        y += units(listing, PARAGRAPH_GAP_UNITS);
    width -= units(listing, listing->options.gutter);
    *box = (Box){margin, y, width - 2 * margin, units(listing, ROW_UNITS)};
    if (!row->columns)
        box->height = paint_paragraph(listing, row, &(Canvas){0}, *box);
}

/* Where a row is on the sheet. Past the last row, `y` is the sheet's height. */
static Box row_box(const Listing *listing, size_t position, int width) {
    Box box = {0};
    for (size_t i = 0; i < listing->sheet.count && i <= position; i++)
        advance(listing, i, width, &box);
    if (position >= listing->sheet.count)
        box.y += box.height + units(listing, listing->options.margin) / 2;
    return box;
}

static long row_at(const Listing *listing, int y) {
    Box box = {0};
    for (size_t i = 0; i < listing->sheet.count; i++) {
        advance(listing, i, surface_box(listing->surface).width, &box);
        if (box_holds(box, box.x, y + listing->scroll))
            return sheet_row_leads_somewhere(&listing->sheet.rows[i]) ? (long)i : NO_ROW;
    }
    return NO_ROW;
}

static void settle_scroll(Listing *listing, const Canvas *canvas) {
    listing->whole_height = row_box(listing, SIZE_MAX, canvas->width).y;
    if (listing->wanted != NO_ROW) {
        Box box = row_box(listing, (size_t)listing->wanted, canvas->width);
        listing->scroll = box.y + box.height - (int)(listing->wanted_share * canvas->height);
        listing->scroll = listing->wanted == 0 ? 0 : listing->scroll;
    }
    int most = GREATER(listing->whole_height - canvas->height, 0);
    listing->scroll = CLAMPED(listing->scroll, 0, most);
}

static void paint_scroll_bar(const Listing *listing, Canvas *canvas) {
    if (listing->whole_height <= canvas->height || listing->options.passive)
        return;
    double share = (double)canvas->height / listing->whole_height;
    double width = units(listing, BAR_UNITS), right = canvas->width - width / 2;
    canvas_fill_rounded(canvas, (Point){right - width, listing->scroll * share},
                        (Point){right, (listing->scroll + canvas->height) * share}, width / 2,
                        listing->look->control_lit, 1);
}

static void paint_bar(const Listing *listing, const SheetRow *row, Canvas *canvas, Box box) {
    int overhang = units(listing, 5), inset = units(listing, 1);
    Box bar = {box.x - overhang, box.y + inset, (int)(row->bar * (box.width + 2 * overhang)),
               box.height - 2 * inset};
    canvas_fill_box(canvas, bar, listing->look->theme.accent, 0.1);
}

static void paint(void *context, Canvas *canvas) {
    Listing *listing = context;
    const Look *look = listing->look;
    canvas_clear(canvas, look->theme.panel);
    settle_scroll(listing, canvas);
    Box box = {0};
    for (size_t i = 0; i < listing->sheet.count && box.y - listing->scroll < canvas->height; i++) {
        const SheetRow *row = &listing->sheet.rows[i];
        advance(listing, i, canvas->width, &box);
        Box shown = {box.x, box.y - listing->scroll, box.width, box.height};
        if (shown.y + shown.height < 0)
            continue;
        if ((long)i == listing->lit && sheet_row_leads_somewhere(row))
            canvas_fill_box(canvas, (Box){0, shown.y, canvas->width, shown.height},
                            row->bar > 0 ? look->control_lit : look->control, 1);
        if (row->bar > 0)
            paint_bar(listing, row, canvas, shown);
        if (row->columns)
            paint_cells(listing, row, canvas, shown);
        else
            paint_paragraph(listing, row, canvas, shown);
    }
    paint_scroll_bar(listing, canvas);
    if (listing->focused && listing->options.chosen)
        canvas_fill_box(canvas, (Box){0, 0, units(listing, 2), canvas->height}, look->theme.accent,
                        1);
}

static void choose(Listing *listing) {
    if (listing->options.chosen && listing->lit != NO_ROW &&
        (size_t)listing->lit < listing->sheet.count)
        listing->options.chosen(listing->options.context, &listing->sheet.rows[listing->lit]);
}

static void scroll_by(Listing *listing, int pixels) {
    listing->scroll += pixels;
    listing->wanted = NO_ROW;
    surface_redraw(listing->surface);
}

static void point(void *context, const Pointer *pointer) {
    Listing *listing = context;
    Box box = surface_box(listing->surface);
    if (pointer->action == POINTER_WHEEL) {
        scroll_by(listing, -pointer->notches * units(listing, 3 * ROW_UNITS));
    } else if (pointer->action == POINTER_DRAG) {
        bool on_bar = pointer->press_x >= box.width - units(listing, 3 * BAR_UNITS);
        scroll_by(listing, on_bar ? pointer->dy * listing->whole_height / GREATER(box.height, 1)
                                  : -pointer->dy);
    }
    long row = pointer->action == POINTER_LEAVE ? NO_ROW : row_at(listing, pointer->y);
    if (row != listing->lit) {
        listing->lit = row;
        surface_redraw(listing->surface);
    }
    if (pointer->action == POINTER_CLICK)
        choose(listing);
}

/* Moves the cursor to the next row that can be chosen, or else scrolls. */
static void move_cursor(Listing *listing, int direction) {
    long count = (long)listing->sheet.count;
    long from = listing->lit != NO_ROW ? listing->lit : GREATER(listing->wanted, 1) - 1;
    for (long row = from + direction; row >= 0 && row < count; row += direction) {
        if (sheet_row_leads_somewhere(&listing->sheet.rows[row])) {
            listing->lit = row;
            listing_scroll_to(listing, (size_t)row, 0.6);
            surface_redraw(listing->surface);
            return;
        }
    }
    scroll_by(listing, direction * units(listing, ROW_UNITS));
}

static void on_keyboard(Widget widget, XtPointer context, XEvent *event, Boolean *go_on) {
    (void)widget;
    Listing *listing = context;
    if (event->type != KeyPress) {
        listing->focused = widget_gains_focus(event);
        surface_redraw(listing->surface);
        return;
    }
    KeySym key = XLookupKeysym(&event->xkey, 0);
    int page = surface_box(listing->surface).height * 9 / 10;
    if (key == XK_Up || key == XK_Down)
        move_cursor(listing, key == XK_Up ? -1 : 1);
    else if (key == XK_Prior || key == XK_Next)
        scroll_by(listing, key == XK_Prior ? -page : page);
    else if (key == XK_Home || key == XK_End)
        scroll_by(listing, key == XK_Home ? -listing->whole_height : listing->whole_height);
    else if (listing->options.chosen && (key == XK_Return || key == XK_space))
        choose(listing);
    else
        return;
    *go_on = False;
}

static void release(void *state) {
    sheet_free(&((Listing *)state)->sheet);
}

Listing *listing_new(Widget parent, ListingOptions options) {
    Listing *listing = XtNew(Listing);
    *listing =
        (Listing){.options = options, .look = look_of(parent), .lit = NO_ROW, .wanted = NO_ROW};
    listing->surface = surface_new(parent, options.name, options.width, options.height,
                                   (SurfaceClient){paint, options.passive ? NULL : point, listing});
    Widget widget = listing_widget(listing);
    widget_adopt(widget, listing, release);
    if (!options.passive) {
        XtVaSetValues(widget, XmNtraversalOn, True, NULL);
        XtInsertEventHandler(widget, KeyPressMask | FocusChangeMask, False, on_keyboard, listing,
                             XtListHead);
    }
    return listing;
}

Widget listing_widget(const Listing *listing) {
    return surface_widget(listing->surface);
}

Sheet *listing_begin(Listing *listing) {
    sheet_clear(&listing->sheet);
    return &listing->sheet;
}

void listing_show(Listing *listing) {
    surface_redraw(listing->surface);
}

void listing_scroll_to(Listing *listing, size_t row, double share) {
    listing->wanted = (long)row;
    listing->wanted_share = share;
}

void listing_rewind(Listing *listing) {
    listing->lit = listing->wanted = NO_ROW;
    listing->scroll = 0;
}

int listing_fit_height(Listing *listing) {
    Dimension width;
    XtVaGetValues(listing_widget(listing), XmNwidth, &width, NULL);
    int height = row_box(listing, SIZE_MAX, width).y;
    height = CLAMPED(height, 1, HeightOfScreen(XtScreen(listing_widget(listing))) * 2 / 3);
    XtVaSetValues(listing_widget(listing), XmNheight, height, NULL);
    return height;
}

int listing_natural_width(const Listing *listing) {
    double most = 0;
    for (size_t i = 0; i < listing->sheet.count; i++) {
        const SheetRow *row = &listing->sheet.rows[i];
        Span rest = span_of(row->text);
        char name[512], value[512];
        next_cell(&rest, name, sizeof name);
        next_cell(&rest, value, sizeof value);
        TextStyle style = cell_style(listing, row, 0);
        double width = typeface_width(listing->look->typeface, &style, name);
        if (row->columns) {
            double value_width = typeface_width(listing->look->typeface, &style, value);
            width =
                GREATER(width + 2 * style.size + value_width, value_width / row->columns->share[1]);
        }
        most = GREATER(most, width);
    }
    return (int)ceil(most) + 2 + 2 * units(listing, listing->options.margin);
}
