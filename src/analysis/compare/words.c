#include "analysis/compare/words.h"

#include "base/minmax.h"
#include "network/bandwidth.h"
#include "network/fabric.h"

#include <math.h>

typedef struct {
    char (*text)[COMPARE_SENTENCE_SIZE];
    size_t count;
} Sentences;

#define SAY(out, ...) text_append((out)->text[(out)->count++], COMPARE_SENTENCE_SIZE, __VA_ARGS__)

static ShortText percent(double share) {
    return value_brief(TYPE_FRACTION, share);
}

static void write_headline(const CompareSide sides[2], const double times[2], char *text,
                           size_t size) {
    bool slow = times[1] > times[0];
    const char *slower = sides[slow].title, *faster = sides[!slow].title;
    double ratio = share_of(times[slow], times[!slow]);
    if (compare_is_one_run(&sides[0], &sides[1]))
        text_append(text, size, "One run under two models");
    else if (times[slow] <= times[!slow] * COMPARE_NOTICEABLE)
        text_append(text, size, "Both take %s long", times[0] == times[1] ? "equally" : "about as");
    else if (ratio >= 2)
        text_append(text, size, "%s takes %s times as long as %s", slower,
                    ratio < 99 ? number_significant(ratio, 2).text
                               : number_grouped((uint64_t)fmin(ratio + 0.5, 1e18)).text,
                    faster);
    else if (ratio > 0)
        text_append(text, size, "%s takes %s longer than %s", slower, percent(ratio - 1).text,
                    faster);
    else
        text_append(text, size, "%s takes longer than %s", slower, faster);
}

void compare_headline(const CompareSide sides[2], char *text, size_t size) {
    const double times[] = {(double)trace_info(index_trace(sides[0].index))->duration,
                            (double)trace_info(index_trace(sides[1].index))->duration};
    write_headline(sides, times, text, size);
}

static void describe_duration(const Measures *slow, const Measures *fast, Sentences *out) {
    char headline[COMPARE_SENTENCE_SIZE] = "";
    const double times[] = {measured_span(slow), measured_span(fast)};
    write_headline((CompareSide[]){slow->side, fast->side}, times, headline, sizeof headline);
    const char *scope = "";
    if (index_model(slow->side.index)->cut || index_model(fast->side.index)->cut)
        scope = ", in the chosen range";
    else if (times[0] < (double)slow->totals.duration || times[1] < (double)fast->totals.duration)
        scope = ", without start-up and shut-down";
    if (compare_is_one_run(&slow->side, &fast->side))
        SAY(out, "%s: its recorded times stay (%s), and only what is inferred can differ.",
            headline, nanos_brief(slow->totals.duration).text);
    else
        SAY(out, "%s: %s against %s%s.", headline, value_brief(TYPE_TIME, times[0]).text,
            value_brief(TYPE_TIME, times[1]).text, scope);
}

static void describe_traffic(const Measures *a, const Measures *b, uint64_t differing_pairs,
                             Sentences *out) {
    char traffic[2][128] = {"", ""};
    const TopTotals *totals[] = {&a->totals, &b->totals};
    for (size_t i = 0; i < 2; i++)
        text_append(traffic[i], sizeof traffic[i], "%s in %s message%s",
                    number_bytes((double)totals[i]->bytes).text,
                    number_grouped((uint64_t)totals[i]->messages).text,
                    number_plural((uint64_t)totals[i]->messages));
    if (differing_pairs == 0 && a->totals.messages == b->totals.messages)
        SAY(out, "Both send the same bytes between the same pairs of ranks: %s.", traffic[0]);
    else if (differing_pairs == 0)
        SAY(out,
            "Both send the same bytes between the same pairs of ranks, but %s sends %s and %s %s.",
            a->side.title, traffic[0], b->side.title, traffic[1]);
    else
        SAY(out, "The traffic differs for %s pair%s of ranks: %s sends %s, and %s %s.",
            number_grouped(differing_pairs).text, number_plural(differing_pairs), a->side.title,
            traffic[0], b->side.title, traffic[1]);
}

static void describe_distance(const Measures *a, const Measures *b, Sentences *out) {
    double far = measured_hops(a), near = measured_hops(b);
    if (GREATER(far, near) <= LESSER(far, near) * COMPARE_NOTICEABLE)
        SAY(out, "The traffic travels as far in both: the mean number of hops is %s.",
            number_brief(far).text);
    else
        SAY(out, "The mean number of hops is %s in %s, and %s in %s.", number_brief(far).text,
            a->side.title, number_brief(near).text, b->side.title);
}

static void describe_locality(const Measures *a, const Measures *b, Sentences *out) {
    if (!network_is_fabric(index_model(a->side.index)->placement.network) ||
        !network_is_fabric(index_model(b->side.index)->placement.network) ||
        a->totals.local_bytes == b->totals.local_bytes)
        return;
    SAY(out, "Of all bytes, %s stay within hosts in %s, and %s in %s.",
        percent(share_of((double)a->totals.local_bytes, (double)a->totals.bytes)).text,
        a->side.title,
        percent(share_of((double)b->totals.local_bytes, (double)b->totals.bytes)).text,
        b->side.title);
}

static double shared_share(const Measures *side) {
    return share_of((double)side->totals.shared_time, (double)side->totals.channel_time);
}

static void describe_sharing(const Measures *side, Sentences *out) {
    const Network *network = index_model(side->side.index)->placement.network;
    if (side->totals.peak < 2)
        SAY(out, "In %s no two messages are ever on one channel at once.", side->side.title);
    else
        SAY(out,
            "In %s up to %s messages are on one channel at once (%s → %s, at %s), and messages "
            "share their channels for %s of their time on them.",
            side->side.title, number_grouped(side->totals.peak).text,
            network_name(network, network_channel_from(network, side->peak_channel)).text,
            network_name(network, network_channel_to(network, side->peak_channel)).text,
            nanos_brief(side->peak_at).text, percent(shared_share(side)).text);
}

static double mean_flight(const Measures *side) {
    return share_of((double)side->totals.flight_time, (double)side->totals.routed_messages);
}

static double per_rank(const Measures *side, Nanos time) {
    return share_of((double)time, index_model(side->side.index)->placement.rank_count);
}

static void describe_times(const Measures *a, const Measures *b, Sentences *out) {
    SAY(out,
        "On average a message flies for %s in %s against %s in %s, and a rank waits or sends for "
        "%s against %s.",
        value_brief(TYPE_TIME, mean_flight(a)).text, a->side.title,
        value_brief(TYPE_TIME, mean_flight(b)).text, b->side.title,
        value_brief(TYPE_TIME, per_rank(a, a->waits.blocked_time)).text,
        value_brief(TYPE_TIME, per_rank(b, b->waits.blocked_time)).text);
}

/* Names the rank that others wait for or, if nobody waits, the one that computes longest. */
static void describe_imbalance(const Measures *slow, const char *explained, Sentences *out) {
    const Efficiency *efficiency = &slow->totals.efficiency;
    const LateRank *late = &slow->waits.late_ranks[0];
    ShortText buffer;
    if (per_rank(slow, slow->waits.lateness) * 2 >=
            (double)(efficiency->most_compute - efficiency->mean_compute) &&
        slow->waits.late_rank_count > 0)
        SAY(out,
            "The likely cause is imbalance, which accounts for %s of the difference. In %s rank %s "
            "is late most, and %s of the waiting for late ranks goes back to it.",
            explained, slow->side.title, datum_brief(datum_rank(late->rank), &buffer),
            percent(share_of((double)late->lateness, (double)slow->waits.lateness)).text);
    else
        SAY(out,
            "The likely cause is imbalance, which accounts for %s of the difference. In %s rank %s "
            "is late: it computes for %s, and the mean rank for %s.",
            explained, slow->side.title,
            datum_brief(datum_rank(efficiency->busiest[0].rank), &buffer),
            nanos_brief(efficiency->most_compute).text, nanos_brief(efficiency->mean_compute).text);
}

static void describe_unknown(const Measures *slow, const Measures *fast, Sentences *out) {
    LinkSpeed a = index_flight_basis(slow->side.index)->speed;
    LinkSpeed b = index_flight_basis(fast->side.index)->speed;
    if (a.source == SPEED_ASSUMED || b.source == SPEED_ASSUMED ||
        a.bandwidth * COMPARE_SIGNIFICANT >= b.bandwidth)
        SAY(out, "The traces do not show why.");
    else
        SAY(out, "The program does not show why, but the links of %s seem slower: %s against %s.",
            slow->side.title, bandwidth_brief(a.bandwidth).text, bandwidth_brief(b.bandwidth).text);
}

static void describe_cause(const Measures *slow, const Measures *fast, CompareCause cause,
                           double time, Sentences *out) {
    ShortText explained = value_brief(TYPE_TIME, time);
    switch (cause) {
    case CAUSE_CONTENTION:
        SAY(out,
            "The likely cause is contention, which accounts for %s of the difference: %s sends no "
            "more, but its messages share channels, and ranks wait for them.",
            explained.text, slow->side.title);
        break;
    case CAUSE_TRAFFIC:
        SAY(out,
            "The likely cause is that %s sends more, which accounts for %s of the "
            "difference.",
            slow->side.title, explained.text);
        break;
    case CAUSE_DISTANCE:
        SAY(out, "A likely cause is distance: the messages of %s cross more channels.",
            slow->side.title);
        break;
    case CAUSE_COMPUTING:
        SAY(out,
            "Most of the difference is computing, not communication: the mean rank computes for %s "
            "against %s.",
            nanos_brief(slow->totals.efficiency.mean_compute).text,
            nanos_brief(fast->totals.efficiency.mean_compute).text);
        break;
    case CAUSE_IMBALANCE:
        describe_imbalance(slow, explained.text, out);
        break;
    case CAUSE_UNKNOWN:
        describe_unknown(slow, fast, out);
        break;
    default:
        break;
    }
}

static void describe_network(const Measures *slow, const Measures *fast, Sentences *out) {
    bool slow_local = index_model(slow->side.index)->on_one_host;
    bool fast_local = index_model(fast->side.index)->on_one_host;
    if (slow_local || fast_local)
        SAY(out,
            "All ranks of %s ran on one host and used no network, so what follows about hops and "
            "channels is a what-if.",
            slow_local && fast_local ? "both" : (slow_local ? slow : fast)->side.title);
    describe_distance(slow, fast, out);
    describe_locality(slow, fast, out);
    if (GREATER(slow->totals.peak, fast->totals.peak) < 2) {
        SAY(out, "In neither are two messages ever on one channel at once.");
    } else {
        describe_sharing(slow, out);
        describe_sharing(fast, out);
    }
    if (mean_flight(slow) != mean_flight(fast) || !compare_is_one_run(&slow->side, &fast->side))
        describe_times(slow, fast, out);
}

size_t compare_write_sentences(const Measures *slow, const Measures *fast, CompareCause cause,
                               double explained, uint64_t differing_pairs,
                               char sentences[][COMPARE_SENTENCE_SIZE]) {
    Sentences out = {sentences};
    describe_duration(slow, fast, &out);
    describe_cause(slow, fast, cause, explained, &out);
    describe_traffic(slow, fast, differing_pairs, &out);
    if (slow->totals.messages > 0 || fast->totals.messages > 0)
        describe_network(slow, fast, &out);
    return out.count;
}
