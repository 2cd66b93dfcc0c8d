#include "views/charts/still.h"

#include "base/map.h"
#include "base/memory.h"

static uint64_t still_key(const ChartContext *context) {
    const uint64_t parts[] = {
        index_fingerprint(sampler_index(context->sampler)),
        scheme_fingerprint(context->scheme),
        (uint64_t)context->range.from,
        (uint64_t)context->range.to,
        (uint64_t)(context->scale * 0x1p40),
        context->spec->labels,
        context->source,
        context->path ? path_count(context->path) : 0,
    };
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = map_mix(key + parts[i] + 1);
    return key;
}

bool still_show(Still *still, StillPainter painter, void *memory, const ChartContext *context,
                Canvas *canvas, Error *error) {
    if (canvas->width == 0 || canvas->height == 0)
        return true;
    if (still->canvas.width != canvas->width || still->canvas.height != canvas->height) {
        still->drawn = false;
        canvas_destroy(&still->canvas);
        if (!canvas_create(&still->canvas, canvas->width, canvas->height, error))
            return false;
    }
    uint64_t key = still_key(context);
    if (!still->drawn || still->key != key) {
        canvas_clear(&still->canvas, scheme_theme(context->scheme)->background);
        still->key = key;
        still->drawn = painter(memory, context, still, error);
    }
    canvas_copy(canvas, 0, 0, &still->canvas);
    return still->drawn;
}
