#include "cli/command_table.h"

#include "base/memory.h"

extern const Command window_command;
extern const Command merge_command;
extern const Command info_command;
extern const Command messages_command;
extern const Command dump_command;
extern const Command state_command;
extern const Command render_command;
extern const Command network_command;
extern const Command embed_command;
extern const Command config_command;
extern const Command top_command;
extern const Command profile_command;
extern const Command waits_command;
extern const Command find_command;
extern const Command compare_command;
extern const Command predict_command;
extern const Command place_command;
extern const Command report_command;
extern const Command record_command;

/* In the order of --help. The first runs when none is named. */
static const Command *const commands[] = {
    &window_command,  &merge_command,   &info_command,    &messages_command, &dump_command,
    &state_command,   &render_command,  &network_command, &embed_command,    &config_command,
    &top_command,     &profile_command, &waits_command,   &find_command,     &compare_command,
    &predict_command, &place_command,   &report_command,  &record_command,
};

size_t command_count(void) {
    return COUNT_OF(commands);
}

const Command *command_at(size_t position) {
    return commands[position];
}
