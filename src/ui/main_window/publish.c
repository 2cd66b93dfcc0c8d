/* Publishes the window's state as lines of key=value, for scripts. doc/window.md lists the keys. */
#include "ui/main_window/main_window.h"

#include "inspect/inspect.h"
#include "settings/scenes.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/follower.h"
#include "ui/picture/picture.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/list_box.h"

#include <inttypes.h>
#include <string.h>

enum { STATE_VERSION = 1 };

static void describe_replay(const App *app, char *text, size_t size) {
    const Sequencer *sequencer = &app->sequencer;
    const Model *model = app_model(app);
    char title[256];
    utf8_clean(span_of(app->replay->title), title, sizeof title);
    text_append(text, size, "trace=%s\ntopology=%s\nfilter=%s\nselection=%s\n", title,
                model->placement.network->spec, model->filter_text ? model->filter_text : "",
                inspect_name(model, &app->selection).text);
    text_append(text, size, "placement=%s\n",
                app->settings->model.placement ? app->settings->model.placement : "");
    const Versus *versus = app->second.versus;
    text_append(text, size, "versus=%s\nversus_selection=%s\nbreak=%s\n",
                versus ? versus->titles[1] : "",
                versus ? inspect_name(&versus->indexed->model, &app->second.selection).text : "",
                app->settings->breakpoints ? app->settings->breakpoints : "");
    text_append(text, size,
                "time=%" PRId64 "\nfrom=%" PRId64 "\nto=%" PRId64 "\nspeed=%" PRId64
                "\nplaying=%d\nloop=%d\n",
                sequencer->time, sequencer->range.from, sequencer->range.to, sequencer->speed,
                sequencer->playing ? sequencer->direction : 0, sequencer->loop);
}

static void describe_talk(const Settings *settings, char *text, size_t size) {
    char names[1024] = "", clean[sizeof names];
    for (size_t i = 0; i < settings->scene_count; i++)
        text_append(names, sizeof names, "%s%s", i ? "; " : "", settings->scenes[i].name);
    utf8_clean(span_of(names), clean, sizeof clean);
    text_append(text, size, "scene=%zu\nscenes=%s\nround=%s\nfull_screen=%d\n",
                settings->scene_shown, clean, settings_round_text(settings).text,
                settings->full_screen);
}

static void publish(const App *app) {
    const Settings *settings = app->settings;
    const char *job = worker_progress(app->worker).title;
    char text[8192] = "";
    text_append(text, sizeof text,
                "version=%d\njob=%s\nnotice=%s\ndialog=%s\nviews=", STATE_VERSION, job ? job : "",
                app->notice, dialog_newest_title());
    for (size_t i = 0; i < settings->view_count; i++)
        text_append(text, sizeof text, "%s%s", i ? "," : "", settings->views[i].kind->name);
    text_append(text, sizeof text, "\ncurrent=%zu\nmenus=%d\nlive=%s\n", app->current_view,
                menus_posted_count(), follower_state(app));
    text_append(text, sizeof text, "dialog_note=%s\ndialog_error=%s\n", dialog_newest_note(),
                dialog_newest_error());
    describe_talk(settings, text, sizeof text);
    if (app->replay)
        describe_replay(app, text, sizeof text);
    answers_describe(app, text, sizeof text);
    list_boxes_describe(text, sizeof text);
    pictures_describe(app, text, sizeof text);
    Display *display = app->skin.display;
    XChangeProperty(display, XtWindow(app->shell), XInternAtom(display, "_SEECUBE_STATE", False),
                    XInternAtom(display, "UTF8_STRING", False), 8, PropModeReplace,
                    (unsigned char *)text, (int)strlen(text));
}

static void on_scroll(void *context) {
    app_changed(context, CHANGED_WINDOWS);
}

static void on_popup(void *context) {
    App *app = context;
    if (!app->quitting)
        tip_hide(app->tip);
    app_changed(app, CHANGED_WINDOWS);
}

/* The state is published only after it has been drawn, in a round with no other change pending. */
static void on_any_change(void *context, unsigned changes) {
    App *app = context;
    if (changes == CHANGED_WINDOWS || app->sequencer.playing)
        publish(app);
    else
        app_changed(app, CHANGED_WINDOWS);
}

void publish_watch(App *app) {
    list_boxes_watch(on_scroll, app);
    popups_watch(on_popup, app);
    app_watch(app->shell, CHANGED_ALL, on_any_change, app);
}
