/* seecube report: one self-contained HTML page. */
#include "report/report.h"
#include "base/memory.h"
#include "cli/command.h"

enum { OPTION_OUTPUT, OPTION_LIMIT };

static const Option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "the page to write, or - for standard output"},
    [OPTION_LIMIT] = {"limit", 0, "N", "at most N rows a ranking; 10 unless set, and 0 for all"},
};

static bool run(Invocation *invocation, Error *error) {
    const char *path = invocation->values[OPTION_OUTPUT];
    int64_t limit = REPORT_USUAL_LIMIT;
    if (!path)
        return FAIL_USAGE(error, "name the page: seecube report TRACE -o F.html");
    if (!command_integer(invocation, OPTION_LIMIT, 0, INT32_MAX, &limit, error))
        return false;
    Replay *replay = command_open_replay(invocation, error);
    if (!replay)
        return false;
    ReportRequest request = {replay->indexed->index, replay->title, &invocation->settings,
                             (size_t)limit};
    bool ok = report_save(&request, path, invocation->progress, error);
    replay_close(replay);
    return ok;
}

const Command report_command = {
    .name = "report",
    .arguments = "TRACE -o F.html",
    .summary = "Write one self-contained page of findings, rankings and pictures.",
    .details =
        "--view chooses the network view of the pictures; the report chooses their parameters.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL | SETTINGS_PICTURE | SETTINGS_VIEW,
    .run = run,
};
