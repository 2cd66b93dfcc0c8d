#include "views/charts/activities.h"

#include <math.h>

void activities_stack(Canvas *canvas, Box box, const double shares[ACTIVITY_COUNT],
                      const Rgb colors[ACTIVITY_COUNT]) {
    /* From the bottom up: useful work first, so that its share can be read off an axis. */
    static const Activity order[ACTIVITY_COUNT] = {
        ACTIVITY_COMPUTE, ACTIVITY_IO,   ACTIVITY_SEND, ACTIVITY_COLLECTIVE,
        ACTIVITY_WAIT,    ACTIVITY_IDLE, ACTIVITY_NONE};
    double tops[ACTIVITY_COUNT + 1] = {0};
    for (int i = 0; i < ACTIVITY_COUNT; i++)
        tops[i + 1] = fmin(tops[i] + shares[order[i]] * box.height, box.height);
    tops[ACTIVITY_COUNT] = box.height;
    /* The highest goes first, and each blends its top edge over the one above. */
    for (int i = ACTIVITY_COUNT - 1; i >= 0; i--) {
        if (tops[i + 1] <= tops[i])
            continue;
        int whole = (int)tops[i + 1], y = box.y + box.height - whole;
        Rgb color = colors[order[i]];
        canvas_fill_box(canvas, (Box){box.x, y, box.width, whole - (int)tops[i]}, color, 1);
        canvas_fill_box(canvas, (Box){box.x, y - 1, box.width, 1}, color, tops[i + 1] - whole);
    }
}

void activities_describe(const double shares[ACTIVITY_COUNT], Pick *pick) {
    unsigned listed = 0;
    text_append(pick->text, sizeof pick->text, "At %s: ", nanos_brief(pick->time).text);
    for (int round = 0; round < ACTIVITY_COUNT; round++) {
        int best = -1;
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            if (!(listed >> activity & 1) && shares[activity] >= (best < 0 ? 0.005 : shares[best]))
                best = activity;
        if (best < 0)
            return;
        text_append(pick->text, sizeof pick->text, "%s%s %.0f%%", listed ? ", " : "",
                    activity_names[best], 100 * shares[best]);
        listed |= 1u << best;
    }
}

bool activities_colors(const ChartContext *context, Rgb colors[ACTIVITY_COUNT], Error *error) {
    const Palette *palette = palette_set_get(context->palettes, PARAM_NODE_ACTIVITY, error);
    for (int activity = 0; palette && activity < ACTIVITY_COUNT; activity++)
        colors[activity] = palette_color(palette, activity);
    return palette != NULL;
}

size_t activities_legend(const ViewSpec *spec, ParameterId parameters[CHART_MOST_LEGENDS]) {
    (void)spec;
    parameters[0] = PARAM_NODE_ACTIVITY;
    return 1;
}
