/* seecube [TRACE]: the window. */
#include "base/memory.h"
#include "cli/command.h"
#include "ui/ui.h"

enum { OPTION_PLAY, OPTION_FOLLOW, OPTION_NO_SESSION };

static const Option options[] = {
    [OPTION_PLAY] = {"play", 0, NULL, "start playing at once"},
    [OPTION_FOLLOW] = {"follow", 0, "DIR", "show the run that is being recorded there, live"},
    [OPTION_NO_SESSION] = {"no-session", 0, NULL,
                           "neither resume the last session nor keep this one"},
};

static bool run(Invocation *invocation, Error *error) {
    const char *follow = invocation->values[OPTION_FOLLOW];
    if (follow &&
        (!follow[0] || (invocation->inputs.count > 0 && !invocation->inputs_from_settings)))
        return FAIL_USAGE(error, "--follow takes one folder, and no other trace");
    if (follow && invocation->settings.description)
        return FAIL_USAGE(error, "only tables can be followed, so --follow takes no description");
    UiRequest request = {
        .inputs = invocation->inputs,
        .follow = follow,
        .settings = &invocation->settings,
        .settings_path = invocation->settings_path,
        .play = invocation->values[OPTION_PLAY] != NULL,
        .forgetful = invocation->values[OPTION_NO_SESSION] != NULL,
        .options = invocation->settings_path ? NULL : invocation->setting_values,
        .toolkit_count = invocation->toolkit_count,
        .toolkit_arguments = invocation->toolkit_arguments,
    };
    return ui_run(&request, error);
}

const Command window_command = {
    .name = "window",
    .arguments = "[TRACE]",
    .summary = "Replay a trace in the window; this is what runs when no command is named.",
    .details =
        "With no trace it resumes the last session, or else opens an example. It also takes\n"
        "the X toolkit's -display, -geometry, -xrm, -name, -title and -iconic.\n",
    .inputs = INPUTS_OPTIONAL,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_ALL,
    .opens_window = true,
    .run = run,
};
