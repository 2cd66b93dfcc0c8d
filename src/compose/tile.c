#include "compose/tile.h"

#include "base/memory.h"
#include "compose/hop_numbers.h"
#include "state/parameter_words.h"
#include "views/charts/path_line.h"
#include "views/network/network_view.h"

#include <stdlib.h>
#include <string.h>

enum { PICK_REACH = 6, LEAST_FIGURE_LABEL = 6 }; /* pixels at scale 1 */

void tile_release(Tile *tile) {
    if (tile->chart_memory && tile->kind->chart->release)
        tile->kind->chart->release(tile->chart_memory);
    free(tile->chart_memory);
    scene_free(&tile->scene);
    painter_free(tile->painter);
    free(tile->rank_values);
    *tile = (Tile){.caption = tile->caption, .box = tile->box};
}

static bool set_kind(Tile *tile, const ViewKind *kind, Error *error) {
    if (tile->kind == kind)
        return true;
    tile_release(tile);
    if (kind->chart)
        tile->chart_memory = memory_new(1, kind->chart->memory_size, error);
    else
        tile->painter = painter_new(error);
    if (tile->chart_memory || tile->painter)
        tile->kind = kind;
    return tile->kind;
}

static bool has_area(const Tile *tile) {
    return tile->box.width > 0 && tile->box.height > 0;
}

static bool make_paint_context(const Tile *tile, const FrameContext *context, const ViewSpec *spec,
                               PaintContext *painting, Error *error) {
    *painting = (PaintContext){
        .scene = &tile->scene,
        .placement = &index_model(context->index)->placement,
        .theme = context->theme,
        .typeface = context->typeface,
    };
    painting->palettes[LAYER_CHANNELS] = palette_set_get(context->palettes, spec->channel, error);
    painting->palettes[LAYER_NODES] = palette_set_get(context->palettes, spec->node, error);
    return painting->palettes[LAYER_CHANNELS] && painting->palettes[LAYER_NODES];
}

static uint64_t scene_key(const Tile *tile, const FrameContext *context, const ViewSpec *spec) {
    const uint64_t choices[] = {context->source, scheme_fingerprint(context->frame->scheme),
                                spec->node,      spec->channel,
                                spec->labels,    spec->order};
    const double measures[] = {context->scale, spec->camera.zoom, spec->camera.x, spec->camera.y};
    uint64_t key = key_with(key_with(0, choices, sizeof choices), measures, sizeof measures);
    return key_with(key, &tile->box, sizeof tile->box);
}

static bool find_dimension_order(Tile *tile, const FrameContext *context, Error *error) {
    if (tile->order_source != context->source &&
        !dimension_order_find(context->index, tile->dimension_order, error))
        return false;
    tile->order_source = context->source;
    return true;
}

bool tile_prepare(Tile *tile, const FrameContext *context, const ViewSpec *spec,
                  Canvas *static_layer, Error *error) {
    if (!set_kind(tile, spec->automatic && spec->kind->network ? context->default_kind : spec->kind,
                  error))
        return false;
    uint64_t key = scene_key(tile, context, spec);
    if (spec->kind->chart || !has_area(tile) || key == tile->key)
        return true;
    bool ordered = tile->kind->network->orders_dimensions;
    if (ordered && !find_dimension_order(tile, context, error))
        return false;
    SceneRequest request = {
        .network = index_model(context->index)->placement.network,
        .has_front_end = trace_info(index_trace(context->index))->flags & TRACE_HAS_FRONT_END,
        .width = tile->box.width,
        .height = tile->box.height,
        .scale = context->scale,
        .camera = spec->camera,
        .labels = spec->labels,
        .order = spec->order,
        .placement = &index_model(context->index)->placement,
        .part = *context->part,
        .least_label = LEAST_FIGURE_LABEL * context->frame->scale,
        .dimension_order = ordered ? tile->dimension_order : NULL,
    };
    Canvas idle = canvas_part(static_layer, tile->box);
    PaintContext painting;
    tile->key = 0;
    if (!network_view_build(tile->kind, &request, &tile->scene, error) ||
        !make_paint_context(tile, context, spec, &painting, error) ||
        !painter_prepare(tile->painter, &painting, &idle, error))
        return false;
    tile->key = key;
    return true;
}

/* With no clock, the cursor is needed only to say which moment another view shows. */
static bool needs_cursor(const Frame *frame) {
    for (size_t i = 0; i < frame->view_count; i++)
        if (!(frame->views[i].kind->uses & VIEW_USES_TIME_AXIS))
            return true;
    return !frame->no_clock && !frame->no_header;
}

static ChartContext chart_context(const FrameContext *context, const ViewSpec *spec) {
    const Frame *frame = context->frame;
    return (ChartContext){
        .spec = spec,
        .sampler = frame->sampler,
        .scheme = frame->scheme,
        .palettes = context->palettes,
        .typeface = context->typeface,
        .scale = context->scale,
        .range = frame->range,
        .selection = &frame->selection,
        .path = frame->path,
        .source = context->source,
        .no_cursor = !needs_cursor(frame),
    };
}

static bool sample(const FrameContext *context, const ViewSpec *spec, PaintValues *values,
                   Error *error) {
    Values channels, nodes;
    if (!sampler_values(context->frame->sampler, spec->channel, &channels, error) ||
        !sampler_values(context->frame->sampler, spec->node, &nodes, error))
        return false;
    *values =
        (PaintValues){.values = {[LAYER_CHANNELS] = channels.values, [LAYER_NODES] = nodes.values},
                      .busy = channels.active,
                      .busy_count = channels.active_count};
    return true;
}

/* Only the activity and the region are known rank by rank. */
static bool sample_ranks(Tile *tile, Sampler *sampler, ParameterId parameter, PaintValues *values,
                         Error *error) {
    const Scene *scene = &tile->scene;
    if (!scene->rank_count || (parameter != PARAM_NODE_ACTIVITY && parameter != PARAM_NODE_REGION))
        return true;
    if (!ARRAY_RESERVE(tile->rank_values, tile->rank_capacity, scene->rank_count, error))
        return false;
    for (size_t i = 0; i < scene->rank_count; i++) {
        const NameId *regions = NULL;
        size_t depth = 0;
        if (parameter == PARAM_NODE_ACTIVITY)
            tile->rank_values[i] = sampler_rank_activity(sampler, scene->ranks[i].rank);
        else if (sampler_rank_regions(sampler, scene->ranks[i].rank, &regions, &depth, error))
            tile->rank_values[i] = depth ? (double)regions[depth - 1] : NAN;
        else
            return false;
    }
    values->ranks = tile->rank_values;
    return true;
}

static ShortText vertex_label(const Network *network, VertexId vertex, LabelStyle style) {
    if (vertex < network->node_count)
        return label_text(network, vertex, style);
    ShortText name = {""};
    text_append(name.text, sizeof name.text, "%s", network_name(network, vertex).text);
    return name;
}

/* "3 hops: 5 → 4 → 6 → 2". A long route has only its ends. */
static void describe_route(const Network *network, const Highlight *highlight, LabelStyle style,
                           char *text, size_t size) {
    enum { MOST_HOPS_NAMED = 10 };
    size_t count = highlight->hop_count;
    if (count == 0)
        return;
    text_append(
        text, size, "%zu hop%s: %s%s", count, number_plural(count),
        vertex_label(network, network_channel_from(network, highlight->hops[0]), style).text,
        count > MOST_HOPS_NAMED ? " → …" : "");
    for (size_t i = count > MOST_HOPS_NAMED ? count - 1 : 0; i < count; i++)
        text_append(
            text, size, " → %s",
            vertex_label(network, network_channel_to(network, highlight->hops[i]), style).text);
    text_append(text, size, "   ");
}

static void describe_hottest(const Tile *tile, const ViewSpec *spec, Hottest hottest, char *text,
                             size_t size) {
    const Network *network = tile->scene.request.network;
    if (hottest.channel == CHANNEL_NONE)
        return;
    const Parameter *parameter = parameter_get(spec->channel);
    bool load = parameter->id == PARAM_CHANNEL_LOAD;
    const char *unit = load || parameter->type != TYPE_COUNT ? ""
                       : hottest.value == 1                  ? " message"
                                                             : " messages";
    VertexId from = network_channel_from(network, hottest.channel);
    VertexId to = network_channel_to(network, hottest.channel);
    text_append(text, size, "hottest%s: %s → %s%s, %s%s%s",
                tile->scene.request.camera.zoom > 1 ? " in sight" : "",
                vertex_label(network, from, spec->labels).text,
                vertex_label(network, to, spec->labels).text, hottest.alone ? "" : " and others",
                load ? "load " : "", value_brief(parameter->type, hottest.value).text, unit);
}

/* Draws the title, `readout` at the right if it fits, and `detail` between them if that fits
 * too. */
static void draw_caption(const Tile *tile, const FrameContext *context, const char *detail,
                         const char *readout, Canvas *canvas) {
    Canvas line = canvas_part(canvas, tile->caption);
    double middle = line.height / 2.0, space = 12 * context->scale;
    TextStyle title = {12.5 * context->scale, context->theme->text, ALIGN_LEFT, true, line.width};
    TextStyle right = {12 * context->scale, context->theme->text, ALIGN_RIGHT};
    TextStyle faint = {12 * context->scale, context->theme->faint_text};
    double from =
        typeface_draw(context->typeface, &line, (Point){0, middle}, &title, tile->kind->title) +
        space;
    double to = line.width;
    if (context->frame->view_count > 1)
        canvas_fill_box(&line, (Box){0, line.height - 2, line.width, 1}, context->theme->rule, 0.6);
    if (readout[0] && from + typeface_width(context->typeface, &right, readout) <= to)
        to -= typeface_draw(context->typeface, &line, (Point){to, middle}, &right, readout) + space;
    /* The detail is left out rather than cut short. */
    if (from + typeface_width(context->typeface, &faint, detail) <= to)
        typeface_draw(context->typeface, &line, (Point){from, middle}, &faint, detail);
}

/* Whether the legends alone would leave in doubt which parameters this view shows. */
static bool others_differ(const Frame *frame, const ViewSpec *spec) {
    for (size_t i = 0; i < frame->view_count; i++)
        if (frame->views[i].kind->network &&
            (frame->views[i].node != spec->node || frame->views[i].channel != spec->channel))
            return true;
    return false;
}

static bool paint_network(Tile *tile, const FrameContext *context, const ViewSpec *spec,
                          Canvas *canvas, Error *error) {
    Canvas part = canvas_part(canvas, tile->box);
    PaintContext painting;
    PaintValues values;
    Highlight highlight = {0}, on_path = {0};
    const PathSegment *segment =
        path_line_at(context->frame->path, sampler_time(context->frame->sampler));
    Hottest hottest;
    bool ok = make_paint_context(tile, context, spec, &painting, error) &&
              sample(context, spec, &values, error) &&
              sample_ranks(tile, context->frame->sampler, spec->node, &values, error) &&
              highlight_target(&context->frame->selection, painting.placement, &highlight,
                               values.selected, error) &&
              highlight_segment(segment, painting.placement, &on_path, values.critical, error) &&
              painter_paint(tile->painter, &painting, &values, &part, &hottest, error) &&
              hop_numbers_draw(&highlight, &painting, &part, error);
    char detail[640] = "", readout[200] = "";
    describe_route(painting.placement->network, &highlight, spec->labels, detail, sizeof detail);
    highlight_release(&highlight);
    highlight_release(&on_path);
    if (!ok)
        return false;
    if (segment)
        text_append(detail, sizeof detail, "critical path: %s   ",
                    path_line_describe(segment, painting.placement).text);
    if (others_differ(context->frame, spec))
        text_append(detail, sizeof detail, "%s, %s   ", parameter_words(spec->channel)->title,
                    parameter_words(spec->node)->title);
    if (tile->scene.request.camera.zoom > 1)
        text_append(detail, sizeof detail, "zoom ×%s   ",
                    number_brief(tile->scene.request.camera.zoom).text);
    if (highlight.hop_count == 0)
        text_append(detail, sizeof detail, "%s", tile->scene.note);
    describe_hottest(tile, spec, hottest, readout, sizeof readout);
    draw_caption(tile, context, detail, readout, canvas);
    return true;
}

bool tile_paint(Tile *tile, const FrameContext *context, const ViewSpec *spec, Canvas *canvas,
                Error *error) {
    if (!has_area(tile))
        return true;
    if (!spec->kind->chart)
        return paint_network(tile, context, spec, canvas, error);
    Canvas part = canvas_part(canvas, tile->box);
    ChartContext chart = chart_context(context, spec);
    draw_caption(tile, context, spec->kind->question, "", canvas);
    return spec->kind->chart->paint(tile->chart_memory, &chart, &part, error);
}

Pick tile_pick(const Tile *tile, const FrameContext *context, const ViewSpec *spec, int x, int y) {
    Pick pick = {0};
    if (!tile_shows(tile, spec) || !box_holds(tile->box, x, y))
        return pick;
    x -= tile->box.x;
    y -= tile->box.y;
    if (spec->kind->chart) {
        ChartContext chart = chart_context(context, spec);
        spec->kind->chart->pick(tile->chart_memory, &chart, x, y, &pick);
        return pick;
    }
    Error ignored; /* the next picture will fail in the same way, and say why */
    PaintContext painting;
    PaintValues values;
    LayerId layer = LAYER_NODES;
    uint32_t object = 0;
    if (tile->key != scene_key(tile, context, spec) ||
        !make_paint_context(tile, context, spec, &painting, &ignored) ||
        !sample(context, spec, &values, &ignored) ||
        !painter_pick(&painting, &values, (Point){x + 0.5, y + 0.5}, PICK_REACH * context->scale,
                      &layer, &object))
        return pick;
    pick.target = layer == LAYER_NODES ? (Target){.kind = TARGET_NODE, .node = object}
                                       : (Target){.kind = TARGET_CHANNEL, .channel = object};
    return pick;
}
