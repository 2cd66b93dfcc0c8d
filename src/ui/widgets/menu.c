/* The menus and choices of ui/widgets/widgets.h. */
#include "ui/widgets/widgets.h"

#include "ui/widgets/icons.h"
#include "ui/widgets/image.h"

#include <Xm/CascadeB.h>
#include <Xm/MenuShell.h>
#include <Xm/PushB.h>
#include <Xm/RowColumn.h>
#include <Xm/Separator.h>
#include <ctype.h>

enum { MOST_COLUMNS = 4 };

/* Motif has no call that tells this. Menus grab the whole display, so one count serves. */
static int posted_menus;

int menus_posted_count(void) {
    return posted_menus;
}

static void note(bool *posted, bool now) {
    if (*posted == now)
        return;
    *posted = now;
    posted_menus += now ? 1 : -1;
    popups_changed();
}

static void note_posted(void *context) {
    note(context, true);
}

static void note_unposted(void *context) {
    note(context, false);
}

static int height_of(Widget widget) {
    Dimension height = 0;
    XtVaGetValues(widget, XmNheight, &height, NULL);
    return height;
}

/* Returns false if the entries have no margin left to give up. */
static bool tighten(Widget menu) {
    WidgetList items = NULL;
    Cardinal count = 0;
    bool tightened = false;
    XtVaGetValues(menu, XmNchildren, &items, XmNnumChildren, &count, NULL);
    for (Cardinal i = 0; i < count; i++) {
        Dimension margin = 0;
        XtVaGetValues(items[i], XmNmarginHeight, &margin, NULL);
        if (margin > 1)
            XtVaSetValues(items[i], XmNmarginHeight, margin - 1, XmNheight, height_of(items[i]) - 2,
                          NULL);
        tightened |= margin > 1;
    }
    return tightened;
}

/* A menu that is too long for the screen packs its entries closer, and then into more columns. */
static void fit_screen(void *context) {
    Widget menu = context;
    while (height_of(menu) > screen_room(menu) && tighten(menu))
        continue;
    short columns = 1;
    XtVaGetValues(menu, XmNnumColumns, &columns, NULL);
    while (height_of(menu) > screen_room(menu) && ++columns <= MOST_COLUMNS)
        XtVaSetValues(menu, XmNpacking, XmPACK_COLUMN, XmNnumColumns, columns, NULL);
}

static Widget watched(Widget menu) {
    widget_on(menu, XmNmapCallback, fit_screen, menu);
    bool *posted = widget_state(menu, sizeof *posted, note_unposted);
    widget_on(menu, XmNmapCallback, note_posted, posted);
    widget_on(menu, XmNunmapCallback, note_unposted, posted);
    return menu;
}

static Widget menu_new(Widget parent) {
    return watched(XmCreatePulldownMenu(parent, (char *)"menu", NULL, 0));
}

Widget menu_popup_new(Widget parent) {
    Arg keys[] = {{XmNmenuAccelerator, (XtArgVal) "Shift<Key>F10,<Key>Menu"}};
    return watched(XmCreatePopupMenu(parent, (char *)"menu", keys, XtNumber(keys)));
}

Widget menu_add_line(Widget menu) {
    return XtVaCreateManagedWidget("line", xmSeparatorWidgetClass, menu, NULL);
}

Widget menu_add(Widget menu, WidgetClass class, const char *label) {
    char text[256] = "";
    KeySym mnemonic = NoSymbol;
    for (size_t length = 0; *label && length + 1 < sizeof text; label++) {
        if (*label == '_' && mnemonic == NoSymbol && isalpha((unsigned char)label[1]))
            mnemonic = (unsigned char)label[1];
        else
            text[length++] = *label;
    }
    Widget item = XtVaCreateManagedWidget("item", class, menu, XmNmnemonic, mnemonic, NULL);
    widget_set_string(item, XmNlabelString, text);
    return item;
}

typedef struct {
    Display *display;
    Pixmap pixmap;
} OwnedPixmap;

static void release_pixmap(void *state) {
    const OwnedPixmap *owned = state;
    XFreePixmap(owned->display, owned->pixmap);
}

static void set_chevron(Widget cascade, IconPainter chevron) {
    const Skin *skin = skin_of(cascade);
    int side = skin_pixels(skin, 14);
    Image image;
    if (!image_create(&image, skin, side, side))
        return;
    OwnedPixmap *owned = widget_state(cascade, sizeof *owned, release_pixmap);
    owned->display = skin->display;
    owned->pixmap = XCreatePixmap(skin->display, DefaultRootWindow(skin->display), (unsigned)side,
                                  (unsigned)side, (unsigned)image.x->depth);
    icon_fill_canvas(&image.canvas, chevron, side / 16.0, skin->theme.text, skin->control);
    image_put(&image, skin, owned->pixmap);
    image_destroy(&image, skin);
    XtVaSetValues(cascade, XmNcascadePixmap, owned->pixmap, NULL);
}

Widget menu_add_submenu(Widget menu, const char *label) {
    Widget submenu = menu_new(menu);
    Widget cascade = menu_add(menu, xmCascadeButtonWidgetClass, label);
    XtVaSetValues(cascade, XmNsubMenuId, submenu, NULL);
    if (XmIsMenuShell(XtParent(menu)))
        set_chevron(cascade, icon_chevron_right);
    return submenu;
}

enum { CHOICE_MOST = 64, COLUMN_MOST = 16, CHEVRON_UNITS = 20 };

typedef struct {
    Choice *choice;
    Widget button;
    int value;
} ChoiceOption;

struct Choice {
    Widget widget, menu;
    int width; /* of its entries, in pixels */
    void (*chosen)(void *context, int value);
    void *context;
    int value;
    ChoiceOption options[CHOICE_MOST];
    size_t count;
};

Choice *choice_new(Widget parent, int width, void (*chosen)(void *context, int value),
                   void *context) {
    Widget menu = menu_new(parent);
    Arg arguments[] = {
        {XmNsubMenuId, (XtArgVal)menu}, {XmNmarginWidth, 0}, {XmNmarginHeight, 0}, {XmNspacing, 0}};
    Widget widget = XmCreateOptionMenu(parent, (char *)"choice", arguments, XtNumber(arguments));
    XtUnmanageChild(XmOptionLabelGadget(widget));
    set_chevron(XmOptionButtonGadget(widget), icon_chevron_down);
    XtVaSetValues(XmOptionButtonGadget(widget), XmNalignment, XmALIGNMENT_BEGINNING, XmNmarginLeft,
                  skin_pixels(skin_of(parent), 6), NULL);
    XtManageChild(widget);
    Choice *choice = widget_state(widget, sizeof *choice, NULL);
    *choice = (Choice){widget, menu, skin_pixels(skin_of(parent), width - CHEVRON_UNITS), chosen,
                       context};
    return choice;
}

static void choose(void *context) {
    const ChoiceOption *option = context;
    Choice *choice = option->choice;
    choice->value = option->value;
    if (choice->chosen)
        choice->chosen(choice->context, option->value);
}

void choice_add(Choice *choice, const char *label, int value) {
    if (choice->count == CHOICE_MOST)
        return;
    Widget button = XtVaCreateWidget("item", xmPushButtonWidgetClass, choice->menu, NULL);
    widget_set_string(button, XmNlabelString, label);
    /* An option menu is as wide as its widest entry, and there is no other way to size it. */
    XtVaSetValues(button, XmNrecomputeSize, False, XmNwidth, choice->width, NULL);
    XtManageChild(button);
    ChoiceOption *option = &choice->options[choice->count++];
    *option = (ChoiceOption){choice, button, value};
    widget_on(button, XmNactivateCallback, choose, option);
    if (choice->count > COLUMN_MOST)
        XtVaSetValues(choice->menu, XmNpacking, XmPACK_COLUMN, XmNnumColumns, 2, NULL);
    if (choice->count == 1)
        choice_set(choice, value);
}

void choice_set_width(Choice *choice, int width) {
    int pixels = skin_pixels(skin_of(choice->widget), width - CHEVRON_UNITS);
    if (pixels == choice->width || choice->count == 0)
        return;
    choice->width = pixels;
    /* While they are in the menu, none can become narrower than the others. */
    Widget buttons[CHOICE_MOST];
    for (size_t i = 0; i < choice->count; i++)
        buttons[i] = choice->options[i].button;
    XtUnmanageChildren(buttons, (Cardinal)choice->count);
    for (size_t i = 0; i < choice->count; i++)
        XtVaSetValues(buttons[i], XmNwidth, pixels, NULL);
    XtManageChildren(buttons, (Cardinal)choice->count);
    choice_set(choice, choice->value);
    /* Any change of its button's size makes the option menu measure the entries again. */
    XtVaSetValues(XmOptionButtonGadget(choice->widget), XmNwidth, pixels, NULL);
}

void choice_set(Choice *choice, int value) {
    choice->value = value;
    for (size_t i = 0; i < choice->count; i++)
        if (choice->options[i].value == value)
            XtVaSetValues(choice->widget, XmNmenuHistory, choice->options[i].button, NULL);
}

int choice_get(const Choice *choice) {
    return choice->value;
}

Widget choice_widget(const Choice *choice) {
    return choice->widget;
}

Widget choice_entry(const Choice *choice, size_t position, int *value) {
    if (position >= choice->count)
        return NULL;
    *value = choice->options[position].value;
    return choice->options[position].button;
}
