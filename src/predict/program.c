#include "predict/program.h"

#include <stdio.h>

void program_free(Program *program) {
    scratch_free(&program->steps);
    scratch_free(&program->messages);
    scratch_free(&program->threads);
    scratch_free(&program->signals);
    *program = (Program){0};
}

/* Signals and threads are fewer than steps, so they need no check. */
static bool has_room(size_t count, Error *error) {
    return count < UINT32_MAX ||
           FAIL(error, "the run has more than 2^32 steps to replay; merge a part of it first");
}

StepId program_new_step(Program *program, StepKind kind, uint32_t subject, Error *error) {
    size_t count = program_step_count(program);
    if (!has_room(count, error) ||
        !scratch_resize(&program->steps, (count + 1) * sizeof(Step), error))
        return 0;
    *program_step(program, (StepId)count + 1) = (Step){.kind = kind & 15, .subject = subject};
    return (StepId)count + 1;
}

void program_join(const Program *program, StepList *list, StepList more) {
    if (!more.first)
        return;
    if (list->last)
        program_step(program, list->last)->next = more.first;
    else
        list->first = more.first;
    list->last = more.last;
}

StepId program_append(Program *program, StepList *list, StepKind kind, uint32_t subject,
                      Error *error) {
    StepId step = program_new_step(program, kind, subject, error);
    program_join(program, list, (StepList){step, step});
    return step;
}

bool program_add_message(Program *program, const Message *message, unsigned flags, uint32_t *number,
                         Error *error) {
    uint64_t bytes = LESSER(message->bytes, (uint64_t)LONGEST_DELAY);
    ProgramMessage added = {bytes & LONGEST_DELAY, flags & 15, message->source,
                            message->destination};
    *number = (uint32_t)program_message_count(program);
    program->bytes += (double)bytes;
    return has_room(program_message_count(program), error) &&
           scratch_append(&program->messages, &added, sizeof added, error);
}

bool program_add_signal(Program *program, uint32_t raisers, uint32_t *number, Error *error) {
    *number = (uint32_t)(program->signals.size / sizeof raisers);
    return scratch_append(&program->signals, &raisers, sizeof raisers, error);
}

bool program_add_thread(Program *program, Rank rank, StepList steps, Error *error) {
    ProgramThread thread = {steps.first, rank};
    return scratch_append(&program->threads, &thread, sizeof thread, error);
}

ShortText program_rank_title(Rank rank) {
    ShortText title = {"the front end"};
    if (rank >= 0)
        snprintf(title.text, sizeof title.text, "rank %d", rank);
    return title;
}
