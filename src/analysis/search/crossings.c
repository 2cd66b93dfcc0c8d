#include "analysis/search/crossings.h"

#include "base/event_queue.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "query/stepper.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOMENTS_PER_REPORT = 4096 };

__extension__ typedef unsigned __int128 Wide;

typedef enum { UNTOUCHED, WAS_FALSE, WAS_TRUE } TouchState;

typedef struct {
    uint64_t order; /* by node, or by from and to */
    uint32_t object;
} Touched;

struct Crossings {
    const Condition *condition;
    const Network *network;
    Stepper *stepper;
    bool is_continuous; /* a watched parameter can move between changes */
    Nanos now;          /* the moment being examined */
    Nanos reached;      /* the end of the last range, if all of it was visited; else NANOS_NEVER */

    uint8_t *marks; /* by object: its TouchState at `now` */
    size_t mark_count;
    Touched *touched;
    size_t touched_count, touched_capacity;

    /* When to test an object again. Testing too early is harmless, so an alarm is only replaced by
     * an earlier one, and the queue does not grow with the trace. */
    EventQueue alarms;
    Map alarm_of;
};

static bool is_fractional(const Parameter *parameter) {
    return parameter->windowed || parameter->type == TYPE_TIME;
}

Crossings *crossings_new(const Index *index, const Condition *condition, Nanos window,
                         Error *error) {
    Crossings *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    *self = (Crossings){condition, index_model(index)->placement.network, .reached = NANOS_NEVER};
    bool windowed = false, follows_bytes = false;
    for (size_t i = 0; i < condition->watched_count; i++) {
        const Parameter *parameter = condition->watched[i].parameter;
        windowed |= parameter->windowed;
        follows_bytes |= parameter_follows_bytes(parameter->id);
        self->is_continuous |=
            follows_bytes || (is_fractional(parameter) && parameter->type != TYPE_RATE);
    }
    self->stepper = stepper_new(index, condition->object, windowed ? GREATER(window, 1) : 0, error);
    if (self->stepper && (!follows_bytes || stepper_follow_bytes(self->stepper, error)))
        return self;
    crossings_free(self);
    return NULL;
}

void crossings_free(Crossings *crossings) {
    if (!crossings)
        return;
    stepper_free(crossings->stepper);
    free(crossings->marks);
    free(crossings->touched);
    event_queue_free(&crossings->alarms);
    map_free(&crossings->alarm_of);
    free(crossings);
}

/* How many of the filter's units an amount of 1 is, before division by the window. For a rate, the
 * same factor turns nanoseconds into seconds. */
static uint64_t units_of(const Parameter *parameter) {
    return parameter->windowed ? FILTER_UNITS_IN_ONE : 1;
}

/* The value in the encoding that FilterType describes. */
static int64_t value_of(const Parameter *parameter, ExactValue exact) {
    if (!is_fractional(parameter))
        return (int64_t)LESSER(exact.amount, (uint64_t)INT64_MAX - 1);
    Wide scaled = (Wide)exact.amount * units_of(parameter);
    Wide divisor = (Wide)exact.ranks * exact.window, whole = scaled / divisor;
    return 2 * (int64_t)LESSER(whole, INT64_MAX / 4) + (whole * divisor != scaled);
}

/* The least amount whose value is at least `value`, which is above 0. */
static Wide amount_for(const Parameter *parameter, ExactValue exact, int64_t value) {
    Wide scaled, units = units_of(parameter);
    if (__builtin_mul_overflow((Wide)(value / 2), (Wide)exact.ranks * exact.window, &scaled))
        return (Wide)UINT64_MAX * UINT64_MAX;
    return scaled / units + (value % 2 || scaled % units);
}

/* When a moving value next crosses a bound of the condition, or its slope stops being valid. */
static Nanos next_bound(const Crossings *self, const WatchedParameter *watched, ExactValue exact,
                        int64_t value, Nanos time) {
    if (exact.slope == 0)
        return exact.until;
    FilterInterval alike = filter_same_result(self->condition->filter, watched->field, value);
    if (exact.slope > 0 ? alike.high >= INT64_MAX - 1 : alike.low <= 0)
        return exact.until;
    Wide distance = exact.slope > 0
                        ? amount_for(watched->parameter, exact, alike.high + 1) - exact.amount
                        : exact.amount - amount_for(watched->parameter, exact, alike.low) + 1;
    Wide speed = (uint64_t)llabs(exact.slope), wait = (distance + speed - 1) / speed;
    return wait >= NANOS_LIMIT ? exact.until : LESSER(time + (Nanos)wait, exact.until);
}

/* Unless `alarm` is NULL, it is lowered to when the value may next cross a bound. */
static int64_t read_amount(const Crossings *self, const WatchedParameter *watched, uint32_t object,
                           Nanos time, Nanos *alarm) {
    ExactValue exact = stepper_read(self->stepper, watched->parameter, object, time);
    int64_t value = value_of(watched->parameter, exact);
    if (alarm) {
        Nanos bound = next_bound(self, watched, exact, value, time);
        *alarm = LESSER(*alarm, bound);
    }
    return value;
}

/* The same for a parameter that follows bytes, which is not a ratio of whole numbers. Within a
 * rounding error of a whole unit it counts as that, and the alarm errs on the early side. */
static int64_t read_carried(const Crossings *self, const WatchedParameter *watched,
                            ChannelId channel, Nanos time, Nanos *alarm) {
    Trend trend = stepper_read_carried(self->stepper, watched->parameter->id, channel, time);
    double scale = watched->parameter->type == TYPE_FRACTION ? FILTER_UNITS_IN_ONE : 1;
    double units = fmin(trend.value * scale, 0x1p60), margin = units * 1e-14;
    double whole = floor(units + margin);
    int64_t value = 2 * (int64_t)whole + (units - whole > margin);
    FilterInterval alike = filter_same_result(self->condition->filter, watched->field, value);
    if (!alarm || trend.slope == 0 ||
        (trend.slope > 0 ? alike.high >= INT64_MAX - 1 : alike.low <= 0))
        return value;
    int64_t bound = (trend.slope > 0 ? alike.high + 1 : alike.low) / 2;
    double wait = (fabs((double)bound - units) - 4 * margin) / fabs(trend.slope * scale);
    if (wait < (double)(NANOS_LIMIT - time))
        *alarm = LESSER(*alarm, time + (Nanos)fmax(wait * (1 - 1e-12), 1));
    return value;
}

static void place_object(const Crossings *self, uint32_t object, int64_t *values) {
    const Network *network = self->network;
    if (self->condition->object == OBJECT_NODE) {
        values[OBJECT_FIELD_FROM] =
            object == network->node_count ? RANK_FRONT_END : (int64_t)object;
    } else if (self->condition->object == OBJECT_PAIR) {
        Target pair = stepper_target(self->stepper, object);
        values[OBJECT_FIELD_FROM] = pair.node;
        values[OBJECT_FIELD_TO] = pair.peer;
    } else {
        const Filter *filter = self->condition->filter;
        if (filter_uses(filter, OBJECT_FIELD_FROM))
            values[OBJECT_FIELD_FROM] = network_channel_from(network, object);
        if (filter_uses(filter, OBJECT_FIELD_TO))
            values[OBJECT_FIELD_TO] = network_channel_to(network, object);
        if (filter_uses(filter, OBJECT_FIELD_DIMENSION))
            values[OBJECT_FIELD_DIMENSION] = network_channel_dimension(network, object);
    }
}

/* Unless `alarm` is NULL, it is lowered to when the answer may next differ with no change. */
static bool holds(const Crossings *self, uint32_t object, Nanos time, Nanos *alarm) {
    const Condition *condition = self->condition;
    int64_t values[FILTER_MOST_FIELDS];
    place_object(self, object, values);
    for (size_t i = 0; i < condition->watched_count; i++) {
        const WatchedParameter *watched = &condition->watched[i];
        values[watched->field] =
            (parameter_follows_bytes(watched->parameter->id) ? read_carried : read_amount)(
                self, watched, object, time, self->is_continuous ? alarm : NULL);
    }
    return filter_holds(condition->filter, values);
}

static bool set_alarm(Crossings *self, uint32_t object, Nanos time, Error *error) {
    if (time == NANOS_NEVER)
        return true;
    const uint64_t *set = map_find(&self->alarm_of, object);
    return (set && (Nanos)*set <= time) ||
           (map_put(&self->alarm_of, object, (uint64_t)time, error) &&
            event_queue_add(&self->alarms, (QueueEntry){.time = time, .subject = object}, error));
}

static bool plan_object(void *context, uint32_t object, Error *error) {
    Crossings *self = context;
    Nanos alarm = NANOS_NEVER;
    holds(self, object, self->now, &alarm);
    return set_alarm(self, object, alarm, error);
}

static bool start_at(Crossings *self, Nanos time, Error *error) {
    for (size_t i = 0; i < self->touched_count; i++)
        self->marks[self->touched[i].object] = UNTOUCHED;
    self->touched_count = 0;
    event_queue_free(&self->alarms);
    map_clear(&self->alarm_of);
    self->now = time;
    return stepper_seek(self->stepper, time, error) &&
           (!self->is_continuous || stepper_visit_used(self->stepper, plan_object, self, error));
}

/* Notes, before the moment's first change to an object, whether the condition held of it. */
static bool touch(void *context, uint32_t object, Error *error) {
    Crossings *self = context;
    if (object >= self->mark_count) {
        size_t old = self->mark_count;
        if (!ARRAY_RESERVE(self->marks, self->mark_count, (size_t)object + 1, error))
            return false;
        memset(self->marks + old, UNTOUCHED, self->mark_count - old);
    }
    if (self->marks[object] != UNTOUCHED)
        return true;
    if (!ARRAY_RESERVE(self->touched, self->touched_capacity, self->touched_count + 1, error))
        return false;
    self->touched[self->touched_count++] = (Touched){.object = object};
    self->marks[object] = holds(self, object, self->now - 1, NULL) ? WAS_TRUE : WAS_FALSE;
    return true;
}

static bool take_due_alarms(Crossings *self, Error *error) {
    while (event_queue_next_time(&self->alarms) == self->now) {
        uint32_t object = event_queue_take(&self->alarms).subject;
        const uint64_t *set = map_find(&self->alarm_of, object);
        if (!set || (Nanos)*set != self->now)
            continue;
        map_remove(&self->alarm_of, object, NULL);
        if (!touch(self, object, error))
            return false;
    }
    return true;
}

static uint64_t order_of(const Crossings *self, uint32_t object) {
    Target target = stepper_target(self->stepper, object);
    if (target.kind == TARGET_CHANNEL)
        return (uint64_t)network_channel_from(self->network, object) << 32 |
               network_channel_to(self->network, object);
    if (target.of_ranks)
        return (uint64_t)target.source << 32 | (uint32_t)target.destination;
    return (uint64_t)target.node << 32 | target.peer;
}

static int compare_touched(const void *one, const void *other) {
    const Touched *a = one, *b = other;
    return a->order != b->order ? COMPARED(a->order, b->order) : COMPARED(a->object, b->object);
}

/* Processes the moment `now`. Its hits are left, in order, as the first `*count` of `touched`. */
static bool take_moment(Crossings *self, size_t *count, Error *error) {
    if (!take_due_alarms(self, error) ||
        !stepper_advance(self->stepper, self->now, touch, self, error))
        return false;
    bool ok = true;
    *count = 0;
    for (size_t i = 0; i < self->touched_count; i++) {
        uint32_t object = self->touched[i].object;
        Nanos alarm = NANOS_NEVER;
        if (holds(self, object, self->now, &alarm) && self->marks[object] == WAS_FALSE)
            self->touched[(*count)++] = (Touched){order_of(self, object), object};
        self->marks[object] = UNTOUCHED;
        ok = ok && set_alarm(self, object, alarm, error);
    }
    self->touched_count = 0;
    if (*count > 1)
        qsort(self->touched, *count, sizeof *self->touched, compare_touched);
    return ok;
}

static Hit hit_of(const Crossings *self, uint32_t object) {
    const Parameter *parameter = self->condition->watched[0].parameter;
    if (parameter_follows_bytes(parameter->id))
        return (Hit){self->now, stepper_target(self->stepper, object), NULL, parameter,
                     stepper_read_carried(self->stepper, parameter->id, object, self->now).value};
    ExactValue exact = stepper_read(self->stepper, parameter, object, self->now);
    double value = (double)exact.amount * (parameter->type == TYPE_RATE ? NANOS_PER_SECOND : 1);
    return (Hit){self->now, stepper_target(self->stepper, object), NULL, parameter,
                 value / ((double)exact.ranks * (double)exact.window)};
}

bool crossings_visit(Crossings *self, TimeRange range, HitVisitor visit, void *context,
                     const Progress *progress, Error *error) {
    bool goes_on = self->reached == range.from - 1;
    self->reached = NANOS_NEVER;
    if (!goes_on && !start_at(self, range.from - 1, error))
        return false;
    for (uint64_t moments = 1;; moments++) {
        size_t count = 0;
        if (!stepper_next_time(self->stepper, &self->now, error))
            return false;
        self->now = LESSER(self->now, event_queue_next_time(&self->alarms));
        if (self->now > range.to)
            break;
        if (!take_moment(self, &count, error) ||
            (moments % MOMENTS_PER_REPORT == 0 &&
             !progress_step(progress, "Searching", (uint64_t)(self->now - range.from),
                            (uint64_t)(range.to - range.from), error)))
            return false;
        for (size_t i = 0; i < count; i++) {
            Hit hit = hit_of(self, self->touched[i].object);
            if (!visit(context, &hit))
                return true;
        }
    }
    self->reached = range.to;
    return true;
}
