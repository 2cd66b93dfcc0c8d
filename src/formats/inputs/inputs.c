#include "formats/inputs/inputs.h"

#include "formats/common/filename.h"

#include <stdlib.h>

void input_free(Input *input) {
    free(input->path);
    free(input->real_path);
    free(input->member);
}

void inputs_free(Inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        input_free(&inputs->items[i]);
    free(inputs->items);
    workspace_free(&inputs->workspace);
    *inputs = (Inputs){0};
}

bool inputs_have_trace(const Inputs *inputs, const TraceFormat *format) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].kind == INPUT_TRACE && (!format || inputs->items[i].format == format))
            return true;
    return false;
}

bool inputs_in_series(const Inputs *inputs, const Input *input) {
    for (size_t i = 0; i < inputs->count; i++) {
        const Input *other = &inputs->items[i];
        if (other != input && other->kind == INPUT_TRACE &&
            filename_same_series(other->name, input->name))
            return true;
    }
    return false;
}
