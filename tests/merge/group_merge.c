#include "support/support.h"

#include "formats/formats.h"
#include "merge/group_merge.h"
#include "merge/merge.h"
#include "merge/thread_group.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool read_files(void *request, const EventSink *sink, TraceInfo *info,
                       const Progress *progress, Error *error) {
    return formats_read(request, sink, info, progress, error);
}

static bool merge_share(void *context, Group *group, Error *error) {
    const GroupMerge *merge = context;
    ReadRequest request = {&merge->input, 1, merge->description, .group = group};
    MergeInput input = {read_files, &request, .group = group, .first_number = merge->first_number};
    return merge_write(&input, group_leads(group) ? merge->descriptor : -1, "out", NULL, error);
}

Parcel group_merge_run(uint32_t processes, GroupMerge merge, Error *error) {
    const char *path = test_path("out.sct");
    merge.descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC, 0666);
    bool ok = thread_group_run(processes, merge_share, &merge, error);
    close(merge.descriptor);
    Parcel file = {0};
    file.bytes = ok ? test_read(path, &file.size) : NULL;
    return file;
}

const char *group_merge_check(GroupMerge merge, uint32_t processes) {
    Error error;
    Parcel alone = group_merge_run(1, merge, &error);
    assert_ok(alone.bytes, error);
    Parcel together = group_merge_run(processes, merge, &error);
    assert_ok(together.bytes, error);
    if (alone.size != together.size || memcmp(alone.bytes, together.bytes, alone.size) != 0)
        fail_msg("%s differs with %u processes", merge.input, processes);
    Trace *trace = trace_open(test_path("out.sct"), &error);
    assert_ok(trace, error);
    const Health *health = &trace_info(trace)->health;
    const char *text = "";
    for (size_t i = 0; i < health->finding_count; i++)
        text = test_format("%s%s\n", text, health->findings[i].text);
    trace_close(trace);
    return text;
}
