/* Chooses how traces are read. */
#include "ui/dialogs/dialogs.h"

#include "base/memory.h"
#include "ui/controllers/files.h"
#include "ui/controllers/loader.h"
#include "ui/widgets/dialog.h"

#include <Xm/ToggleB.h>

typedef struct {
    App *app;
    Widget repair, lenient, description;
} ReadingForm;

static void read_switches(const ReadingForm *form, Settings *settings) {
    settings->keep_clocks = !XmToggleButtonGetState(form->repair);
    settings->lenient = XmToggleButtonGetState(form->lenient);
}

static bool read_again(void *context, Error *error) {
    (void)error;
    const ReadingForm *form = context;
    EntryText description = entry_get(form->description);
    Settings settings = *form->app->settings; /* a shallow copy, which is not freed */
    read_switches(form, &settings);
    settings.description = description.text[0] ? description.text : NULL;
    loader_read_again(form->app, &settings);
    return true;
}

static bool open_another(void *context, Error *error) {
    const ReadingForm *form = context;
    Settings *settings = form->app->settings;
    EntryText description = entry_get(form->description);
    if (!memory_replace_text(&settings->description, description.text[0] ? description.text : NULL,
                             error))
        return false;
    read_switches(form, settings);
    form->app->description_is_local = false;
    files_ask_trace(form->app);
    return true;
}

void reading_dialog_show(App *app) {
    const Settings *settings = app->settings;
    Dialog *dialog = dialog_new(app->shell, "Reading options", 500);
    ReadingForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    form->app = app;
    form->description =
        dialog_add_entry(dialog, "Description", settings->description,
                         "The path of a trace description, for a format that is not built in.");
    form->repair = dialog_add_toggle(dialog, "Repair clocks that disagree", !settings->keep_clocks);
    form->lenient = dialog_add_toggle(dialog, "Skip and count bad records", settings->lenient);
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Open a trace…", open_another, form);
    if (app->replay)
        dialog_add_button(dialog, "Read again", read_again, form);
    dialog_show(dialog, form->description);
}
