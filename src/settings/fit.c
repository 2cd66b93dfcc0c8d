#include "settings/fit.h"

#include "base/minmax.h"

enum { SPARSE = 5 }; /* a run is so many times as long as its traffic */
enum { WINDOWS = 100 };

bool fit_to_traffic(Settings *settings, TimeRange whole, TimeRange traffic) {
    Nanos length = traffic.to - traffic.from;
    if (length <= 0 || length >= (whole.to - whole.from) / SPARSE ||
        settings->at.kind != TIME_UNSET || settings->window.kind != TIME_UNSET ||
        settings->zoom_from.kind != TIME_UNSET || settings->zoom_to.kind != TIME_UNSET)
        return false;
    settings->window = (TimeSpec){TIME_ABSOLUTE, GREATER(length / WINDOWS, 1)};
    settings->zoom_from = (TimeSpec){TIME_ABSOLUTE, traffic.from};
    settings->zoom_to = (TimeSpec){TIME_ABSOLUTE, traffic.to};
    return true;
}
