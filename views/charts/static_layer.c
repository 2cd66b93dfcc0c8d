#include "views/charts/static_layer.h"

#include <xxhash.h>

static uint64_t layer_key(const ChartContext *context, const Canvas *canvas) {
    const uint64_t parts[] = {
        index_fingerprint(sampler_index(context->sampler)),
        scheme_fingerprint(context->scheme),
        (uint64_t)context->range.from,
        (uint64_t)context->range.to,
        (uint64_t)(context->scale * 0x1p40),
        context->spec->labels,
        context->source,
        (uint64_t)canvas->width,
        (uint64_t)canvas->height,
        context->path ? path_count(context->path) : 0,
    };
    return XXH3_64bits(parts, sizeof parts);
}

bool static_layer_show(StaticLayer *layer, StaticLayerPainter painter, void *memory,
                       const ChartContext *context, Canvas *canvas, Error *error) {
    if (canvas->width == 0 || canvas->height == 0)
        return true;
    uint64_t key = layer_key(context, canvas);
    if (!layer->drawn || layer->key != key) {
        layer->drawn = false;
        if (!canvas_match(&layer->canvas, canvas, error))
            return false;
        canvas_clear(&layer->canvas, chart_theme(context)->background);
        layer->key = key;
        layer->drawn = painter(memory, context, layer, error);
    }
    canvas_copy(canvas, 0, 0, &layer->canvas);
    return layer->drawn;
}
