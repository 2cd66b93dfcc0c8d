/* The export dialog: a picture, a sequence or a film, with a preview. */
#include "ui/dialogs/dialogs.h"

#include "base/storage/protected.h"
#include "export/frame_files.h"
#include "formats/filename.h"
#include "ui/controllers/playback.h"
#include "ui/dialogs/export_job.h"
#include "ui/dialogs/export_preview.h"
#include "ui/sides.h"
#include "ui/widgets/file_chooser.h"

#include <Xm/ToggleB.h>
#include <string.h>
#include <unistd.h>

/* Units. */
enum {
    INDENT = 84,
    GAP = 20,
    SPACING = 8,
    HALF_WIDTH = 210,
    FIELDS_WIDTH = 2 * HALF_WIDTH + GAP,
    PREVIEW_WIDTH = 480,
    PREVIEW_HEIGHT = 296,
    WIDTH = FIELDS_WIDTH + GAP + PREVIEW_WIDTH,
};

enum { PREVIEW_DELAY_MILLISECONDS = 150 }; /* so that typing is not held up */

typedef struct {
    App *app;
    ExportChoices *choices;
    Dialog *dialog;
    Widget controls[EXPORT_FIELD_COUNT];
    Widget kinds[EXPORT_KIND_COUNT];
    Choice *picture_format, *film_format;
    Widget range_row, frames_row, pace_row, paper_row, paper_hint;
    ExportPreview *preview;
    DialogNote *note;
    XtIntervalId timer;    /* until the preview is next painted, or 0 */
    bool writing;          /* the form itself is changing a control */
    EntryText replaceable; /* a path that the user has agreed to replace */
} ExportForm;

/* The preview and the note */

static void describe_window(const ExportForm *form, const ExportRequest *request) {
    Nanos exported = export_window(request), shown = sampler_window(form->app->sampler);
    char text[256] = "";
    if (exported != shown)
        text_append(text, sizeof text, "The averaging window will be %s, not the screen's %s",
                    nanos_brief(exported).text, nanos_brief(shown).text);
    if (exported > shown)
        text_append(text, sizeof text, ", so that no burst falls between frames. %s narrows it.",
                    form->choices->kind == EXPORT_FILM ? "A longer film" : "Adding frames");
    dialog_note_set(form->note, ROW_WARNING, text);
}

static void update_preview(XtPointer context, XtIntervalId *id) {
    (void)id;
    ExportForm *form = context;
    ExportPlan plan;
    Error error;
    form->timer = 0;
    if (!form->app->replay)
        return;
    if (export_plan_make(form->app, form->choices, &plan, &error)) {
        export_preview_show(form->preview, form->app, &plan);
        describe_window(form, &plan.request);
    } else {
        export_preview_explain(form->preview, error.text);
        dialog_note_set(form->note, ROW_WARNING, "");
    }
    settings_free(&plan.settings);
}

static void stop_timer(void *context) {
    const ExportForm *form = context;
    if (form->timer)
        XtRemoveTimeOut(form->timer);
}

static void request_preview(ExportForm *form) {
    stop_timer(form);
    form->timer =
        XtAppAddTimeOut(form->app->toolkit, PREVIEW_DELAY_MILLISECONDS, update_preview, form);
}

static void on_app_change(void *context, unsigned changes) {
    (void)changes;
    request_preview(context);
}

/* From the choices to the controls, and back */

static void write_entry(ExportForm *form, ExportField field) {
    form->writing = true;
    entry_set(form->controls[field], form->choices->values[field].text);
    form->writing = false;
}

/* Motif works out the order of Tab once, from where the rows were then. It does so again after a
 * change of any widget's part in that order. */
static void renew_tab_order(Widget row) {
    XtVaSetValues(row, XmNnavigationType, XmNONE, NULL);
    XtVaSetValues(row, XmNnavigationType, XmTAB_GROUP, NULL);
}

static void show_kind(ExportForm *form) {
    const ExportChoices *choices = form->choices;
    bool film = choices->kind == EXPORT_FILM;
    for (ExportKind kind = 0; kind < EXPORT_KIND_COUNT; kind++)
        XmToggleButtonSetState(form->kinds[kind], kind == choices->kind, False);
    choice_set(film ? form->film_format : form->picture_format, choices->format);
    widget_show(XtParent(choice_widget(form->picture_format)), !film);
    widget_show(XtParent(choice_widget(form->film_format)), film);
    widget_show(form->range_row, choices->kind != EXPORT_PICTURE);
    widget_show(form->frames_row, choices->kind == EXPORT_SEQUENCE);
    widget_show(form->pace_row, film);
    widget_show(form->paper_row, !film);
    widget_show(form->paper_hint, !film);
    renew_tab_order(form->pace_row);
    request_preview(form);
}

static void choose_format(void *context, int format) {
    ExportForm *form = context;
    form->choices->format = format;
    export_choices_rename(form->choices);
    write_entry(form, EXPORT_PATH);
    show_kind(form);
}

static void on_kind(Widget toggle, XtPointer context, XtPointer call) {
    (void)call;
    ExportForm *form = context;
    for (ExportKind kind = 0; kind < EXPORT_KIND_COUNT; kind++)
        if (form->kinds[kind] == toggle)
            form->choices->kind = kind;
    bool film = form->choices->kind == EXPORT_FILM;
    choose_format(form, choice_get(film ? form->film_format : form->picture_format));
}

static void follow_name(ExportForm *form) {
    ExportChoices *choices = form->choices;
    ExportKind kind = choices->kind;
    int format = choices->format;
    export_choices_follow_name(choices);
    if (choices->kind != kind || choices->format != format)
        show_kind(form);
}

static void on_edit(Widget control, XtPointer context, XtPointer call) {
    (void)call;
    ExportForm *form = context;
    ExportChoices *choices = form->choices;
    ExportField field = 0;
    while (form->controls[field] != control)
        field++;
    if (form->writing)
        return;
    choices->values[field] = field < EXPORT_FIRST_FLAG         ? entry_get(control)
                             : XmToggleButtonGetState(control) ? (EntryText){"yes"}
                                                               : (EntryText){"no"};
    if (field == EXPORT_PATH) {
        follow_name(form);
        return;
    }
    if (field == EXPORT_LENGTH || field == EXPORT_SPEED)
        choices->by_length = field == EXPORT_LENGTH;
    export_choices_match_pace(form->app, choices);
    write_entry(form, choices->by_length ? EXPORT_SPEED : EXPORT_LENGTH);
    request_preview(form);
}

/* The buttons */

static bool start(void *context, Error *error);

static bool start_replacing(void *context, Error *error) {
    (void)error;
    ExportForm *form = context;
    form->replaceable = form->choices->values[EXPORT_PATH];
    dialog_run(form->dialog, start, form);
    return true;
}

/* False with no error while the user is being asked. */
static bool may_write(ExportForm *form, const ExportRequest *request, Error *error) {
    const char *path = request->path;
    bool sequence = export_is_sequence(path);
    size_t replaced = access(path, F_OK) == 0;
    if (!export_check_path(path, request->frame_count, error) ||
        !(sequence ? frame_files_check(path, request->frame_count, &replaced, error)
                   : protected_check(path, FILE_KIND_OTHER, error)))
        return false;
    if (replaced == 0 ||
        strcmp(form->choices->values[EXPORT_PATH].text, form->replaceable.text) == 0)
        return true;
    char text[ERROR_TEXT_SIZE] = "";
    text_append(text, sizeof text, "%s", path);
    if (sequence)
        text_append(text, sizeof text,
                    "\nThe earlier sequence of %s frame%s will be deleted. The new one has %s.",
                    number_grouped(replaced).text, number_plural(replaced),
                    number_grouped(request->frame_count).text);
    dialog_confirm(form->controls[EXPORT_PATH],
                   sequence ? "Replace these frames?" : "Replace this file?", text, "Replace",
                   start_replacing, form);
    return false;
}

static void show_again(App *app, const Error *error);

static bool start(void *context, Error *error) {
    ExportForm *form = context;
    if (!form->choices->values[EXPORT_PATH].text[0])
        return FAIL(error, "Give the file a name.");
    ExportPlan plan;
    bool allowed = export_plan_make(form->app, form->choices, &plan, error) &&
                   may_write(form, &plan.request, error);
    settings_free(&plan.settings);
    return allowed && export_job_start(form->app, form->choices, EXPORT_TO_FILE, show_again, error);
}

static bool copy(void *context, Error *error) {
    const ExportForm *form = context;
    return export_job_start(form->app, form->choices, EXPORT_TO_CLIPBOARD, show_again, error);
}

static bool take_path(void *context, InputPaths paths, Error *error) {
    (void)error;
    ExportForm *form = context;
    const char *path = paths.paths[0];
    entry_set(form->controls[EXPORT_PATH], path);
    /* The chooser has asked about this very file, but not about frames or an added ending. */
    if (!export_is_sequence(path) && strchr(filename_base(path), '.'))
        form->replaceable = form->choices->values[EXPORT_PATH];
    return true;
}

static void browse(void *context) {
    ExportForm *form = context;
    file_chooser_show(form->controls[EXPORT_PATH],
                      (FileRequest){"Export to", "Choose", CHOOSE_NEW_FILE,
                                    filename_base(form->choices->values[EXPORT_PATH].text),
                                    &form->app->folder, take_path, form});
}

/* Building it */

static Widget add_entry(ExportForm *form, Widget parent, ExportField field, int width) {
    Widget entry = entry_new(field_new(parent, export_field_labels[field], INDENT),
                             form->choices->values[field].text, width - INDENT);
    field_fill(entry);
    XtAddCallback(entry, XmNvalueChangedCallback, on_edit, form);
    return form->controls[field] = entry;
}

static Widget add_pair(ExportForm *form, Widget parent, ExportField left, ExportField right) {
    Widget row = row_new(parent, GAP);
    add_entry(form, row, left, HALF_WIDTH);
    add_entry(form, row, right, HALF_WIDTH);
    return row;
}

static Widget add_flag(ExportForm *form, Widget parent, ExportField field) {
    Widget toggle = toggle_new(parent, export_field_labels[field],
                               strcmp(form->choices->values[field].text, "yes") == 0);
    XtAddCallback(toggle, XmNvalueChangedCallback, on_edit, form);
    return form->controls[field] = toggle;
}

static void add_path(ExportForm *form, Widget parent) {
    Widget entry = add_entry(form, parent, EXPORT_PATH, FIELDS_WIDTH);
    Widget button = button_new(XtParent(entry), "Browse…", browse, form);
    XtVaSetValues(button, XmNnavigationType, XmTAB_GROUP, NULL); /* so that it follows the entry */
    form_pin(button, "rtb", 0);
    form_join(entry, 'r', button, SPACING);
}

static void add_kinds(ExportForm *form, Widget parent) {
    static const char *const names[EXPORT_KIND_COUNT] = {"Picture", "Sequence", "Film"};
    const Skin *skin = skin_of(parent);
    Widget row = row_new(field_new(parent, "Make a", INDENT), GAP);
    field_fill(row);
    for (ExportKind kind = 0; kind < EXPORT_KIND_COUNT; kind++) {
        form->kinds[kind] = toggle_new(row, names[kind], false);
        XtVaSetValues(form->kinds[kind], XmNindicatorType, XmONE_OF_MANY_ROUND, XmNselectColor,
                      skin_pixel(skin, skin->theme.accent), NULL);
        XtAddCallback(form->kinds[kind], XmNvalueChangedCallback, on_kind, form);
    }
}

static Choice *add_formats(ExportForm *form, Widget parent, int first, int end) {
    static const char *const names[EXPORT_FORMAT_COUNT] = {"PNG", "SVG", "PDF", "MP4", "GIF"};
    Choice *choice = choice_new(field_new(parent, "Format", INDENT), HALF_WIDTH - INDENT - 2,
                                choose_format, form);
    field_fill(choice_widget(choice));
    for (int format = first; format < end; format++)
        choice_add(choice, names[format], format);
    return choice;
}

static void add_fields(ExportForm *form, Widget column) {
    add_kinds(form, column);
    Widget row = row_new(column, GAP);
    form->picture_format = add_formats(form, row, PICTURE_PNG, EXPORT_MP4);
    form->film_format = add_formats(form, row, EXPORT_MP4, EXPORT_FORMAT_COUNT);
    add_entry(form, row, EXPORT_SIZE, HALF_WIDTH);
    form->range_row = add_pair(form, column, EXPORT_FROM, EXPORT_TO);
    form->frames_row = row_new(column, GAP);
    add_entry(form, form->frames_row, EXPORT_FRAMES, HALF_WIDTH);
    form->pace_row = add_pair(form, column, EXPORT_LENGTH, EXPORT_SPEED);
    add_entry(form, column, EXPORT_TITLE, FIELDS_WIDTH);
    widget_show(add_pair(form, column, EXPORT_NAME, EXPORT_VERSUS_NAME), side_count(form->app) > 1);
    row = row_new(column, GAP);
    add_entry(form, row, EXPORT_TEXT_SIZE, HALF_WIDTH);
    label_new(row, "caption", "such as 8pt, or 18pt for a slide");
    form->paper_row = add_pair(form, column, EXPORT_WIDTH, EXPORT_HEIGHT);
    form->paper_hint = field_new(column, "", INDENT);
    field_fill(
        label_new(form->paper_hint, "caption", "on paper, such as 85mm; either can be left empty"));
}

static void add_flags(ExportForm *form, Widget parent) {
    const App *app = form->app;
    Widget row = row_new(parent, GAP);
    for (ExportField field = EXPORT_FIRST_FLAG; field < EXPORT_FIELD_COUNT; field++)
        add_flag(form, row, field);
    bool selected = side_get(app, side_selected(app)).selection->kind != TARGET_NONE;
    widget_show(form->controls[EXPORT_SELECTION], selected);
    if (!selected)
        label_new(row, "caption", "To outline an object, select it first");
    widget_show(form->controls[EXPORT_ONLY_CURRENT], app->settings->view_count > 1);
}

static Dialog *build(App *app) {
    Dialog *dialog = dialog_new(app->shell, "Export", WIDTH);
    Widget body = dialog_body(dialog);
    ExportForm *form = widget_state(body, sizeof *form, stop_timer);
    /* The picture is of this moment, so the clock must not run on behind the dialog. */
    if (app->sequencer.playing)
        playback_pause(app);
    form->app = app;
    form->choices = export_choices_recall(app);
    form->dialog = dialog;
    add_path(form, body);
    Widget middle = row_new(body, GAP);
    add_fields(form, column_new(middle, 0, SPACING));
    form->preview = export_preview_new(middle, PREVIEW_WIDTH, PREVIEW_HEIGHT);
    add_flags(form, body);
    form->note = dialog_add_wide_note(dialog);
    dialog_note_set(form->note, ROW_WARNING, "");
    show_kind(form);
    app_watch(body, CHANGED_PICTURE, on_app_change, form);
    dialog_add_button(dialog, "Copy picture", copy, form);
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Export", start, form);
    dialog_show(dialog, form->controls[EXPORT_PATH]);
    return dialog;
}

void export_dialog_show(App *app) {
    build(app);
}

static bool repeat_error(void *context, Error *error) {
    *error = *(const Error *)context;
    return false;
}

/* Long work does not hold the window, so a failure that comes late brings the dialog back. */
static void show_again(App *app, const Error *error) {
    Error shown = *error;
    if (*dialog_newest_title())
        app_show_error(app, "Cannot export", error);
    else if (!app->explain_error(app, error))
        dialog_run(build(app), repeat_error, &shown);
}
