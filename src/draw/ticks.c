#include "draw/ticks.h"

#include "base/minmax.h"

#include <math.h>

/* An end of a scale that is a round number but for rounding errors still gets its tick. */
#define SLACK 1e-6

double ticks_round_step(double rough) {
    double power = pow(10, floor(log10(rough))), digit = rough / power - SLACK;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static void offer(Ticks *ticks, const Scale *scale, bool whole, double value) {
    double position = scale_position(scale, value);
    if (ticks->count < MOST_TICKS && position >= -SLACK && position <= 1 + SLACK &&
        (!whole || value == floor(value)))
        ticks->values[ticks->count++] = value;
}

static Ticks linear_ticks(const Scale *scale, bool binary, bool whole, double most) {
    double rough = (scale->high - scale->low) / most;
    double step = binary ? exp2(ceil(log2(rough))) : ticks_round_step(rough);
    step = whole ? GREATER(step, 1) : step;
    Ticks ticks = {0};
    for (int i = 0; i <= MOST_TICKS; i++)
        offer(&ticks, scale, whole, (floor(scale->low / step) + i) * step);
    return ticks;
}

/* Every `stride`-th power of `base`, with `each` (1 to 3) ticks from it to the next. */
static Ticks power_ticks(const Scale *scale, bool whole, double base, int stride, int each) {
    static const double digits[3][3] = {{1}, {1, 3}, {1, 2, 5}};
    Ticks ticks = {0};
    int first = (int)floor(log(scale->low) / log(base) / stride) * stride;
    for (int i = 0; i < MOST_TICKS; i++)
        for (int digit = 0; digit < each; digit++)
            offer(&ticks, scale, whole, digits[each - 1][digit] * pow(base, first + i * stride));
    return ticks;
}

Ticks ticks_for(const Scale *scale, ValueType type, bool whole, double most) {
    bool binary = type == TYPE_BYTES || type == TYPE_RATE;
    most = CLAMPED(most, 1, MOST_TICKS - 2);
    double ratio = scale->logarithmic ? scale->high / scale->low : 1;
    if (ratio < 3)
        return linear_ticks(scale, binary, whole, scale->logarithmic ? most * 0.6 : most);
    if (binary)
        return power_ticks(scale, whole, 2, (int)ceil(log2(ratio) / most), 1);
    double each = most / log10(ratio); /* ticks to spare for a decade */
    return power_ticks(scale, whole, 10, (int)ceil(1 / each),
                       each >= 3.3   ? 3
                       : each >= 2.1 ? 2
                                     : 1);
}
