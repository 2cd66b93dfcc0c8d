#include "ui/widgets/list_box.h"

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
    BAR_UNITS = 5,
    LEAST_THUMB_UNITS = 24,
    LEAST_FITTED_COLUMNS = 4,
    MEASURED_ROWS = 64,
    NO_ROW = -1
};

struct ListBox {
    ListBoxOptions options;
    const Skin *skin;
    Surface *surface;
    Sheet sheet;
    int scroll;       /* pixels of the sheet above the top */
    int whole_height; /* of the sheet when it was last painted */
    long hovered;     /* the row under the pointer or the keyboard's cursor */
    long wanted;      /* the row to scroll to, at `wanted_share` */
    double wanted_share;
    bool focused;
    bool asked;                     /* for more rows, which have not come yet */
    bool on_bar;                    /* the button went down on the scroll bar */
    int grip;                       /* if so, how far below the top of its thumb */
    size_t first_shown, last_shown; /* from 1 */
    ListBox *older;
};

static ListBox *newest_list; /* the head of the list of those that scroll */

static int units(const ListBox *list_box, double count) {
    return skin_pixels(list_box->skin, count);
}

static bool starts_section(const SheetRow *row) {
    return row->style == ROW_SECTION || row->style == ROW_ALARM;
}

static bool gives_more(const ListBox *list_box, const SheetRow *row) {
    return row->is_more && list_box->options.more && list_box->sheet.growth < SHEET_MOST_GROWTH;
}

static bool can_choose(const ListBox *list_box, size_t row) {
    return sheet_row_leads_somewhere(&list_box->sheet.rows[row]) ||
           gives_more(list_box, &list_box->sheet.rows[row]);
}

static TextStyle cell_style(const ListBox *list_box, const SheetRow *row, size_t column) {
    const Theme *theme = &list_box->skin->theme;
    TextStyle style = skin_text(list_box->skin, theme->text);
    style.bold = row->style == ROW_TITLE || row->style == ROW_HEADING || row->style == ROW_STRONG ||
                 starts_section(row);
    style.size *= row->style == ROW_TITLE ? 1.2 : row->style == ROW_HEADING ? 0.9 : 1;
    if (row->style == ROW_FAINT || row->style == ROW_HEADING ||
        (row->style == ROW_VALUE && column != 1))
        style.color = theme->faint_text;
    if (row->style == ROW_WARNING || row->style == ROW_ALARM)
        style.color = list_box->skin->warning;
    if (gives_more(list_box, row))
        style.color = theme->accent;
    return style;
}

static struct {
    Handler handler;
    void *context;
} list_watcher;

void list_boxes_watch(Handler handler, void *context) {
    list_watcher.handler = handler;
    list_watcher.context = context;
}

/* Takes the next cell off `*rest`. */
static void next_cell(Span *rest, char *text, size_t size) {
    Span cell = {"", 0};
    span_next_field(rest, '\t', &cell);
    utf8_clean(cell, text, size);
}

typedef struct {
    SheetColumns columns;
    double text_scale;
} TableFit;

/* The columns of the table that begins at row `first`. In a narrow list, a table with headings
 * shares out its width by what its first rows need, and then makes its text a little smaller, so
 * that numbers do not run together. */
static TableFit fit_table(const ListBox *list_box, size_t first, int width) {
    const Sheet *sheet = &list_box->sheet;
    const SheetColumns *columns = sheet->rows[first].columns;
    if (sheet->rows[first].style != ROW_HEADING || columns->share[LEAST_FITTED_COLUMNS - 1] <= 0)
        return (TableFit){*columns, 1};
    double needed[SHEET_MOST_COLUMNS] = {0}, total = 0;
    size_t end = LESSER(sheet->count, first + MEASURED_ROWS);
    for (size_t at = first; at < end && sheet->rows[at].columns == columns; at++) {
        Span rest = span_of(sheet->rows[at].text);
        for (size_t i = 0; i < SHEET_MOST_COLUMNS && columns->share[i] > 0; i++) {
            char text[512];
            next_cell(&rest, text, sizeof text);
            TextStyle style = cell_style(list_box, &sheet->rows[at], i);
            double taken =
                typeface_width(list_box->skin->typeface, &style, text) + style.size * 0.7;
            needed[i] = fmax(needed[i], taken / GREATER(width, 1));
        }
    }
    /* A name that is too long is cut short, and takes nothing from the numbers. */
    for (size_t i = 0; i < SHEET_MOST_COLUMNS; i++) {
        needed[i] = columns->to_right[i] ? needed[i] : fmin(needed[i], columns->share[i]);
        total += needed[i];
    }
    double scale = CLAMPED(1 / total, 0.8, 1);
    for (size_t i = 0; i < SHEET_MOST_COLUMNS; i++)
        needed[i] *= scale;
    return (TableFit){sheet_columns_fitted(*columns, needed), scale};
}

static void paint_cells(const ListBox *list_box, const SheetRow *row, const TableFit *fit,
                        Canvas *canvas, Box box) {
    Span rest = span_of(row->text);
    double left = box.x;
    for (size_t i = 0; i < SHEET_MOST_COLUMNS && row->columns->share[i] > 0; i++) {
        char text[512];
        next_cell(&rest, text, sizeof text);
        TextStyle style = cell_style(list_box, row, i);
        style.size *= fit->text_scale;
        bool to_right = row->columns->to_right[i];
        double width = fit->columns.share[i] * box.width;
        style.align = to_right ? ALIGN_RIGHT : ALIGN_LEFT;
        style.most_width = to_right ? width : width - style.size / 2;
        /* A name may use the room that the number after it leaves. */
        if (i == 0 && !to_right && row->columns->to_right[1]) {
            char value[512];
            next_cell(&(Span){rest.start, rest.length}, value, sizeof value);
            double taken = typeface_width(list_box->skin->typeface, &style, value) + style.size / 2;
            style.most_width = GREATER(width, width + fit->columns.share[1] * box.width - taken);
        }
        typeface_draw(list_box->skin->typeface, canvas,
                      (Point){to_right ? left + width : left, box.y + box.height / 2.0}, &style,
                      text);
        left += width;
    }
}

/* Returns the paragraph's height. An empty canvas only measures it. */
static int paint_paragraph(const ListBox *list_box, const SheetRow *row, Canvas *canvas, Box box) {
    TextStyle style = cell_style(list_box, row, 0);
    style.most_width = GREATER(box.width, 1);
    int line = units(list_box, ROW_UNITS);
    double height = typeface_draw_wrapped(list_box->skin->typeface, canvas,
                                          (Point){box.x, box.y + line / 2.0}, &style, row->text);
    int padded = (int)ceil(height) + units(list_box, row->style == ROW_TITLE ? 6 : 4);
    return GREATER(line, padded);
}

/* Moves `box` from row `position` - 1, or from a zeroed box, to row `position` of the sheet. */
static void advance(const ListBox *list_box, size_t position, int width, Box *box) {
    const SheetRow *row = &list_box->sheet.rows[position];
    int margin = units(list_box, list_box->options.margin);
    int y = position == 0 ? margin / 2 : box->y + box->height;
    if (position > 0 && starts_section(row))
        y += units(list_box, SECTION_GAP_UNITS);
    else if (position > 0 && starts_section(&row[-1]))
        y += units(list_box, 2);
    else if (position > 0 && row->style == ROW_HEADING)
        y += units(list_box, HEADING_GAP_UNITS);
    else if (position > 0 && !row->columns && row[-1].style != ROW_HEADING &&
             row[-1].style != ROW_TITLE && row[-1].style != ROW_STRONG)
        y += units(list_box, PARAGRAPH_GAP_UNITS);
    width -= units(list_box, list_box->options.gutter);
    *box = (Box){margin, y, width - 2 * margin, units(list_box, ROW_UNITS)};
    if (!row->columns)
        box->height = paint_paragraph(list_box, row, &(Canvas){0}, *box);
}

/* Where a row is on the sheet. Past the last row, `y` is the sheet's height. */
static Box row_box(const ListBox *list_box, size_t position, int width) {
    Box box = {0};
    for (size_t i = 0; i < list_box->sheet.count && i <= position; i++)
        advance(list_box, i, width, &box);
    if (position >= list_box->sheet.count)
        box.y += box.height + units(list_box, list_box->options.margin) / 2;
    return box;
}

static long row_at(const ListBox *list_box, int y) {
    Box box = {0};
    for (size_t i = 0; i < list_box->sheet.count; i++) {
        advance(list_box, i, surface_box(list_box->surface).width, &box);
        if (box_holds(box, box.x, y + list_box->scroll))
            return can_choose(list_box, i) ? (long)i : NO_ROW;
    }
    return NO_ROW;
}

static void settle_scroll(ListBox *list_box, const Canvas *canvas) {
    list_box->whole_height = row_box(list_box, SIZE_MAX, canvas->width).y;
    if (list_box->wanted != NO_ROW) {
        Box box = row_box(list_box, (size_t)list_box->wanted, canvas->width);
        list_box->scroll = box.y + box.height - (int)(list_box->wanted_share * canvas->height);
        list_box->scroll = list_box->wanted == 0 ? 0 : list_box->scroll;
    }
    int most = GREATER(list_box->whole_height - canvas->height, 0);
    list_box->scroll = CLAMPED(list_box->scroll, 0, most);
}

/* Only `y` and `height` are set. The height is 0 if the whole sheet is in sight. */
static Box thumb_box(const ListBox *list_box, int height) {
    int64_t hidden = list_box->whole_height - height;
    if (hidden <= 0)
        return (Box){0};
    int length = (int)((int64_t)height * height / list_box->whole_height);
    length = LESSER(GREATER(length, units(list_box, LEAST_THUMB_UNITS)), height / 2 + length / 2);
    return (Box){.y = (int)((int64_t)list_box->scroll * (height - length) / hidden),
                 .height = length};
}

static void paint_scroll_bar(const ListBox *list_box, Canvas *canvas) {
    Box thumb = thumb_box(list_box, canvas->height);
    if (thumb.height == 0 || list_box->options.passive)
        return;
    double width = units(list_box, BAR_UNITS), right = canvas->width - width / 2;
    canvas_fill_rounded(canvas, (Point){right - width, thumb.y},
                        (Point){right, thumb.y + thumb.height}, width / 2,
                        list_box->skin->control_hot, 1);
}

static void paint_bar(const ListBox *list_box, const SheetRow *row, Canvas *canvas, Box box) {
    int overhang = units(list_box, 5), inset = units(list_box, 1);
    Box bar = {box.x - overhang, box.y + inset, (int)(row->bar * (box.width + 2 * overhang)),
               box.height - 2 * inset};
    canvas_fill_box(canvas, bar, list_box->skin->theme.accent, 0.1);
}

static void paint(void *context, Canvas *canvas) {
    ListBox *list_box = context;
    const Skin *skin = list_box->skin;
    canvas_clear(canvas, skin->theme.panel);
    settle_scroll(list_box, canvas);
    size_t first = list_box->first_shown, last = list_box->last_shown;
    list_box->first_shown = list_box->last_shown = 0;
    Box box = {0};
    TableFit fit = {0};
    for (size_t i = 0; i < list_box->sheet.count && box.y - list_box->scroll < canvas->height;
         i++) {
        const SheetRow *row = &list_box->sheet.rows[i];
        advance(list_box, i, canvas->width, &box);
        if (row->columns && (i == 0 || row[-1].columns != row->columns))
            fit = fit_table(list_box, i, box.width);
        Box shown = {box.x, box.y - list_box->scroll, box.width, box.height};
        if (shown.y + shown.height < 0)
            continue;
        if (shown.y >= 0 && !list_box->first_shown)
            list_box->first_shown = i + 1;
        if (shown.y + shown.height <= canvas->height)
            list_box->last_shown = i + 1;
        if ((long)i == list_box->hovered && can_choose(list_box, i))
            canvas_fill_box(canvas, (Box){0, shown.y, canvas->width, shown.height},
                            row->bar > 0 ? skin->control_hot : skin->control, 1);
        if (row->bar > 0)
            paint_bar(list_box, row, canvas, shown);
        if (row->columns)
            paint_cells(list_box, row, &fit, canvas, shown);
        else
            paint_paragraph(list_box, row, canvas, shown);
    }
    paint_scroll_bar(list_box, canvas);
    if (list_watcher.handler && !list_box->options.passive &&
        (first != list_box->first_shown || last != list_box->last_shown))
        list_watcher.handler(list_watcher.context);
    if (list_box->focused && list_box->options.chosen)
        canvas_fill_box(canvas, (Box){0, 0, units(list_box, 2), canvas->height}, skin->theme.accent,
                        1);
}

static void grow(ListBox *list_box) {
    if (list_box->asked)
        return;
    list_box->asked = true;
    list_box->sheet.growth++;
    list_box->wanted = NO_ROW;
    list_box->options.more(list_box->options.context, &list_box->sheet);
}

static void choose(ListBox *list_box) {
    if (list_box->hovered == NO_ROW || (size_t)list_box->hovered >= list_box->sheet.count)
        return;
    const SheetRow *row = &list_box->sheet.rows[list_box->hovered];
    if (gives_more(list_box, row))
        grow(list_box);
    else if (list_box->options.chosen)
        list_box->options.chosen(list_box->options.context, row);
}

/* Scrolling on at an end that stands for more rows fetches them. */
static void scroll_by(ListBox *list_box, int pixels) {
    const Sheet *sheet = &list_box->sheet;
    int most = GREATER(list_box->whole_height - surface_box(list_box->surface).height, 0);
    bool at_end = pixels > 0 ? list_box->scroll >= most : pixels < 0 && list_box->scroll <= 0;
    list_box->wanted = NO_ROW;
    if (at_end && !list_box->on_bar && sheet->count > 0 &&
        gives_more(list_box, &sheet->rows[pixels > 0 ? sheet->count - 1 : 0]))
        grow(list_box);
    else
        list_box->scroll += pixels;
    surface_redraw(list_box->surface);
}

/* A press beside the thumb takes it there. */
static void work_scroll_bar(ListBox *list_box, const Pointer *pointer) {
    int height = surface_box(list_box->surface).height;
    Box thumb = thumb_box(list_box, height);
    if (pointer->action == POINTER_PRESS) {
        bool on_thumb = pointer->y >= thumb.y && pointer->y < thumb.y + thumb.height;
        list_box->grip = on_thumb ? pointer->y - thumb.y : thumb.height / 2;
        if (on_thumb)
            return;
    } else if (pointer->action == POINTER_CLICK) {
        return;
    }
    int track = GREATER(height - thumb.height, 1), top = pointer->y - list_box->grip;
    int64_t wanted = (int64_t)CLAMPED(top, 0, track) * (list_box->whole_height - height) / track;
    scroll_by(list_box, (int)wanted - list_box->scroll);
}

static void point(void *context, const Pointer *pointer) {
    ListBox *list_box = context;
    Box box = surface_box(list_box->surface);
    PointerAction action = pointer->action;
    bool over_bar = pointer->x >= box.width - units(list_box, 3 * BAR_UNITS) &&
                    list_box->whole_height > box.height;
    if (action != POINTER_DRAG && action != POINTER_DROP && action != POINTER_CLICK)
        list_box->on_bar = action == POINTER_PRESS && over_bar;
    bool on_bar = list_box->on_bar;
    if (on_bar)
        work_scroll_bar(list_box, pointer);
    else if (action == POINTER_WHEEL)
        scroll_by(list_box, -pointer->notches * units(list_box, 3 * ROW_UNITS));
    else if (action == POINTER_DRAG)
        scroll_by(list_box, -pointer->dy);
    list_box->on_bar &= action != POINTER_DROP && action != POINTER_CLICK;
    long row =
        action == POINTER_LEAVE || on_bar || over_bar ? NO_ROW : row_at(list_box, pointer->y);
    if (row != list_box->hovered) {
        list_box->hovered = row;
        surface_redraw(list_box->surface);
    }
    if (action == POINTER_CLICK)
        choose(list_box);
}

/* Moves the cursor to the next row that can be chosen, or else scrolls. */
static void move_cursor(ListBox *list_box, int direction) {
    long count = (long)list_box->sheet.count;
    long from = list_box->hovered != NO_ROW ? list_box->hovered : GREATER(list_box->wanted, 1) - 1;
    for (long row = from + direction; row >= 0 && row < count; row += direction) {
        if (can_choose(list_box, (size_t)row)) {
            list_box->hovered = row;
            list_box_scroll_to(list_box, (size_t)row, 0.6);
            surface_redraw(list_box->surface);
            return;
        }
    }
    scroll_by(list_box, direction * units(list_box, ROW_UNITS));
}

static void on_keyboard(Widget widget, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)widget;
    ListBox *list_box = context;
    if (event->type != KeyPress) {
        list_box->focused = widget_gains_focus(event);
        surface_redraw(list_box->surface);
        return;
    }
    KeySym key = XLookupKeysym(&event->xkey, 0);
    int page = surface_box(list_box->surface).height * 9 / 10;
    if (key == XK_Up || key == XK_Down)
        move_cursor(list_box, key == XK_Up ? -1 : 1);
    else if (key == XK_Prior || key == XK_Next)
        scroll_by(list_box, key == XK_Prior ? -page : page);
    else if (key == XK_Home || key == XK_End)
        scroll_by(list_box, key == XK_Home ? -list_box->whole_height : list_box->whole_height);
    else if (list_box->options.chosen && (key == XK_Return || key == XK_space))
        choose(list_box);
    else
        return;
    *proceed = False;
}

static void release(void *state) {
    ListBox *list_box = state, **link = &newest_list;
    while (*link && *link != list_box)
        link = &(*link)->older;
    if (*link)
        *link = list_box->older;
    sheet_free(&list_box->sheet);
}

ListBox *list_box_new(Widget parent, ListBoxOptions options) {
    ListBox *list_box = XtNew(ListBox);
    *list_box =
        (ListBox){.options = options, .skin = skin_of(parent), .hovered = NO_ROW, .wanted = NO_ROW};
    list_box->surface =
        surface_new(parent, options.name, options.width, options.height,
                    (SurfaceClient){paint, options.passive ? NULL : point, list_box});
    Widget widget = list_box_widget(list_box);
    widget_adopt(widget, list_box, release);
    if (!options.passive) {
        list_box->older = newest_list;
        newest_list = list_box;
        XtVaSetValues(widget, XmNtraversalOn, True, NULL);
        XtInsertEventHandler(widget, KeyPressMask | FocusChangeMask, False, on_keyboard, list_box,
                             XtListHead);
    }
    return list_box;
}

Widget list_box_widget(const ListBox *list_box) {
    return surface_widget(list_box->surface);
}

Sheet *list_box_begin(ListBox *list_box) {
    sheet_clear(&list_box->sheet);
    list_box->asked = false;
    return &list_box->sheet;
}

void list_box_show(ListBox *list_box) {
    surface_redraw(list_box->surface);
}

void list_box_scroll_to(ListBox *list_box, size_t row, double share) {
    list_box->wanted = (long)row;
    list_box->wanted_share = share;
}

void list_box_keep_place(ListBox *list_box, long added) {
    list_box->scroll += (int)added * units(list_box, ROW_UNITS);
    list_box->hovered += list_box->hovered == NO_ROW ? 0 : added;
}

void list_box_rewind(ListBox *list_box) {
    list_box->sheet.growth = 0;
    list_box->hovered = list_box->wanted = NO_ROW;
    list_box->scroll = 0;
}

int list_box_fit_height(ListBox *list_box) {
    Dimension width;
    XtVaGetValues(list_box_widget(list_box), XmNwidth, &width, NULL);
    int height = row_box(list_box, SIZE_MAX, width).y;
    height = CLAMPED(height, 1, HeightOfScreen(XtScreen(list_box_widget(list_box))) * 2 / 3);
    XtVaSetValues(list_box_widget(list_box), XmNheight, height, NULL);
    return height;
}

int list_box_natural_width(const ListBox *list_box) {
    double most = 0;
    for (size_t i = 0; i < list_box->sheet.count; i++) {
        const SheetRow *row = &list_box->sheet.rows[i];
        Span rest = span_of(row->text);
        char name[512], value[512];
        next_cell(&rest, name, sizeof name);
        next_cell(&rest, value, sizeof value);
        TextStyle style = cell_style(list_box, row, 0);
        double width = typeface_width(list_box->skin->typeface, &style, name);
        if (row->columns) {
            double value_width = typeface_width(list_box->skin->typeface, &style, value);
            width =
                GREATER(width + 2 * style.size + value_width, value_width / row->columns->share[1]);
        }
        most = GREATER(most, width);
    }
    return (int)ceil(most) + 2 + 2 * units(list_box, list_box->options.margin);
}

void list_boxes_describe(char *text, size_t size) {
    for (const ListBox *list_box = newest_list; list_box; list_box = list_box->older)
        if (list_box->last_shown)
            text_append(text, size, "rows_%s=%zu,%zu,%zu\n", list_box->options.name,
                        list_box->first_shown, list_box->last_shown, list_box->sheet.count);
}
