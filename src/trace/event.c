#include "trace/event.h"

const char *const event_kind_names[EVENT_KIND_COUNT] = {
    [EVENT_SEND] = "send",   [EVENT_ARRIVE] = "arrive", [EVENT_RECV] = "recv",
    [EVENT_POST] = "post",   [EVENT_SENT] = "sent",     [EVENT_CANCEL] = "cancel",
    [EVENT_STATE] = "state", [EVENT_ENTER] = "enter",   [EVENT_LEAVE] = "leave",
    [EVENT_MARK] = "mark",   [EVENT_SHARE] = "share",
};

const char *const activity_names[ACTIVITY_COUNT] = {
    [ACTIVITY_NONE] = "none", [ACTIVITY_COMPUTE] = "compute",       [ACTIVITY_SEND] = "send",
    [ACTIVITY_WAIT] = "wait", [ACTIVITY_COLLECTIVE] = "collective", [ACTIVITY_IO] = "io",
    [ACTIVITY_IDLE] = "idle",
};
