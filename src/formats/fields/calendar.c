#include "formats/fields/calendar.h"

#include "base/minmax.h"
#include "text/digits.h"

#include <stdlib.h>
#include <string.h>

#define NANOS_PER_MINUTE (60 * NANOS_PER_SECOND)
#define NANOS_PER_HOUR (60 * NANOS_PER_MINUTE)

/* Parsing */

static void skip(Span *rest, size_t count) {
    *rest = (Span){rest->start + count, rest->length - count};
}

static bool take_one_of(Span *rest, const char *characters) {
    bool found = rest->length && rest->start[0] && strchr(characters, rest->start[0]);
    skip(rest, found);
    return found;
}

static bool take_word(Span *rest, const char *word) {
    bool found = span_starts_with(*rest, word);
    skip(rest, found ? strlen(word) : 0);
    *rest = span_trim(*rest);
    return found;
}

static bool take_digits(Span *rest, size_t least, size_t most, int64_t *value) {
    uint64_t number = 0;
    size_t count = digits_read(rest->start, LESSER(most, rest->length), &number);
    *value = (int64_t)number;
    skip(rest, count);
    return count >= least;
}

/* Takes three numbers with -, / or . between them, in whatever order. */
static bool take_date(Span *rest, int64_t parts[3]) {
    Span after = *rest;
    bool found = take_digits(&after, 1, 4, &parts[0]) && take_one_of(&after, "-/.") &&
                 take_digits(&after, 1, 2, &parts[1]) && take_one_of(&after, "-/.") &&
                 take_digits(&after, 1, 4, &parts[2]);
    if (found)
        *rest = after;
    return found;
}

static int64_t leap_years_before(int64_t year) {
    return (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

/* False if there is no such date. */
static bool days_since_1970(int64_t year, int64_t month, int64_t day, int64_t *days) {
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int64_t leap = leap_years_before(year + 1) - leap_years_before(year);
    if (month < 1 || month > 12 || day < 1 ||
        day > before[month] - before[month - 1] + (month == 2 ? leap : 0))
        return false;
    *days = (year - 1970) * 365 + leap_years_before(year) - leap_years_before(1970) +
            before[month - 1] + (month > 2 ? leap : 0) + day - 1;
    return true;
}

static bool take_seconds(Span *rest, Nanos *seconds) {
    Span text = {rest->start, 0};
    while (take_one_of(rest, "0123456789.,"))
        text.length++;
    return number_parse_scaled(text, 9, seconds) <= NUMBER_ROUNDED && *seconds < NANOS_PER_DAY;
}

/* The hours may go past 24, as those of an elapsed time do. */
static bool take_time_of_day(Span *rest, Nanos *time) {
    int64_t hour, minute;
    if (!take_digits(rest, 1, 5, &hour) || !take_one_of(rest, ":") ||
        !take_digits(rest, 1, 2, &minute) || minute > 59 || !take_one_of(rest, ":") ||
        !take_seconds(rest, time))
        return false;
    *rest = span_trim(*rest);
    bool afternoon = take_word(rest, "pm");
    if (afternoon || take_word(rest, "am")) {
        if (hour > 12)
            return false;
        hour = hour % 12 + (afternoon ? 12 : 0);
    }
    *time += hour * NANOS_PER_HOUR + minute * NANOS_PER_MINUTE;
    return true;
}

/* Nothing, Z, UTC, +01, +0100 or +01:00. */
static bool parse_zone(Span text, Nanos *offset) {
    int64_t hours = 0, minutes = 0;
    *offset = 0;
    if (!take_word(&text, "z") && !take_word(&text, "utc"))
        take_word(&text, "gmt");
    if (text.length == 0)
        return true;
    int sign = text.start[0] == '-' ? -1 : 1;
    if (!take_one_of(&text, "+-") || !take_digits(&text, 2, 2, &hours))
        return false;
    if ((take_one_of(&text, ":") || text.length) && !take_digits(&text, 2, 2, &minutes))
        return false;
    *offset = sign * (hours * NANOS_PER_HOUR + minutes * NANOS_PER_MINUTE);
    return text.length == 0 && hours < 24 && minutes < 60;
}

/* 1.250.000 is a number, and not a date. */
static bool is_date(Span text) {
    int64_t parts[3];
    return take_date(&text, parts) && text.length == 0;
}

bool calendar_recognizes(Span text) {
    return memchr(text.start, ':', text.length) || is_date(text);
}

bool calendar_parse(Span text, Nanos *time, bool *has_date, Error *error) {
    enum { FIRST_YEAR = 1000 };
    int64_t date[3], days = 0;
    Span rest = text;
    *has_date = take_date(&rest, date);
    /* The day is known to come first only in a date with points, as 31.12.2024. */
    if (*has_date && date[2] >= FIRST_YEAR && memchr(text.start, '.', strlen("31."))) {
        int64_t day = date[0];
        date[0] = date[2];
        date[2] = day;
    }
    if (*has_date && date[0] < FIRST_YEAR)
        return FAIL(error,
                    "the date in '%.*s' does not start with its year, so day and month could be "
                    "in either order; write it as 2024-12-31",
                    SPAN_SHOWN(text));
    if (*has_date && !days_since_1970(date[0], date[1], date[2], &days))
        return FAIL(error, "the date in '%.*s' does not exist", SPAN_SHOWN(text));
    if (*has_date && rest.length == 0)
        return FAIL(error, "time '%.*s' is a date with no time of day", SPAN_SHOWN(text));
    if (*has_date)
        take_one_of(&rest, "Tt_");
    rest = span_trim(rest);
    Nanos offset;
    if (!take_time_of_day(&rest, time) || !parse_zone(rest, &offset))
        return FAIL(error,
                    "time '%.*s' is neither a number, nor hours, minutes and seconds as in "
                    "14:03:07.25 or 2024-12-31T14:03:07.25+01:00",
                    SPAN_SHOWN(text));
    if (llabs(days) > NANOS_LIMIT / NANOS_PER_DAY)
        *time = NANOS_NEVER;
    else
        *time += days * NANOS_PER_DAY - offset;
    if (!*has_date && offset != 0)
        *time = (*time + NANOS_PER_DAY) % NANOS_PER_DAY;
    return true;
}

bool calendar_join(Span *text, Span next) {
    /* A cell that was in quotes is a copy, and lies elsewhere. */
    enum { MOST_BLANKS = 2 };
    uintptr_t gap = (uintptr_t)next.start - ((uintptr_t)text->start + text->length);
    if (gap == 0 || gap > MOST_BLANKS || !calendar_recognizes(*text))
        return false;
    Nanos offset;
    bool is_zone = next.length >= strlen("+0100") && parse_zone(next, &offset);
    bool continues = is_date(*text) ? memchr(next.start, ':', next.length) != NULL
                                    : is_zone || span_is(next, "am") || span_is(next, "pm") ||
                                          span_is(next, "utc");
    if (continues)
        text->length += gap + next.length;
    return continues;
}

/* Days */

/* Chooses the day for a time of day, so that the result is at most 12 hours before `reference` and
 * at most `most_ahead` after it. */
static Nanos place_near(Nanos reference, Nanos time_of_day, Nanos most_ahead) {
    Nanos reference_of_day = (reference % NANOS_PER_DAY + NANOS_PER_DAY) % NANOS_PER_DAY;
    Nanos step = time_of_day - reference_of_day;
    if (step < -NANOS_PER_DAY / 2)
        step += NANOS_PER_DAY;
    else if (step > most_ahead)
        step -= NANOS_PER_DAY;
    return reference + step;
}

/* A rank begins near the trace's start if the file is sorted by rank, and near the row above if it
 * is sorted by time. */
static Nanos place_first_of_rank(const DayTracker *tracker, Nanos time_of_day) {
    const Nanos most_ahead = 18 * NANOS_PER_HOUR;
    Nanos by_start = place_near(tracker->first, time_of_day, most_ahead);
    Nanos by_last = place_near(tracker->last, time_of_day, most_ahead);
    return llabs(by_start - tracker->first) <= llabs(by_last - tracker->last) ? by_start : by_last;
}

bool day_tracker_place(DayTracker *tracker, ReaderContext *reader, Rank rank, uint64_t line,
                       Nanos *time, Error *error) {
    size_t ranks_seen = tracker->last_of_rank.count;
    if (ranks_seen == 0)
        tracker->first = tracker->last = reader_first_time_of_day(reader, *time);
    uint64_t *last = map_insert(&tracker->last_of_rank, (uint64_t)rank, error);
    if (!last)
        return false;
    Nanos given = *time;
    /* Hours past 24 count the days themselves. */
    if (given < NANOS_PER_DAY)
        *time = tracker->last_of_rank.count > ranks_seen
                    ? place_first_of_rank(tracker, given)
                    : place_near((Nanos)*last, given, 23 * NANOS_PER_HOUR);
    *last = (uint64_t)*time;
    tracker->last = *time;
    return *time == given ||
           reader_tally(reader, FINDING_NOTE, "Times of day on the other side of midnight",
                        "They have no date, so their day follows from the times before them.", line,
                        error);
}

void day_tracker_free(DayTracker *tracker) {
    map_free(&tracker->last_of_rank);
}
