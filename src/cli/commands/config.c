/* seecube config: writes a settings file. */
#include "base/memory.h"
#include "cli/command.h"

enum { OPTION_WRITE };

static const Option options[] = {
    [OPTION_WRITE] = {"write", 'o', "FILE", "write to this file and not to standard output"},
};

static bool run(Invocation *invocation, Error *error) {
    const char *path = invocation->values[OPTION_WRITE];
    return settings_save(&invocation->settings, path ? path : "-", error);
}

const Command config_command = {
    .name = "config",
    .arguments = "[TRACE] [--write FILE]",
    .summary = "Write the settings, commented: the defaults, changed by any options.",
    .inputs = INPUTS_OPTIONAL,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_ALL,
    .run = run,
};
