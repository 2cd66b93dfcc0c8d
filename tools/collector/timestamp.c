#include "timestamp.h"

#include "base/hints.h"
#include "hot.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* The counter stands in for the clock for one period, if it was this close during the last. So the
 * clock itself is read while NTP changes its rate, or after the machine was suspended. */
enum { PERIOD_NANOS = 8000000, TOLERANCE_NANOS = 200 };

enum { RATE_BITS = 32 };

typedef struct {
    uint64_t ticks; /* this and `time` are one moment */
    int64_t time;
    uint64_t rate;  /* nanoseconds a tick, with RATE_BITS after the point */
    uint64_t reach; /* for how many ticks from that moment it holds */
} CounterCalibration;

static int64_t epoch; /* added to the monotonic clock */
static bool uses_counter;

static _Thread_local struct {
    CounterCalibration calibration;
    int64_t latest;
} thread_clock;

#ifdef __x86_64__
static uint64_t read_counter(void) {
    return __builtin_ia32_rdtsc();
}

static uint64_t read_counter_in_order(void) {
    __builtin_ia32_lfence();
    return read_counter();
}
#else
static uint64_t read_counter(void) {
    return 0;
}

static uint64_t read_counter_in_order(void) {
    return 0;
}
#endif

int64_t timestamp_of_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

static bool kernel_uses_counter(void) {
    char name[8] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool uses = read(file, name, sizeof name - 1) > 0 && strcmp(name, "tsc\n") == 0;
    close(file);
    return uses;
}

/* The quickest of some readings, so that ranks on one host agree to well within a message's time.
 */
static void measure_epoch(void) {
    int64_t quickest = INT64_MAX;
    for (int i = 0; i < 64; i++) {
        int64_t before = timestamp_of_clock(CLOCK_MONOTONIC);
        int64_t real = timestamp_of_clock(CLOCK_REALTIME);
        int64_t taken = timestamp_of_clock(CLOCK_MONOTONIC) - before;
        if (taken < quickest) {
            quickest = taken;
            epoch = real - before - taken / 2;
        }
    }
}

void timestamp_begin(void) {
    measure_epoch();
    uses_counter = read_counter() != 0 && kernel_uses_counter();
}

static int64_t time_after(const CounterCalibration *calibration, uint64_t ticks) {
    return calibration->time + (int64_t)(ticks * calibration->rate >> RATE_BITS);
}

/* Moves a calibration on to a later moment, with the rate since its last one. */
static void calibrate(CounterCalibration *calibration, uint64_t ticks, int64_t time) {
    uint64_t counted = ticks - calibration->ticks, passed = (uint64_t)(time - calibration->time);
    int64_t error = time_after(calibration, counted) - time;
    bool measurable = counted > 0 && passed < NANOS_PER_SECOND;
    uint64_t rate = measurable ? (passed << RATE_BITS) / counted : 0;
    bool holds = rate > 0 && error >= -TOLERANCE_NANOS && error <= TOLERANCE_NANOS;
    *calibration = (CounterCalibration){ticks, time, rate,
                                        holds ? ((uint64_t)PERIOD_NANOS << RATE_BITS) / rate : 0};
}

/* Reads both at one moment: the quickest of some tries, since one may be interrupted. */
static int64_t read_clock_and_counter(uint64_t *ticks) {
    int64_t time = 0;
    uint64_t quickest = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t before = read_counter_in_order();
        int64_t now = timestamp_of_clock(CLOCK_MONOTONIC);
        uint64_t taken = read_counter_in_order() - before;
        if (taken <= quickest) {
            quickest = taken;
            *ticks = before + taken / 2;
            time = now + epoch;
        }
    }
    return time;
}

COLD_CODE static int64_t ask_kernel(void) {
    int64_t time = timestamp_of_clock(CLOCK_MONOTONIC) + epoch;
    if (uses_counter && time - thread_clock.calibration.time >= PERIOD_NANOS) {
        uint64_t ticks = 0;
        time = read_clock_and_counter(&ticks);
        calibrate(&thread_clock.calibration, ticks, time);
    }
    return time;
}

int64_t timestamp_now(void) {
    const CounterCalibration *calibration = &thread_clock.calibration;
    uint64_t ticks = calibration->reach ? read_counter() - calibration->ticks : 0;
    int64_t time = ticks < calibration->reach ? time_after(calibration, ticks) : ask_kernel();
    thread_clock.latest = time > thread_clock.latest ? time : thread_clock.latest;
    return thread_clock.latest;
}
