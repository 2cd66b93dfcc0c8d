/* seecube merge: per-node traces to one .sct file. */
#include "base/memory.h"
#include "cli/command.h"
#include "export/merged_trace.h"

#include <stdio.h>

enum { OPTION_OUTPUT, OPTION_NO_INDEX };

static const Option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "the merged trace to write"},
    [OPTION_NO_INDEX] = {"no-index", 0, NULL,
                         "leave out the index; merging the file again adds it"},
};

static void print_summary(const char *path, const TraceInfo *info) {
    const Health *health = &info->health;
    printf("%s: %s node%s, %s event%s, %s\n", path, number_grouped(info->rank_count).text,
           number_plural(info->rank_count), number_grouped(info->event_count).text,
           number_plural(info->event_count), nanos_brief(info->duration).text);
    printf("Messages: %s (%s); %s matched, %s never received, %s never sent\n",
           number_grouped(info->message_count).text, number_bytes((double)info->byte_count).text,
           number_grouped(health->matched).text, number_grouped(health->unmatched_sends).text,
           number_grouped(health->unmatched_receives).text);
    printf("Clocks: %s; backwards messages: %s before, %s after\n",
           info->flags & TRACE_CLOCKS_REPAIRED ? "repaired" : "unchanged",
           number_grouped(health->reversed_before).text,
           number_grouped(health->reversed_after).text);
    for (size_t i = 0; i < health->finding_count; i++)
        if (health->findings[i].severity == FINDING_NOTE)
            printf("Note: %s\n", health->findings[i].text);
}

static bool run(Invocation *invocation, Error *error) {
    const char *path = invocation->values[OPTION_OUTPUT];
    if (!path)
        return FAIL_USAGE(error, "merge needs a file to write: -o OUT.sct");
    MergeRequest request = {invocation->inputs, &invocation->settings, path, invocation->group,
                            .omits_index = invocation->values[OPTION_NO_INDEX] != NULL};
    if (!export_merge(&request, invocation->progress, error))
        return false;
    if (!group_leads(invocation->group))
        return true;
    Trace *trace = trace_open(path, error);
    if (!trace)
        return false;
    command_print_warnings(trace);
    command_check_names("filter", invocation->settings.model.filter, trace);
    print_summary(path, trace_info(trace));
    if (trace_info(trace)->choices)
        puts("Note: The file remembers its network and placement. Options still override them.");
    trace_close(trace);
    return true;
}

const Command merge_command = {
    .name = "merge",
    .arguments = "INPUT... -o OUT.sct",
    .summary = "Merge per-node traces into one file that opens at once.",
    .details = "Orders the events, matches messages, repairs clocks that disagree, and reports on\n"
               "the health of the input. With --filter, --from or --to, only that part is kept.\n"
               "The file remembers the network, placement and link speed that it is merged with.\n"
               "Under mpirun or srun, the processes share the work.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .runs_in_group = true,
    .run = run,
};
