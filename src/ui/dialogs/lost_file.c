#include "ui/dialogs/lost_file.h"

#include "base/mapping.h"
#include "ui/files.h"
#include "ui/playing.h"
#include "ui/widgets/dialog.h"

static const char title[] = "The trace has changed";

static bool read_again(void *context, Error *error) {
    (void)error;
    files_read_again(context);
    return true;
}

static void forget_dialog(void *state) {
    (*(App **)state)->telling_of_loss = false;
}

static void tell(App *app, const Error *loss) {
    if (app->telling_of_loss || app->quitting)
        return;
    app->telling_of_loss = true;
    Dialog *dialog = dialog_new(app->shell, title, 460);
    *(App **)widget_state(dialog_body(dialog), sizeof(App *), forget_dialog) = app;
    dialog_add_text(dialog, ROW_PLAIN, loss->text);
    dialog_add_button(dialog, "Close", NULL, NULL);
    if (app->replay) {
        playing_pause(app);
        dialog_add_button(dialog, "Read again", read_again, app);
    }
    dialog_show(dialog, NULL);
}

void lost_file_check(App *app) {
    Error loss;
    if (mapping_take_loss(&loss))
        tell(app, &loss);
}

bool lost_file_explains(App *app, const Error *error) {
    Error loss;
    if (!mapping_blame(error, &loss))
        return false;
    tell(app, &loss);
    return true;
}
