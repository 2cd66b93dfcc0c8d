#include "compose/border.h"

#include "analysis/compare/compare.h"
#include "base/minmax.h"
#include "compose/banner.h"
#include "draw/legend.h"
#include "flight/describe.h"
#include "network/fabric.h"

#include <math.h>
#include <string.h>

/* Pixels at scale 1. */
enum {
    SIDE_MARGIN = 16,
    COLUMN_MARGIN = 5, /* of a figure no wider than WIDEST_COLUMN */
    WIDEST_COLUMN = 500,
    TITLE_TOP = 8,
    HEADER_SPACE = 14,
    HEADER_HEIGHT = 44,
    NOTE_SIZE = 11,
    NOTE_LINE = 16,
    LEGEND_SPACE = 28,
    NARROWEST_LEGEND = 190,
    TITLE_SIZE = 16,
    DETAIL_SIZE = 13,
};

enum { MOST_NOTE_LINES = 3 };

static int scaled(const Border *border, double length) {
    return (int)lround(length * border->scale);
}

static void add_parameter(Border *border, ParameterId parameter) {
    for (size_t i = 0; i < border->parameter_count; i++)
        if (border->parameters[i] == parameter)
            return;
    border->parameters[border->parameter_count++] = parameter;
}

static void list_parameters(Border *border, const Frame *frame) {
    for (size_t view = 0; view < frame->view_count; view++) {
        const ViewSpec *spec = &frame->views[view];
        ParameterId used[CHART_MOST_LEGENDS] = {spec->channel, spec->node};
        const Chart *chart = spec->kind->chart;
        size_t count = !chart ? 2 : chart->legends ? chart->legends(spec, used) : 0;
        for (size_t i = 0; i < count; i++)
            add_parameter(border, used[i]);
    }
    if (frame->path)
        add_parameter(border, PARAMETER_COUNT);
}

/* An error is left for the views to report, since they ask for the same values. */
static double highest_value(Sampler *sampler, ParameterId parameter) {
    Error ignored;
    double highest = 0;
    if (parameter_get(parameter)->object == OBJECT_PAIR) {
        const Pair *pairs = NULL;
        size_t count = 0;
        bool known = sampler_pairs(sampler, &pairs, &count, &ignored);
        for (size_t i = 0; known && i < count; i++)
            highest = GREATER(highest, pair_value(&pairs[i], parameter));
        return highest;
    }
    Values values;
    bool known = sampler_values(sampler, parameter, &values, &ignored);
    for (uint32_t i = 0; known && i < values.active_count; i++)
        highest = GREATER(highest, values.values[values.active[i]]);
    return highest;
}

/* The peak of a windowed parameter comes from samples, so a single frame can exceed it. */
static void find_passed(Border *border, const FrameContext *context) {
    Sampler *const samplers[] = {context->frame->sampler, context->frame->versus.sampler};
    for (size_t i = 0; i < border->parameter_count; i++) {
        ParameterId parameter = border->parameters[i];
        if (parameter == PARAMETER_COUNT || !parameter_get(parameter)->windowed)
            continue;
        Error ignored; /* drawing the legend reports it */
        const Palette *palette = palette_set_get(context->palettes, parameter, &ignored);
        for (size_t side = 0; palette && side < 2 && samplers[side]; side++)
            border->passed[i] |=
                palette_is_passed(palette, highest_value(samplers[side], parameter));
    }
}

static void write_note(const Index *index, char *note, size_t size) {
    const Model *model = index_model(index);
    const TraceInfo *info = trace_info(index_trace(index));
    model_describe_inferences(model, info, note, size);
    const char *then = "  ·  ";
    if (info->message_count > 0)
        text_append(note, size, "%s%s", then, describe_flights(index_flight_basis(index)).text);
    if (model->topology_assumed)
        text_append(note, size, "%sthe %s is an assumption", note[0] ? then : "",
                    model->placement.network->title.text);
    if (info->flags & TRACE_PREDICTED)
        text_append(note, size, "%spredicted, not a real run", note[0] ? then : "");
    else if (info->flags & TRACE_GENERATED)
        text_append(note, size, "%sgenerated trace, not a real run", note[0] ? then : "");
    if (!info->message_count)
        text_append(note, size, "%sthe trace has no messages", note[0] ? then : "");
    if (model->cut)
        text_append(note, size, "%sonly messages sent from %s to %s", note[0] ? then : "",
                    nanos_brief(model->range.from).text, nanos_brief(model->range.to).text);
    if (model->filter_text)
        text_append(note, size, "%sfilter: %s", note[0] ? then : "", model->filter_text);
    FilterWarning warning = filter_warning(model->filter);
    if (warning.text[0])
        text_append(note, size, "; %s", warning.text);
}

static void extend_times(Border *border, const Index *index) {
    border->duration = GREATER(border->duration, trace_info(index_trace(index))->duration);
    border->end = GREATER(border->end, index_model(index)->range.to);
}

static void write_title_and_note(Border *border, const Frame *frame) {
    extend_times(border, sampler_index(frame->sampler));
    write_note(sampler_index(frame->sampler), border->note, sizeof border->note);
    if (!frame->versus.sampler) {
        bool predicted =
            trace_info(index_trace(sampler_index(frame->sampler)))->flags & TRACE_PREDICTED;
        text_append(border->title, sizeof border->title, "%s%s", predicted ? "Predicted: " : "",
                    frame->title ? frame->title : "");
        return;
    }
    extend_times(border, sampler_index(frame->versus.sampler));
    const CompareSide sides[] = {{sampler_index(frame->sampler), frame->title},
                                 {sampler_index(frame->versus.sampler), frame->versus.title}};
    compare_headline(sides, border->title, sizeof border->title);
    char left[sizeof border->note], right[sizeof border->note];
    write_note(sampler_index(frame->versus.sampler), right, sizeof right);
    if (strcmp(border->note, right) == 0)
        return;
    memcpy(left, border->note, sizeof left);
    border->note[0] = '\0';
    text_append(border->note, sizeof border->note, "%s: %s.   %s: %s.",
                frame->stacked ? "Top" : "Left", left, frame->stacked ? "Bottom" : "Right", right);
}

typedef struct {
    ShortText now;
    char whole[64];
    TextStyle now_style, whole_style;
} ClockText;

static ClockText clock_at(const Border *border, const FrameContext *context, Nanos time) {
    TimeRange range = {index_model(context->index)->range.from, border->end};
    Nanos step = LESSER((range.to - range.from) / 1000, sampler_window(context->frame->sampler));
    step = GREATER(step, 1);
    ClockText clock = {
        .now = nanos_clock(time, range.to, step),
        .now_style = {TITLE_SIZE * border->scale, context->theme->text, ALIGN_RIGHT, true},
        .whole_style = {DETAIL_SIZE * border->scale, context->theme->faint_text, ALIGN_RIGHT},
    };
    text_append(clock.whole, sizeof clock.whole, "  of %s",
                nanos_clock(border->duration, range.to, step).text);
    return clock;
}

static double time_width(const Border *border, const FrameContext *context) {
    if (context->frame->no_clock)
        return 0;
    ClockText clock = clock_at(border, context, border->end);
    return typeface_width(context->typeface, &clock.whole_style, clock.whole) +
           typeface_width(context->typeface, &clock.now_style, clock.now.text) +
           HEADER_SPACE * border->scale;
}

static TextStyle round_style(const Border *border, const FrameContext *context) {
    return (TextStyle){TITLE_SIZE * border->scale, context->theme->accent, ALIGN_RIGHT, true};
}

static ShortText round_text(const Frame *frame) {
    ShortText text = frame->round;
    if (text.text[0] && frame->versus.sampler)
        text_append(text.text, sizeof text.text, frame->stacked ? " above" : " on the left");
    return text;
}

/* The width that the clock and the round take from the header's line. */
static double clock_width(const Border *border, const FrameContext *context) {
    TextStyle style = round_style(border, context);
    double width = typeface_width(context->typeface, &style, round_text(context->frame).text);
    return time_width(border, context) + (width > 0 ? width + HEADER_SPACE * border->scale : 0);
}

static TextStyle title_style(const Border *border, const FrameContext *context, double room) {
    return (TextStyle){TITLE_SIZE * border->scale, context->theme->text, ALIGN_LEFT, true, room};
}

static int wrapped_height(Typeface *typeface, const TextStyle *style, const char *text) {
    return (int)typeface_draw_wrapped(typeface, &(Canvas){0}, (Point){0}, style, text);
}

/* The title of a figure, and any that the user wrote, is shown whole. */
static bool shows_whole_title(const Frame *frame) {
    return frame->scale > 0 || frame->heading;
}

static int plan_header(Border *border, const FrameContext *context, int inner) {
    const Frame *frame = context->frame;
    TextStyle line = title_style(border, context, 0), wrapped = title_style(border, context, inner);
    border->title_height = 0;
    if (frame->no_header)
        return 0;
    if (!shows_whole_title(frame) || typeface_width(context->typeface, &line, border->title) <=
                                         inner - clock_width(border, context))
        return scaled(border, HEADER_HEIGHT);
    border->title_height = wrapped_height(context->typeface, &wrapped, border->title);
    bool has_line = !frame->no_clock || !frame->versus.sampler;
    return border->title_height +
           scaled(border, has_line ? HEADER_HEIGHT - TITLE_TOP : 2 * TITLE_TOP);
}

static void divide(Border *border, const FrameContext *context, int width, int height) {
    Typeface *typeface = context->typeface;
    bool is_figure = context->frame->scale > 0;
    bool is_column = is_figure && width <= scaled(border, WIDEST_COLUMN);
    int side = scaled(border, is_column ? COLUMN_MARGIN : SIDE_MARGIN),
        inner = GREATER(width - 2 * side, 1);
    size_t count = border->parameter_count;
    size_t fitting = (size_t)GREATER(1, inner / scaled(border, NARROWEST_LEGEND + LEGEND_SPACE));
    size_t rows = (count + fitting - 1) / fitting;
    border->legends_across = rows ? (count + rows - 1) / rows : 1;

    /* Breaking between words wastes a little of each line. */
    TextStyle style = {.size = NOTE_SIZE * border->scale};
    double lines = typeface_width(typeface, &style, border->note) / inner;
    lines = lines <= 1 ? 1 : fmin(ceil(lines * 1.12), MOST_NOTE_LINES);
    int notes = scaled(border, NOTE_LINE * lines + 8);
    style.most_width = inner;
    if (is_figure)
        notes = wrapped_height(typeface, &style, border->note) + scaled(border, 6);
    int legends = (int)rows * (legend_height(border->scale) + scaled(border, 4));
    int header = plan_header(border, context, inner), space = scaled(border, 6);

    border->header = (Box){side, 0, inner, header};
    border->notes = (Box){side, height - notes, inner, notes};
    border->legends = (Box){side, height - notes - legends, inner, legends};
    border->views =
        (Box){side, header + space, inner, GREATER(border->legends.y - header - 3 * space, 0)};
}

void border_plan(Border *border, const FrameContext *context, int width, int height) {
    *border = (Border){0};
    list_parameters(border, context->frame);
    find_passed(border, context);
    write_title_and_note(border, context->frame);
    if (context->frame->heading)
        utf8_clean(span_of(context->frame->heading), border->title, sizeof border->title);

    /* Text grows with the picture, but shrinks if the views would get less than half of its
     * height. */
    double growth = fmin(width / 1280.0, height / 800.0);
    growth = growth > 1 ? pow(growth, 0.9) : fmax(sqrt(growth), 0.85);
    double requested = context->frame->text_scale > 0 ? context->frame->text_scale : 1;
    border->scale = fmax(0.5, fmin(requested * growth, width / 400.0));
    if (context->frame->scale > 0)
        border->scale = context->frame->scale;
    divide(border, context, width, height);
    int banner = context->frame->versus.sampler ? BANNER_HEIGHT : 0;
    while (context->frame->scale == 0 &&
           border->views.height - scaled(border, banner) < height / 2 && border->scale > 0.7) {
        border->scale *= 0.95;
        divide(border, context, width, height);
    }

    /* A thumbnail is better off with its views than with their legends. */
    if (border->views.height < height / 3) {
        border->parameter_count = 0;
        divide(border, context, width, height);
    }
}

uint64_t border_key(const Border *border, const FrameContext *context) {
    const Frame *frame = context->frame;
    const uint64_t sources[] = {context->source, scheme_fingerprint(frame->scheme),
                                (uint64_t)sampler_window(frame->sampler), frame->no_clock,
                                shows_whole_title(frame)};
    uint64_t key = key_with(0, sources, sizeof sources);
    key = key_with(key, border->parameters, border->parameter_count * sizeof *border->parameters);
    key = key_with(key, border->passed, sizeof border->passed);
    key = key_with(key, border->note, strlen(border->note));
    key = key_with(key, frame->round.text, strlen(frame->round.text));
    return key_with(key, border->title, strlen(border->title));
}

static Point header_end(const Border *border) {
    double below = scaled(border, HEADER_HEIGHT) * (border->title_height ? 0.36 : 0.48);
    return (Point){border->header.x + border->header.width, border->header.height - below};
}

static Box progress_track(const Border *border) {
    int thickness = GREATER(scaled(border, 2), 1);
    return (Box){border->header.x, border->header.height - thickness, border->header.width,
                 thickness};
}

static void describe_part(const Network *network, const NetworkPart *part, char *text,
                          size_t size) {
    if (!part_is_whole(part))
        text_append(text, size, "; showing the job's part: %s of %s hosts",
                    number_grouped(part->node_count).text,
                    number_grouped(network->node_count).text);
    if (part->switch_count > 1)
        text_append(text, size, ", %s switches", number_grouped(part->switch_count).text);
}

static void draw_header(const Border *border, const FrameContext *context, Canvas *canvas) {
    const Placement *placement = &index_model(context->index)->placement;
    Typeface *typeface = context->typeface;
    ClockText clock = clock_at(border, context, border->end);
    Point end = header_end(border), at = {border->header.x, end.y};
    double space = HEADER_SPACE * context->scale;
    if (!context->frame->no_clock)
        typeface_draw(typeface, canvas, end, &clock.whole_style, clock.whole);
    TextStyle style = round_style(border, context);
    typeface_draw(typeface, canvas, (Point){end.x - time_width(border, context), end.y}, &style,
                  round_text(context->frame).text);
    end.x -= clock_width(border, context);

    uint32_t nodes = placement->network->node_count;
    char network[200] = "";
    bool alone = !context->frame->versus.sampler; /* else the banners name the networks */
    text_append(network, sizeof network, "%s", alone ? placement->network->title.text : "");
    TextStyle detail = {DETAIL_SIZE * context->scale, context->theme->faint_text};
    TextStyle title = title_style(border, context, border->header.width);
    bool whole = shows_whole_title(context->frame);
    if (!whole)
        title.most_width = end.x - at.x - typeface_width(typeface, &detail, network) - space;
    if (border->title_height)
        typeface_draw_wrapped(typeface, canvas,
                              (Point){at.x, TITLE_TOP * context->scale + 0.7 * title.size}, &title,
                              border->title);
    else if (border->title[0] && title.most_width > 2 * space)
        at.x += typeface_draw(typeface, canvas, at, &title, border->title) + space;

    size_t brief = strlen(network);
    if (network_is_fabric(placement->network))
        describe_part(placement->network, context->part, network, sizeof network);
    else if (placement->network->is_hypercube || placement->network->dimensions > 1)
        text_append(network, sizeof network, ", %s node%s", number_grouped(nodes).text,
                    number_plural(nodes));
    if (placement->rank_count != context->part->node_count)
        text_append(network, sizeof network, ", %s rank%s",
                    number_grouped(placement->rank_count).text,
                    number_plural(placement->rank_count));
    if (!alone || at.x + typeface_width(typeface, &detail, network) > end.x)
        network[brief] = '\0';
    detail.most_width = fmax(1, end.x - at.x + 1);
    if (!whole || typeface_width(typeface, &(TextStyle){detail.size}, network) <= detail.most_width)
        typeface_draw(typeface, canvas, at, &detail, network);
    canvas_fill_box(canvas, progress_track(border), context->theme->rule, 0.6);
}

void border_draw_clock(const Border *border, const FrameContext *context, Canvas *canvas) {
    if (context->frame->no_header || context->frame->no_clock)
        return;
    Nanos time = sampler_time(context->frame->sampler);
    ClockText clock = clock_at(border, context, time);
    Point at = header_end(border);
    at.x -= typeface_width(context->typeface, &clock.whole_style, clock.whole);
    typeface_draw(context->typeface, canvas, at, &clock.now_style, clock.now.text);

    if (context->frame->versus.sampler)
        return;
    Nanos duration = border->duration;
    Box track = progress_track(border);
    if (duration > 0)
        track.width = (int)nanos_scale(CLAMPED(time, 0, duration), track.width, duration);
    canvas_fill_box(canvas, track, context->theme->accent, 1);
}

typedef struct {
    Legend legends[PARAMETER_COUNT + 1];
    Box boxes[PARAMETER_COUNT + 1];
} LegendLayout;

/* One row of legends. Each has its preferred width, or less in proportion if they do not all
 * fit. */
static void place_row(const Border *border, size_t first, Box row, LegendLayout *layout) {
    size_t end = LESSER(first + border->legends_across, border->parameter_count);
    int space = scaled(border, LEGEND_SPACE), preferred = 0;
    for (size_t i = first; i < end; i++) {
        const Legend *legend = &layout->legends[i];
        layout->boxes[i].width = legend->palette ? legend_width(legend)
                                                 : legend_draw_path(legend, &(Canvas){0}, (Box){0});
        preferred += layout->boxes[i].width;
    }
    double room = row.width - (double)(end - first - 1) * space;
    double shrink = fmin(1, room / GREATER(preferred, 1));
    for (size_t i = first; i < end; i++) {
        row.width = (int)(layout->boxes[i].width * shrink);
        layout->boxes[i] = row;
        row.x += row.width + space;
    }
}

static bool place_legends(const Border *border, const FrameContext *context, LegendLayout *layout,
                          Error *error) {
    for (size_t i = 0; i < border->parameter_count; i++) {
        Legend *legend = &layout->legends[i];
        *legend = (Legend){NULL,
                           context->theme,
                           context->typeface,
                           context->scale,
                           sampler_window(context->frame->sampler),
                           border->passed[i]};
        if (border->parameters[i] != PARAMETER_COUNT &&
            !(legend->palette = palette_set_get(context->palettes, border->parameters[i], error)))
            return false;
    }
    Box row = border->legends;
    row.height = legend_height(border->scale);
    for (size_t first = 0; first < border->parameter_count; first += border->legends_across) {
        place_row(border, first, row, layout);
        row.y += row.height + scaled(border, 4);
    }
    return true;
}

bool border_legend_at(const Border *border, const FrameContext *context, int x, int y,
                      const Palette **palette) {
    LegendLayout layout;
    Error ignored; /* painting has reported it */
    if (!box_holds(border->legends, x, y) || !place_legends(border, context, &layout, &ignored))
        return false;
    for (size_t i = 0; i < border->parameter_count; i++) {
        *palette = layout.legends[i].palette;
        if (box_holds(layout.boxes[i], x, y))
            return true;
    }
    return false;
}

bool border_draw_static(const Border *border, const FrameContext *context, Canvas *canvas,
                        Error *error) {
    int below = border->views.y + border->views.height;
    Rgb background = context->theme->background;
    canvas_fill_box(canvas, (Box){0, 0, canvas->width, border->views.y}, background, 1);
    canvas_fill_box(canvas, (Box){0, below, canvas->width, canvas->height - below}, background, 1);
    if (!context->frame->no_header)
        draw_header(border, context, canvas);

    LegendLayout layout;
    if (!place_legends(border, context, &layout, error))
        return false;
    for (size_t i = 0; i < border->parameter_count; i++) {
        if (layout.boxes[i].y < below)
            continue;
        if (layout.legends[i].palette)
            legend_draw(&layout.legends[i], canvas, layout.boxes[i]);
        else
            legend_draw_path(&layout.legends[i], canvas, layout.boxes[i]);
    }
    TextStyle style = {.size = NOTE_SIZE * context->scale,
                       .color = context->theme->faint_text,
                       .most_width = border->notes.width};
    Point at = {border->notes.x, border->notes.y + NOTE_LINE * context->scale / 2};
    if (border->notes.y >= below)
        typeface_draw_wrapped(context->typeface, canvas, at, &style, border->note);
    return true;
}
