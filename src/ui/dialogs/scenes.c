/* The dialogs of a talk's scenes: their list, and the name of a new one. */
#include "ui/dialogs/dialogs.h"

#include "base/minmax.h"
#include "formats/filename.h"
#include "settings/scenes.h"
#include "ui/controllers/files.h"
#include "ui/controllers/talk.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/list_box.h"

#include <Xm/ToggleB.h>
#include <string.h>

enum { WIDTH = 660, LIST_HEIGHT = 220, NAME_WIDTH = 460 };

typedef struct {
    App *app;
    size_t position;
    Widget entry, heading;
} NewSceneForm;

static bool add_scene(void *context, Error *error) {
    const NewSceneForm *form = context;
    return talk_add(form->app, form->position, entry_get(form->entry).text,
                    XmToggleButtonGetState(form->heading), error);
}

static void ask_new_scene(App *app, Widget parent, size_t position) {
    const Settings *settings = app->settings;
    const NamedScene *before = position ? &settings->scenes[position - 1] : NULL;
    Dialog *dialog = dialog_new(parent, "Add a scene", NAME_WIDTH);
    NewSceneForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    *form = (NewSceneForm){app, position};
    form->entry = dialog_add_entry(dialog, "Name", scenes_unused_name(settings).text,
                                   "It keeps the trace, the model, the comparison, the time, the "
                                   "views, the colours and the selection.");
    form->heading = dialog_add_toggle(dialog, "Show the name as the heading",
                                      before && before->settings.figure.title &&
                                          strcmp(before->settings.figure.title, before->name) == 0);
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Add", add_scene, form);
    dialog_show(dialog, form->entry);
}

void new_scene_dialog_show(App *app) {
    const Settings *settings = app->settings;
    ask_new_scene(app, app->shell,
                  settings->scene_shown ? settings->scene_shown : settings->scene_count);
}

typedef struct {
    App *app;
    Dialog *dialog;
    ListBox *list_box;
    const Sheet *sheet; /* the list box's: a heading, and then a row for each scene */
    size_t chosen;      /* the scene that the buttons act on, if there is any */
    size_t count;       /* of scenes, when they were last listed */
} ScenesForm;

static void add_scene_row(Sheet *sheet, const NamedScene *scene, size_t position, bool is_chosen) {
    static const SheetColumns columns = {{0.07, 0.33, 0.25, 0.14, 0.21}};
    const Settings *settings = &scene->settings;
    char name[SCENE_NAME_MOST * 4], trace[200] = "", shown[200], time[64] = "", views[120] = "";
    utf8_clean(span_of(scene->name), name, sizeof name);
    if (settings->trace_count > 0)
        text_append(trace, sizeof trace, "%.*s", SPAN_SHOWN(filename_stem(settings->traces[0])));
    text_append(trace, sizeof trace, "%s", versus_is_wanted(settings) ? ", compared" : "");
    utf8_clean(span_of(trace), shown, sizeof shown);
    if (settings->round)
        text_append(time, sizeof time, "round %u", settings->round);
    else
        text_append(time, sizeof time, "%s",
                    settings->at.kind == TIME_ABSOLUTE ? nanos_brief(settings->at.value).text
                                                       : time_spec_text(settings->at).text);
    for (size_t i = 0; i < settings->view_count; i++)
        text_append(views, sizeof views, "%s%s", i ? ", " : "", settings->views[i].kind->name);
    if (position == 0)
        sheet_add(sheet, ROW_FAINT, &columns, " \tName\tTrace\tTime\tViews");
    SheetRow *row = sheet_add(sheet, is_chosen ? ROW_STRONG : ROW_PLAIN, &columns,
                              "%zu\t%s\t%s\t%s\t%s", position + 1, name, shown, time, views);
    row->time = 0; /* so that it can be chosen */
    row->bar = is_chosen;
}

static void list_scenes(ScenesForm *form) {
    const Settings *settings = form->app->settings;
    if (settings->scene_count > form->count && settings->scene_shown)
        form->chosen = settings->scene_shown - 1;
    form->count = settings->scene_count;
    form->chosen = LESSER(form->chosen, GREATER(form->count, 1) - 1);
    Sheet *sheet = list_box_begin(form->list_box);
    form->sheet = sheet;
    if (form->count == 0)
        sheet_add(sheet, ROW_FAINT, NULL, "There are no scenes yet. Add makes one of the picture.");
    for (size_t i = 0; i < form->count; i++)
        add_scene_row(sheet, &settings->scenes[i], i, i == form->chosen);
    list_box_show(form->list_box);
}

/* Each edit gives a notice. */
static void on_notice(void *context, unsigned changes) {
    (void)changes;
    list_scenes(context);
}

static bool need_scene(const ScenesForm *form, Error *error) {
    return form->count > 0 || FAIL(error, "There are no scenes yet.");
}

static bool show_chosen(void *context, Error *error) {
    const ScenesForm *form = context;
    if (form->count > 0)
        talk_show(form->app, form->chosen);
    return need_scene(form, error);
}

static void on_row(void *context, const SheetRow *row) {
    ScenesForm *form = context;
    if (row > form->sheet->rows) {
        form->chosen = (size_t)(row - form->sheet->rows) - 1;
        list_scenes(form);
    }
}

static bool accept_name(void *context, const char *text, Error *error) {
    const ScenesForm *form = context;
    return talk_rename(form->app, form->chosen, text, error);
}

typedef enum { EDIT_ADD, EDIT_UPDATE, EDIT_RENAME, EDIT_UP, EDIT_DOWN, EDIT_REMOVE } SceneEdit;

typedef struct {
    ScenesForm *form;
    SceneEdit edit;
} SceneButton;

/* It returns false, so that the dialog stays open. */
static bool edit_scenes(void *context, Error *error) {
    const SceneButton *button = context;
    ScenesForm *form = button->form;
    App *app = form->app;
    Widget body = dialog_body(form->dialog);
    list_scenes(form);
    if (button->edit <= EDIT_UPDATE && !app->replay)
        return FAIL(error, "No trace is open.");
    if (button->edit != EDIT_ADD && !need_scene(form, error))
        return false;
    if (button->edit == EDIT_ADD)
        ask_new_scene(app, body, form->count ? form->chosen + 1 : 0);
    else if (button->edit == EDIT_UPDATE)
        talk_update(app, form->chosen, error);
    else if (button->edit == EDIT_RENAME)
        dialog_prompt(body,
                      (Prompt){"Rename the scene", "Name", app->settings->scenes[form->chosen].name,
                               NULL, accept_name, form});
    else if (button->edit == EDIT_UP && form->chosen > 0)
        talk_move(app, form->chosen--, -1);
    else if (button->edit == EDIT_DOWN && form->chosen + 1 < form->count)
        talk_move(app, form->chosen++, 1);
    else if (button->edit == EDIT_REMOVE)
        talk_remove(app, form->chosen);
    list_box_scroll_to(form->list_box, form->chosen + 1, 0.5);
    list_scenes(form);
    return false;
}

static void press_edit(void *context) {
    const SceneButton *button = context;
    dialog_run(button->form->dialog, edit_scenes, context);
}

static bool save(void *context, Error *error) {
    (void)error;
    const ScenesForm *form = context;
    App *app = form->app;
    dialog_close(form->dialog);
    files_ask_save_settings(app);
    return true;
}

void scenes_dialog_show(App *app) {
    static const char *const labels[] = {"Add…",    "Update",    "Rename…",
                                         "Move up", "Move down", "Remove"};
    Dialog *dialog = dialog_new(app->shell, "Scenes", WIDTH);
    Widget body = dialog_body(dialog);
    ScenesForm *form = widget_state(body, sizeof *form, NULL);
    *form = (ScenesForm){app, dialog};
    form->list_box = list_box_new(body, (ListBoxOptions){"scenes", WIDTH, LIST_HEIGHT, 6, 14,
                                                         .chosen = on_row, .context = form});
    Widget row = row_new(body, 8);
    for (SceneEdit edit = EDIT_ADD; edit <= EDIT_REMOVE; edit++) {
        SceneButton *button = widget_state(row, sizeof *button, NULL);
        *button = (SceneButton){form, edit};
        button_new(row, labels[edit], press_edit, button);
    }
    dialog_add_text(dialog, ROW_FAINT,
                    "Add and Update take what the window shows now. In the window, Page Down and "
                    "Page Up go from scene to scene.");
    app_watch(body, CHANGED_JOB, on_notice, form);
    list_box_scroll_to(form->list_box, form->chosen + 1, 0.5);
    dialog_add_button(dialog, "Save…", save, form);
    dialog_add_button(dialog, "Close", NULL, NULL);
    dialog_add_button(dialog, "Show", show_chosen, form);
    dialog_show(dialog, list_box_widget(form->list_box));
}
