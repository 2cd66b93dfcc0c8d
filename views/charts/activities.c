#include "views/charts/activities.h"

#include "state/parameter_words.h"

#include <math.h>

void activities_stack(Canvas *canvas, Box box, ActivityShare share_at, const void *data,
                      const Rgb colors[ACTIVITY_COUNT]) {
    /* From the bottom up: useful work first, so that its share can be read off an axis. */
    static const Activity order[ACTIVITY_COUNT] = {
        ACTIVITY_COMPUTE, ACTIVITY_IO,   ACTIVITY_SEND, ACTIVITY_COLLECTIVE,
        ACTIVITY_WAIT,    ACTIVITY_IDLE, ACTIVITY_NONE};
    float tops[CANVAS_MOST_SIDE];
    for (int x = 0; x < box.width; x++)
        tops[x] = (float)box.height;
    /* The highest goes first, and each of the others covers its lower part. */
    for (int i = ACTIVITY_COUNT - 1; i >= 0; i--) {
        bool shows = i == ACTIVITY_COUNT - 1;
        for (int x = 0; x < box.width && !shows; x++)
            shows = share_at(data, x, order[i]) > 0;
        if (!shows)
            continue;
        canvas_fill_levels(canvas, box, tops, colors[order[i]]);
        for (int x = 0; x < box.width; x++) {
            double below = 0;
            for (int lower = 0; lower < i; lower++)
                below += share_at(data, x, order[lower]);
            tops[x] = (float)(fmin(below, 1) * box.height);
        }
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
                    activity_label((unsigned)best), 100 * shares[best]);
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
