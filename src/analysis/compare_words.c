#include "analysis/compare_parts.h"

#include "analysis/sums.h"
#include "base/bounds.h"

/* Ratios below these are not worth a word, and not worth calling a cause. */
#define NOTICEABLE 1.005
#define TELLING 1.2

#define SAY(comparison, ...)                                                                       \
    text_append((comparison)->sentences[(comparison)->sentence_count++], COMPARE_SENTENCE_SIZE,    \
                __VA_ARGS__)

static ShortText percent(double share) {
    return value_brief(TYPE_FRACTION, share);
}

static bool is_one_run(const CompareSide *a, const CompareSide *b) {
    return index_trace(a->index) == index_trace(b->index);
}

void compare_headline(const CompareSide sides[2], char *text, size_t size) {
    const double times[] = {(double)trace_info(index_trace(sides[0].index))->duration,
                            (double)trace_info(index_trace(sides[1].index))->duration};
    bool slow = times[1] > times[0];
    const char *slower = sides[slow].title, *faster = sides[!slow].title;
    double ratio = share_of(times[slow], times[!slow]);
    if (is_one_run(&sides[0], &sides[1]))
        text_append(text, size, "One run under two models");
    else if (times[slow] <= times[!slow] * NOTICEABLE)
        text_append(text, size, "Both take %s long", times[0] == times[1] ? "equally" : "about as");
    else if (ratio >= 2)
        text_append(text, size, "%s takes %s times as long as %s", slower,
                    number_significant(ratio, ratio < 99 ? 2 : 6).text, faster);
    else if (ratio > 0)
        text_append(text, size, "%s takes %s longer than %s", slower, percent(ratio - 1).text,
                    faster);
    else
        text_append(text, size, "%s takes longer than %s", slower, faster);
}

static void tell_duration(const Measures *slow, const Measures *fast, Comparison *comparison) {
    char headline[COMPARE_SENTENCE_SIZE] = "";
    compare_headline((CompareSide[]){slow->side, fast->side}, headline, sizeof headline);
    const ShortText times[] = {nanos_brief(trace_info(index_trace(slow->side.index))->duration),
                               nanos_brief(trace_info(index_trace(fast->side.index))->duration)};
    if (is_one_run(&slow->side, &fast->side))
        SAY(comparison, "%s: its recorded times stay (%s), and only what is inferred can differ.",
            headline, times[0].text);
    else
        SAY(comparison, "%s: %s against %s.%s", headline, times[0].text, times[1].text,
            index_model(slow->side.index)->cut || index_model(fast->side.index)->cut
                ? " The rest is of the chosen range alone."
                : "");
}

static void tell_traffic(const Measures *a, const Measures *b, uint64_t differing_pairs,
                         Comparison *comparison) {
    char traffic[2][128] = {"", ""};
    const TopTotals *totals[] = {&a->totals, &b->totals};
    for (size_t i = 0; i < 2; i++)
        text_append(traffic[i], sizeof traffic[i], "%s in %s message%s",
                    number_bytes((double)totals[i]->bytes).text,
                    number_grouped((uint64_t)totals[i]->messages).text,
                    number_plural((uint64_t)totals[i]->messages));
    if (differing_pairs == 0 && a->totals.messages == b->totals.messages)
        SAY(comparison, "Both send the same bytes between the same pairs of ranks: %s.",
            traffic[0]);
    else if (differing_pairs == 0)
        SAY(comparison,
            "Both send the same bytes between the same pairs of ranks, but %s sends %s and %s %s.",
            a->side.title, traffic[0], b->side.title, traffic[1]);
    else
        SAY(comparison, "The traffic differs for %s pair%s of ranks: %s sends %s, and %s %s.",
            number_grouped(differing_pairs).text, number_plural(differing_pairs), a->side.title,
            traffic[0], b->side.title, traffic[1]);
}

static double mean_hops(const Measures *side) {
    const TopTotals *totals = &side->totals;
    return totals->bytes > 0 ? share_of((double)totals->hop_bytes, (double)totals->bytes)
                             : share_of((double)totals->hops, (double)totals->messages);
}

static void tell_distance(const Measures *a, const Measures *b, Comparison *comparison) {
    double far = mean_hops(a), near = mean_hops(b);
    if (GREATER(far, near) <= LESSER(far, near) * NOTICEABLE)
        SAY(comparison, "The traffic travels as far in both: the mean number of hops is %s.",
            number_brief(far).text);
    else
        SAY(comparison, "The mean number of hops is %s in %s, and %s in %s.",
            number_brief(far).text, a->side.title, number_brief(near).text, b->side.title);
}

static double shared_share(const Measures *side) {
    return share_of((double)side->totals.shared_time, (double)side->totals.channel_time);
}

static void tell_sharing(const Measures *side, Comparison *comparison) {
    const Network *network = &index_model(side->side.index)->placement.network;
    if (side->totals.peak < 2)
        SAY(comparison, "In %s no two messages are ever on one channel at once.", side->side.title);
    else
        SAY(comparison,
            "In %s up to %s messages are on one channel at once (%u → %u, at %s), and messages "
            "share their channels for %s of their time on them.",
            side->side.title, number_grouped(side->totals.peak).text,
            network_channel_from(network, side->peak_channel),
            network_channel_to(network, side->peak_channel), nanos_brief(side->peak_at).text,
            percent(shared_share(side)).text);
}

static double mean_flight(const Measures *side) {
    return share_of((double)side->totals.flight_time, (double)side->totals.routed_messages);
}

static double per_node(const Measures *side, Nanos time) {
    return share_of((double)time, side->nodes);
}

/* A send that blocks holds a node up as a wait does. */
static double held_up(const Measures *side) {
    return share_of((double)side->totals.wait_time + side->sending, side->nodes);
}

static void tell_times(const Measures *a, const Measures *b, Comparison *comparison) {
    SAY(comparison,
        "On average a message flies for %s in %s against %s in %s, and a node waits or sends for "
        "%s against %s.",
        value_brief(TYPE_TIME, mean_flight(a)).text, a->side.title,
        value_brief(TYPE_TIME, mean_flight(b)).text, b->side.title,
        value_brief(TYPE_TIME, held_up(a)).text, value_brief(TYPE_TIME, held_up(b)).text);
}

/* Only where one explanation stands out. */
static void tell_cause(const Measures *slow, const Measures *fast, Comparison *comparison) {
    const TopTotals *a = &slow->totals, *b = &fast->totals;
    if ((double)a->duration < (double)b->duration * TELLING)
        return;
    bool more_flight = (double)a->flight_time > (double)b->flight_time * TELLING;
    if (per_node(slow, a->compute_time) - per_node(fast, b->compute_time) >
        (double)(a->duration - b->duration) / 2)
        SAY(comparison, "Most of the difference is computing, not communication.");
    else if (more_flight && (double)a->bytes > (double)b->bytes * TELLING)
        SAY(comparison, "A likely cause is that %s sends more.", slow->side.title);
    else if (more_flight && a->peak > b->peak && shared_share(slow) > shared_share(fast) * TELLING)
        SAY(comparison,
            "The likely cause is contention: %s sends no more, but its messages crowd onto the "
            "same channels at the same time.",
            slow->side.title);
    else if (more_flight && mean_hops(slow) > mean_hops(fast) * TELLING)
        SAY(comparison, "A likely cause is distance: the messages of %s cross more channels.",
            slow->side.title);
}

void compare_write_sentences(const Measures sides[2], uint64_t differing_pairs,
                             Comparison *comparison) {
    bool second = trace_info(index_trace(sides[1].side.index))->duration >
                  trace_info(index_trace(sides[0].side.index))->duration;
    const Measures *slow = &sides[second], *fast = &sides[!second];
    tell_duration(slow, fast, comparison);
    tell_traffic(slow, fast, differing_pairs, comparison);
    if (slow->totals.messages > 0 || fast->totals.messages > 0) {
        tell_distance(slow, fast, comparison);
        if (GREATER(slow->totals.peak, fast->totals.peak) < 2) {
            SAY(comparison, "In neither are two messages ever on one channel at once.");
        } else {
            tell_sharing(slow, comparison);
            tell_sharing(fast, comparison);
        }
        if (mean_flight(slow) != mean_flight(fast) || !is_one_run(&slow->side, &fast->side))
            tell_times(slow, fast, comparison);
    }
    tell_cause(slow, fast, comparison);
}
