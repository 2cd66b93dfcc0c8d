#include "settings/selection.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "text/choice.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAMES_NODE, NAMES_RANK, NAMES_CHANNEL, NAMES_PAIR, NAMES_RANKS, NAMES_MESSAGE };

static const char *const kinds[] = {"node", "rank", "channel", "pair", "ranks", "message"};

typedef struct {
    size_t kind;
    Span ends[2];
    TimeSpec time;
    int64_t ordinal; /* from 1 */
} SelectionName;

/* Cuts `*text` at the last `mark`, and gives what followed it. */
static bool take_after(Span *text, const char *mark, Span *after) {
    size_t size = strlen(mark);
    for (size_t end = text->length; end >= size; end--)
        if (memcmp(text->start + end - size, mark, size) == 0) {
            *after = span_trim((Span){text->start + end, text->length - end});
            *text = span_trim((Span){text->start, end - size});
            return true;
        }
    return false;
}

/* The inspector writes an arrow between two ends, so that is read too. */
static bool take_second_end(Span *text, Span *second) {
    static const char *const marks[] = {"→", "->", ">", ",", " "};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (take_after(text, marks[i], second))
            return second->length > 0;
    return false;
}

static bool parse_name(const char *text, SelectionName *name, Error *error) {
    Span rest = span_trim(span_of(text)), part;
    size_t word = LESSER(strcspn(rest.start, ":= "), rest.length);
    *name = (SelectionName){.ordinal = 1};
    if (!span_choose((Span){rest.start, word}, kinds, COUNT_OF(kinds), "kind of selection",
                     &name->kind, error))
        return false;
    word += word < rest.length;
    rest = span_trim((Span){rest.start + word, rest.length - word});
    Span numbered = rest;
    if ((name->kind == NAMES_CHANNEL || name->kind == NAMES_MESSAGE) &&
        take_after(&numbered, "#", &part) &&
        number_parse_integer(part, 1, INT32_MAX, &name->ordinal))
        rest = numbered;
    if (name->kind == NAMES_MESSAGE && take_after(&rest, "@", &part) &&
        !time_spec_parse(part, &name->time, error))
        return false;
    if ((name->kind >= NAMES_CHANNEL && !take_second_end(&rest, &name->ends[1])) || !rest.length)
        return FAIL_USAGE(error,
                          "'%.80s' is not a selection such as node:5, channel:3,7, pair:0,5 or "
                          "message:0,5@1.5ms",
                          text);
    name->ends[0] = rest;
    return true;
}

bool selection_check(const char *text, Error *error) {
    SelectionName name;
    return !text[0] || parse_name(text, &name, error);
}

/* Looks among the first `count` vertices. */
static bool find_vertex(const Network *network, uint32_t count, Span name, VertexId *vertex,
                        Error *error) {
    for (*vertex = 0; network->names && *vertex < count; ++*vertex)
        if (network->names[*vertex] && span_is(name, network->names[*vertex]))
            return true;
    int64_t number = 0;
    if (!number_parse_integer(name, 0, (int64_t)count - 1, &number))
        return FAIL_USAGE(error, "the %s has no %s '%.*s'", network->title.text,
                          count > network->node_count ? "node or switch" : "node",
                          SPAN_SHOWN(name));
    *vertex = (VertexId)number;
    return true;
}

static bool is_front_end(const Index *index, Span name) {
    return span_is(name, "host") && trace_info(index_trace(index))->flags & TRACE_HAS_FRONT_END;
}

static bool find_node(const Index *index, Span name, NodeId *node, Error *error) {
    const Network *network = index_model(index)->placement.network;
    *node = network->node_count;
    return is_front_end(index, name) ||
           find_vertex(network, network->node_count, name, node, error);
}

static bool find_rank(const Index *index, Span name, Rank *rank, Error *error) {
    int64_t number = RANK_FRONT_END, last = (int64_t)index_model(index)->placement.rank_count - 1;
    if (!is_front_end(index, name) && !number_parse_integer(name, 0, last, &number))
        return FAIL_USAGE(error, "the trace has no rank '%.*s'; its ranks are 0 to %" PRId64,
                          SPAN_SHOWN(name), last);
    *rank = (Rank)number;
    return true;
}

/* The channel from one vertex to another with this ordinal, or CHANNEL_NONE. */
static ChannelId parallel_channel(const Network *network, VertexId from, VertexId to,
                                  int64_t ordinal) {
    if (ordinal == 1)
        return network_channel_between(network, from, to);
    ChannelId first = network_channel_between(network, from, to);
    for (ChannelId channel = 0; first != CHANNEL_NONE && channel < network->channel_slots;
         channel++)
        if (channel != first && network_has_channel(network, channel) &&
            network_channel_from(network, channel) == from &&
            network_channel_to(network, channel) == to && --ordinal == 1)
            return channel;
    return CHANNEL_NONE;
}

static bool find_channel(const Network *network, const SelectionName *name, ChannelId *channel,
                         Error *error) {
    VertexId from = 0, to = 0;
    if (!find_vertex(network, network_vertex_count(network), name->ends[0], &from, error) ||
        !find_vertex(network, network_vertex_count(network), name->ends[1], &to, error))
        return false;
    *channel = parallel_channel(network, from, to, name->ordinal);
    if (*channel == CHANNEL_NONE)
        return FAIL_USAGE(error, "the %s has no %schannel from %.*s to %.*s", network->title.text,
                          name->ordinal > 1 ? "such " : "", SPAN_SHOWN(name->ends[0]),
                          SPAN_SHOWN(name->ends[1]));
    return true;
}

typedef struct {
    Rank source, destination;
    Nanos time;
    bool by_then; /* any message sent by `time` is better than a later one */
    int64_t ordinal;
    int64_t equals; /* messages seen that were sent at `send` */
    Nanos send;     /* of the best so far */
    Flight found;
} NearestMessage;

static bool is_nearer(const NearestMessage *search, Nanos send) {
    return send <= search->time ||
           (!search->by_then && llabs(send - search->time) < llabs(search->send - search->time));
}

static bool consider_flight(void *context, const Flight *flight) {
    NearestMessage *search = context;
    const Message *message = &flight->message;
    if (message->source != search->source || message->destination != search->destination)
        return true;
    if (search->equals == 0 || message->send != search->send) {
        if (search->equals > 0 && !is_nearer(search, message->send))
            return false;
        search->send = message->send;
        search->equals = 0;
    }
    if (++search->equals == search->ordinal)
        search->found = *flight;
    return true;
}

/* The range grows until it holds a message, so that a long trace need not be read whole. */
static bool search_around(const Index *index, NearestMessage *search, Error *error) {
    Nanos end = trace_info(index_trace(index))->duration;
    for (Nanos reach = 0;; reach = reach > end / 16 ? end : GREATER(8 * reach, end / 4096 + 1)) {
        TimeRange range = {GREATER(search->time - reach, 0),
                           search->time + LESSER(reach, end - search->time)};
        search->equals = 0;
        if (!flights_visit(index, range, consider_flight, search, error))
            return false;
        if (reach >= end ||
            (search->equals > 0 && (!search->by_then || search->send <= search->time)))
            return true;
    }
}

static bool find_message(const Index *index, const SelectionName *name, Nanos now, Flight *flight,
                         Error *error) {
    Nanos end = trace_info(index_trace(index))->duration;
    Nanos time = time_spec_resolve(name->time, end, now);
    NearestMessage search = {.time = CLAMPED(time, 0, end),
                             .by_then = name->time.kind == TIME_UNSET,
                             .ordinal = name->ordinal};
    if (!find_rank(index, name->ends[0], &search.source, error) ||
        !find_rank(index, name->ends[1], &search.destination, error) ||
        !search_around(index, &search, error))
        return false;
    if (search.equals < search.ordinal)
        return FAIL_USAGE(error, "there is no %smessage from rank %.*s to rank %.*s",
                          search.equals > 0 ? "such " : "", SPAN_SHOWN(name->ends[0]),
                          SPAN_SHOWN(name->ends[1]));
    *flight = search.found;
    return true;
}

/* One rank stands for its node, and two for the traffic between them. */
static bool find_ranks(const Index *index, const SelectionName *name, Target *target,
                       Error *error) {
    const Placement *placement = &index_model(index)->placement;
    Rank source = 0, destination = 0;
    if (!find_rank(index, name->ends[0], &source, error) ||
        (name->kind == NAMES_RANKS && !find_rank(index, name->ends[1], &destination, error)))
        return false;
    *target = (Target){TARGET_NODE, placement_node(placement, source)};
    if (name->kind == NAMES_RANKS)
        *target =
            (Target){TARGET_PAIR,      target->node,     placement_node(placement, destination),
                     .of_ranks = true, .source = source, .destination = destination};
    return true;
}

static bool find_named(const Index *index, const SelectionName *name, Nanos now, Target *target,
                       Error *error) {
    switch (name->kind) {
    case NAMES_NODE:
        target->kind = TARGET_NODE;
        return find_node(index, name->ends[0], &target->node, error);
    case NAMES_PAIR:
        target->kind = TARGET_PAIR;
        return find_node(index, name->ends[0], &target->node, error) &&
               find_node(index, name->ends[1], &target->peer, error);
    case NAMES_CHANNEL:
        target->kind = TARGET_CHANNEL;
        return find_channel(index_model(index)->placement.network, name, &target->channel, error);
    case NAMES_MESSAGE:
        target->kind = TARGET_MESSAGE;
        return find_message(index, name, now, &target->flight, error);
    default:
        return find_ranks(index, name, target, error);
    }
}

bool selection_find(const char *text, const Index *index, Nanos now, Target *target, Error *error) {
    SelectionName name;
    *target = (Target){0};
    if (!text || !text[0] ||
        (parse_name(text, &name, error) && find_named(index, &name, now, target, error)))
        return true;
    *target = (Target){0};
    return false;
}

/* A name is used only if it would be read back as this vertex. */
static VertexName vertex_text(const Network *network, VertexId vertex) {
    VertexName name = network_name(network, vertex);
    VertexId found = 0;
    Error ignored;
    if (strpbrk(name.text, ",>#") || strstr(name.text, "→") ||
        !find_vertex(network, network_vertex_count(network), span_of(name.text), &found,
                     &ignored) ||
        found != vertex)
        snprintf(name.text, sizeof name.text, "%u", vertex);
    return name;
}

static VertexName node_text(const Network *network, NodeId node) {
    return node < network->node_count ? vertex_text(network, node) : (VertexName){"host"};
}

static ShortText rank_text(Rank rank) {
    return rank == RANK_FRONT_END ? (ShortText){"host"} : number_exact(rank);
}

static int64_t channel_ordinal(const Network *network, ChannelId channel) {
    VertexId from = network_channel_from(network, channel);
    VertexId to = network_channel_to(network, channel);
    for (int64_t ordinal = 1; ordinal <= network->most_degree; ordinal++)
        if (parallel_channel(network, from, to, ordinal) == channel)
            return ordinal;
    return 1;
}

typedef struct {
    const Message *message;
    int64_t ordinal;
} MessageOrdinal;

static bool count_until_found(void *context, const Flight *flight) {
    MessageOrdinal *count = context;
    const Message *seen = &flight->message, *wanted = count->message;
    if (seen->source != wanted->source || seen->destination != wanted->destination)
        return true;
    count->ordinal++;
    return seen->id != wanted->id || seen->tag != wanted->tag || seen->bytes != wanted->bytes;
}

static int64_t message_ordinal(const Index *index, const Message *message) {
    MessageOrdinal count = {message};
    Error ignored; /* selection_find reads the same flights, and reports it */
    flights_visit(index, (TimeRange){message->send, message->send}, count_until_found, &count,
                  &ignored);
    return count.ordinal;
}

SelectionText selection_text(const Target *target, const Index *index) {
    const Network *network = index_model(index)->placement.network;
    const Message *message = &target->flight.message;
    SelectionText name = {""};
    int64_t ordinal = 1;
    if (target->kind == TARGET_NODE) {
        text_append(name.text, sizeof name.text, "node:%s", node_text(network, target->node).text);
    } else if (target->kind == TARGET_PAIR && target->of_ranks) {
        text_append(name.text, sizeof name.text, "ranks:%s,%s", rank_text(target->source).text,
                    rank_text(target->destination).text);
    } else if (target->kind == TARGET_PAIR) {
        text_append(name.text, sizeof name.text, "pair:%s,%s",
                    node_text(network, target->node).text, node_text(network, target->peer).text);
    } else if (target->kind == TARGET_CHANNEL) {
        text_append(name.text, sizeof name.text, "channel:%s,%s",
                    vertex_text(network, network_channel_from(network, target->channel)).text,
                    vertex_text(network, network_channel_to(network, target->channel)).text);
        ordinal = channel_ordinal(network, target->channel);
    } else if (target->kind == TARGET_MESSAGE) {
        text_append(name.text, sizeof name.text, "message:%s,%s@%s",
                    rank_text(message->source).text, rank_text(message->destination).text,
                    time_spec_text((TimeSpec){TIME_ABSOLUTE, message->send}).text);
        ordinal = message_ordinal(index, message);
    }
    if (ordinal > 1)
        text_append(name.text, sizeof name.text, "#%" PRId64, ordinal);
    return name;
}
