#include "color_editor/history.h"

#include <string.h>

static void keep_first(ColorHistory *history, size_t count) {
    while (history->count > count)
        scheme_free(history->steps[--history->count].scheme);
}

void history_free(ColorHistory *history) {
    keep_first(history, 0);
}

void history_restart(ColorHistory *history, Scheme *scheme) {
    history_free(history);
    *history = (ColorHistory){.steps = {{scheme}}, .count = 1};
}

const Scheme *history_scheme(const ColorHistory *history) {
    return history->steps[history->current].scheme;
}

void history_record(ColorHistory *history, ColorStep step, bool gradual) {
    if (gradual && history->open) {
        step.before = history->steps[history->current].before;
        keep_first(history, history->current--);
    }
    history->open = false;
    if (scheme_equal(step.scheme, history_scheme(history))) {
        scheme_free(step.scheme);
        return;
    }
    keep_first(history, history->current + 1);
    if (history->count > HISTORY_MOST_STEPS) {
        scheme_free(history->steps[0].scheme);
        memmove(history->steps, history->steps + 1, --history->count * sizeof step);
    }
    history->current = history->count++;
    history->steps[history->current] = step;
    history->open = gradual;
}

bool history_can_move(const ColorHistory *history, int direction) {
    return direction < 0 ? history->current > 0 : history->current + 1 < history->count;
}

void history_move(ColorHistory *history, int direction, ColorPlace *place) {
    history->open = false;
    if (history_can_move(history, direction))
        *place = direction < 0 ? history->steps[history->current--].before
                               : history->steps[++history->current].after;
}
