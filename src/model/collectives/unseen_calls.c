#include "model/collectives/unseen_calls.h"

#include "base/memory.h"

#include <stdlib.h>

CallName *call_names_new(const Names *names, Error *error) {
    uint8_t *kinds = call_kinds_new(names, error);
    CallName *calls = kinds ? memory_new(names_count(names), sizeof *calls, error) : NULL;
    for (NameId id = 1; calls && id < names_count(names); id++) {
        Span name = span_of(names_text(names, id));
        calls[id] = (CallName){kinds[id], collective_is_management(name)};
        call_operation(name, &calls[id].nonblocking);
    }
    free(kinds);
    return calls;
}

/* Returns whether a wait or a test was for a non-blocking collective, and removes those with no
 * request that it completes. A test that completes nothing may be polling any pending one. */
static bool settle_completion(OpenCall *call) {
    uint64_t *unknown = &call->pending.without_request;
    if (call->has_request)
        return true;
    if (call->kind == CALL_IS_TEST)
        return *unknown + call->pending.with_request > 0;
    if (*unknown == 0)
        return false;
    *unknown = call->kind == CALL_IS_WAIT ? *unknown - 1 : 0;
    return true;
}

static void end_call(UnseenCalls *self, OpenCall *call, Nanos time) {
    bool counts = call->is_open && !call->has_messages;
    bool completes = call_completes_requests(call->kind);
    call->is_open = false;
    if (!counts || (completes && !settle_completion(call)))
        return;
    MissingKind kind = call->kind == CALL_IS_OTHER                           ? MISSING_COLLECTIVES
                       : completes || call->kind == CALL_IS_COLLECTIVE_START ? MISSING_NONBLOCKING
                                                                             : MISSING_ONE_SIDED;
    call->pending.without_request += call->kind == CALL_IS_COLLECTIVE_START && !call->has_request;
    if (self->visit)
        self->visit(self->context, call, kind, time);
}

static void begin_call(UnseenCalls *self, OpenCall *call, CallKind kind, const Event *event) {
    end_call(self, call, event->time);
    *call = (OpenCall){.is_open = true,
                       .is_state = event->kind == EVENT_STATE,
                       .kind = kind,
                       .from = event->time,
                       .bytes = event->bytes,
                       .pending = call->pending};
}

/* A `post` or a `sent` that belongs to no message. */
static void take_request(OpenCall *call, const Event *event) {
    if (event->kind == EVENT_POST && call->is_open && call->kind == CALL_IS_COLLECTIVE_START &&
        !call->has_messages)
        call->pending.with_request++;
    else if (event->kind == EVENT_SENT && call->pending.with_request > 0)
        call->pending.with_request--;
    else
        return;
    call->has_request = true;
}

static void take_collective(UnseenCalls *self, OpenCall *call, const Event *event) {
    bool nonblocking = self->names[event->name].nonblocking;
    if (nonblocking && call->is_open && call->kind == CALL_IS_COLLECTIVE_START)
        call->bytes = event->bytes;
    else if (nonblocking)
        begin_call(self, call, CALL_IS_COLLECTIVE_START, event);
    else
        begin_call(self, call, CALL_IS_OTHER, event);
    call->has_messages |= self->modelled && self->states < self->info->collective_count &&
                          self->modelled[self->states / 8] >> self->states % 8 & 1;
}

static void take_message(UnseenCalls *self, OpenCall *call) {
    call->has_messages = true;
    self->shows_transfers |=
        call->is_open && (call->kind == CALL_IS_ONE_SIDED || call->kind == CALL_IS_WINDOW_SYNC);
}

static bool moves_unseen_data(CallKind kind) {
    return kind == CALL_IS_COLLECTIVE_START || kind == CALL_IS_ONE_SIDED;
}

static void take_event(UnseenCalls *self, const Event *event) {
    OpenCall *call = &self->calls[event->rank];
    CallKind kind = (CallKind)self->names[event->name].kind;
    if (event->kind == (call->is_state ? EVENT_STATE : EVENT_LEAVE))
        end_call(self, call, event->time);
    if (event->kind == EVENT_SEND || event->kind == EVENT_RECV ||
        (event->kind == EVENT_SENT && event->id != MESSAGE_NONE))
        take_message(self, call);
    else if (event->kind == EVENT_POST || event->kind == EVENT_SENT)
        take_request(call, event);
    else if (event->kind == EVENT_STATE && event->activity == ACTIVITY_SEND &&
             call->kind == CALL_IS_ONE_SIDED)
        call->bytes += event->bytes;
    else if (event->kind == EVENT_STATE && event->activity == ACTIVITY_COLLECTIVE &&
             !self->names[event->name].manages)
        take_collective(self, call, event);
    else if (event->kind == EVENT_ENTER &&
             ((moves_unseen_data(kind) && !self->names[event->name].manages) ||
              kind == CALL_IS_WINDOW_SYNC ||
              (call->pending.with_request + call->pending.without_request > 0 &&
               call_completes_requests(kind))))
        begin_call(self, call, kind, event);
}

void unseen_calls_take(UnseenCalls *self, const Event *event) {
    if (event->rank >= 0)
        take_event(self, event);
    self->states += event->kind == EVENT_STATE && event->activity == ACTIVITY_COLLECTIVE;
}

void unseen_calls_finish(UnseenCalls *self) {
    for (uint32_t rank = 0; rank < self->info->rank_count; rank++)
        end_call(self, &self->calls[rank], self->info->duration);
}

bool unseen_calls_may_occur(const TraceInfo *info, const CallName *names) {
    for (NameId id = 1; id < names_count(info->names); id++)
        if (moves_unseen_data((CallKind)names[id].kind))
            return true;
    return info->collective_count > 0;
}

bool unseen_calls_need_history(const TraceInfo *info, const CallName *names) {
    for (NameId id = 1; id < names_count(info->names); id++)
        if (names[id].nonblocking || moves_unseen_data((CallKind)names[id].kind) ||
            names[id].kind == CALL_IS_WINDOW_SYNC)
            return unseen_calls_may_occur(info, names);
    return false;
}
