/* Tells the user that another program has truncated or overwritten an open .sct file, and offers to
 * read it again. Until then every read of that trace fails. */
#include "ui/dialogs/dialogs.h"

#include "base/storage/mapping.h"
#include "ui/controllers/files.h"
#include "ui/controllers/playback.h"
#include "ui/widgets/dialog.h"

static const char title[] = "The trace has changed";

static bool read_again(void *context, Error *error) {
    (void)error;
    files_read_again(context);
    return true;
}

static void forget_dialog(void *state) {
    (*(App **)state)->lost_file_shown = false;
}

static void show_dialog(App *app, const Error *loss) {
    if (app->lost_file_shown || app->quitting)
        return;
    app->lost_file_shown = true;
    Dialog *dialog = dialog_new(app->shell, title, 460);
    *(App **)widget_state(dialog_body(dialog), sizeof(App *), forget_dialog) = app;
    dialog_add_text(dialog, ROW_PLAIN, loss->text);
    dialog_add_button(dialog, "Close", NULL, NULL);
    if (app->replay) {
        playback_pause(app);
        dialog_add_button(dialog, "Read again", read_again, app);
    }
    dialog_show(dialog, NULL);
}

void lost_file_check(App *app) {
    Error loss;
    if (mapping_take_loss(&loss))
        show_dialog(app, &loss);
}

bool lost_file_explains(App *app, const Error *error) {
    Error loss;
    if (!mapping_explain_error(error, &loss))
        return false;
    show_dialog(app, &loss);
    return true;
}
