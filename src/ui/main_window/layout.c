/* Lays out the main window. */
#include "ui/main_window/main_window.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "ui/panels/panels.h"
#include "ui/picture/picture.h"
#include "ui/sides.h"

#include <Xm/Form.h>

enum { WIDTH = 1720, HEIGHT = 980, LEAST_WIDTH = 640, LEAST_HEIGHT = 400 };
enum { PANEL = 301, LEAST_PANEL = 240, ANSWERS = 480, LEAST_ANSWERS = 260 };
enum { LOG = 206, LEAST_LOG = 90, LEAST_PICTURE = 160 };

typedef struct {
    App *app;
    Widget frame; /* the shell's one child, which outlives each `content` */
    Widget content;
    Widget stage; /* the picture over the log, between the panels */
    Widget picture, log, answers, panel;
    Widget menu_bar, rule, transport, status; /* full screen hides these */
} MainWindow;

static void set_length(Widget panel, const char *resource, int wanted, int least, int most) {
    int length = GREATER(LESSER(wanted, most), least);
    XtVaSetValues(panel, resource, skin_pixels(skin_of(panel), length), NULL);
}

/* A panel has the size that the user gave it, as far as that leaves room for the picture. Without
 * one, it takes less in a small window. */
static void size_panels(void *context) {
    const MainWindow *window = context;
    const App *app = window->app;
    const WindowSizes *sizes = &app->sizes;
    int room = widget_width(window->frame);
    set_length(window->panel, XmNwidth, sizes->panel ? sizes->panel : LESSER(PANEL, room / 4),
               LEAST_PANEL, room - LEAST_PICTURE - (app->show_answers ? LEAST_ANSWERS : 0));
    room -= app->show_panel ? widget_width(window->panel) : 0;
    set_length(window->answers, XmNwidth,
               sizes->answers ? sizes->answers : LESSER(ANSWERS, room / 2), LEAST_ANSWERS,
               room - LEAST_PICTURE);
    Dimension height = 0;
    XtVaGetValues(window->stage, XmNheight, &height, NULL);
    room = (int)(height / app->skin.scale);
    set_length(window->log, XmNheight, sizes->log ? sizes->log : LESSER(LOG, room / 3), LEAST_LOG,
               room - LEAST_PICTURE);
}

static void fill(MainWindow *window) {
    Widget content = window->content =
        XtVaCreateWidget("content", xmFormWidgetClass, window->frame, NULL);
    form_pin(content, "lrtb", 0);
    Widget menu_bar = window->menu_bar = menu_bar_new(content);
    form_pin(menu_bar, "lrt", 0);
    Widget rule = window->rule = rule_new(content);
    form_pin(rule, "lr", 0);
    Widget status = window->status = status_new(content);
    form_pin(status, "lrb", 0);
    Widget transport = window->transport = transport_new(content);
    form_pin(transport, "lr", 0);

    window->stage = form_new(content, "stage");
    window->answers = answers_panel_new(content);
    window->panel = side_panel_new(content);
    form_pin(window->stage, "l", 0);
    form_pin(window->answers, "l", 0);
    form_pin(window->panel, "r", 0);
    window->picture = picture_new(window->stage, NULL, 100, 100);
    form_pin(window->picture, "lrt", 0);
    window->log = event_log_new(window->stage);
    form_pin(window->log, "lrb", 0);
    widget_on_resize(window->stage, size_panels, window);
    XtVaSetValues(content, XmNinitialFocus, window->stage, NULL);
}

/* A Motif form warns if a child is ever attached to a hidden one, so detach them first. */
static void arrange_bars(const MainWindow *window, bool shown) {
    const Widget middle[] = {window->stage, window->answers, window->panel};
    const Widget bars[] = {window->menu_bar, window->rule, window->status, window->transport};
    if (!shown) {
        for (size_t i = 0; i < COUNT_OF(middle); i++)
            form_pin(middle[i], "tb", 0);
        form_pin(window->rule, "t", 0);
        form_pin(window->transport, "b", 0);
    }
    for (size_t i = 0; i < COUNT_OF(bars); i++)
        widget_show(bars[i], shown);
    if (!shown)
        return;
    form_join(window->rule, 't', window->menu_bar, 0);
    form_join(window->transport, 'b', window->status, 0);
    for (size_t i = 0; i < COUNT_OF(middle); i++) {
        form_join(middle[i], 't', window->rule, 0);
        form_join(middle[i], 'b', window->transport, 0);
    }
}

static void arrange(MainWindow *window) {
    const App *app = window->app;
    arrange_bars(window, !app->settings->full_screen);
    if (!app->show_log)
        form_pin(window->picture, "b", 0);
    if (!app->show_panel)
        form_pin(window->stage, "r", 0);
    if (!app->show_answers)
        form_pin(window->stage, "l", 0);
    widget_show(window->answers, app->show_answers);
    widget_show(window->panel, app->show_panel);
    widget_show(window->log, app->show_log);
    if (app->show_log)
        form_join(window->picture, 'b', window->log, 0);
    if (app->show_answers)
        form_join(window->stage, 'l', window->answers, 0);
    if (app->show_panel)
        form_join(window->stage, 'r', window->panel, 0);
    size_panels(window);
}

static void on_layout(void *context, unsigned changes) {
    (void)changes;
    MainWindow *window = context;
    App *app = window->app;
    if (!skin_set_text_scale(&app->skin, app->settings->text_scale) && window->content) {
        arrange(window);
        return;
    }
    /* Motif widgets take their fonts and margins when they are made. */
    if (window->content)
        XtDestroyWidget(window->content);
    fill(window);
    arrange(window);
    XtManageChild(window->content);
    pictures_take_focus(window->frame);
    app_changed(app, CHANGED_TIME); /* the lists were hidden when they began to watch */
}

static void on_trace(void *context, unsigned changes) {
    (void)changes;
    const App *app = context;
    char title[300] = "";
    for (size_t i = 0; i < side_count(app); i++)
        text_append(title, sizeof title, "%.140s%s", side_get(app, i).title,
                    i + 1 < side_count(app) ? " and " : " - ");
    text_append(title, sizeof title, "Seecube");
    shell_set_title(app->shell, title);
}

static void close_window(void *context) {
    app_quit(context);
}

void main_window_build(App *app) {
    const Skin *skin = &app->skin;
    Screen *screen = XtScreen(app->shell);
    int width = LESSER(skin_pixels(skin, WIDTH), WidthOfScreen(screen) * 19 / 20);
    int height = LESSER(skin_pixels(skin, HEIGHT), HeightOfScreen(screen) * 9 / 10);
    if (app->sizes.width && app->sizes.height) { /* perhaps on a larger screen than this one */
        width = CLAMPED(app->sizes.width, LEAST_WIDTH, WidthOfScreen(screen));
        height = CLAMPED(app->sizes.height, LEAST_HEIGHT, HeightOfScreen(screen) * 19 / 20);
    }
    XtVaSetValues(app->shell, XmNminWidth, LESSER(skin_pixels(skin, LEAST_WIDTH), width),
                  XmNminHeight, LESSER(skin_pixels(skin, LEAST_HEIGHT), height),
                  XmNmappedWhenManaged, False, NULL);
    /* With no base size, Xlib would add the least size to the one that -geometry asks for. */
    XtVaSetValues(app->shell, XmNbaseWidth, 0, XmNbaseHeight, 0, NULL);
    shell_on_close(app->shell, close_window, app);
    MainWindow *window = widget_state(app->shell, sizeof *window, NULL);
    window->app = app;
    window->frame =
        XtVaCreateManagedWidget("frame", xmFormWidgetClass, app->shell, XmNwidth, width, XmNheight,
                                height, XmNresizePolicy, XmRESIZE_NONE, NULL);
    app_watch(window->frame, CHANGED_LAYOUT, on_layout, window);
    app_watch(window->frame, CHANGED_OPENED, on_trace, app);
}
