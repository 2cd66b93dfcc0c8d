#include "support/support.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "index/build/build.h"
#include "index/comparison.h"
#include "index/index_parts.h"
#include "query/sampler.h"
#include "query/summary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TIMES = 24, SLICES = 37 };

Index *index_in_segments(const Index *index, uint64_t segment_events, unsigned threads) {
    Error error;
    Index *built = memory_new(1, sizeof *built, &error);
    assert_ok(built, error);
    *built = (Index){.trace = index->trace, .model = index->model};
    IndexRequest request = {index->trace, index->model, &GROUP_OF_ONE,
                            .segment_events = segment_events};
    setenv("SEECUBE_THREADS", test_format("%u", threads), 1);
    assert_ok(index_build(&request, &built->built, &error), error);
    unsetenv("SEECUBE_THREADS");
    assert_ok(storage_open(&built->storage, built->built.bytes, built->built.size, "index", &error),
              error);
    built->trailer = built->whole = built->storage;
    return built;
}

uint64_t count_segments(const Index *index) {
    return storage_count(&index->storage, SERIES_BLOCK_BASES) + 1;
}

void assert_same_bytes(const Index *one, const Index *other) {
    assert_int_equal(one->storage.size, other->storage.size);
    assert_true(memcmp(one->storage.bytes, other->storage.bytes, one->storage.size) == 0);
}

static uint64_t hash_flight(uint64_t hash, const Flight *flight) {
    const Message *message = &flight->message;
    const uint64_t fields[] = {message->id,
                               (uint64_t)message->source,
                               (uint64_t)message->destination,
                               message->region,
                               (uint64_t)message->send,
                               (uint64_t)flight->start,
                               (uint64_t)flight->end,
                               flight->basis};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        hash = map_mix(hash + fields[i]);
    return hash;
}

static bool add_flight(void *hash, const Flight *flight) {
    *(uint64_t *)hash = hash_flight(*(uint64_t *)hash, flight);
    return true;
}

static uint64_t hash_flights(const Index *index) {
    Error error;
    uint64_t hash = 0;
    assert_ok(flights_visit(index, (TimeRange){0, NANOS_LIMIT}, add_flight, &hash, &error), error);
    return hash;
}

/* The messages under way in their order, and each rank's activity and regions. */
static uint64_t hash_ranks_and_messages(Sampler *sampler) {
    Error error;
    const Flight *flights;
    const NameId *regions;
    size_t count;
    uint64_t hash = 0;
    assert_ok(sampler_messages(sampler, &flights, &count, &error), error);
    for (size_t i = 0; i < count; i++)
        hash = hash_flight(hash, &flights[i]);
    for (uint32_t rank = 0; rank < sampler_index(sampler)->model->placement.rank_count; rank++) {
        assert_ok(sampler_rank_regions(sampler, (Rank)rank, &regions, &count, &error), error);
        hash = map_mix(hash + sampler_rank_activity(sampler, (Rank)rank));
        for (size_t i = 0; i < count; i++)
            hash = map_mix(hash + regions[i]);
    }
    return hash;
}

/* When the bytes of a flight with an arrival move is worked out for each segment apart. */
static bool may_differ(const Index *index, ParameterId id) {
    return parameter_follows_bytes(id) && trace_info(index->trace)->arrival_count > 0;
}

static void assert_same_moment(Sampler *one, Sampler *other, Nanos time, Nanos window) {
    Error error;
    assert_ok(sampler_seek(one, time, window, &error) && sampler_seek(other, time, window, &error),
              error);
    for (ParameterId id = 0; id < (ParameterId)FIRST_PAIR_PARAMETER; id++) {
        if (may_differ(sampler_index(one), id))
            continue;
        Values a, b;
        assert_ok(sampler_values(one, id, &a, &error) && sampler_values(other, id, &b, &error),
                  error);
        assert_memory_equal(a.values, b.values, a.count * sizeof *a.values);
    }
    assert_memory_equal(sampler_tally(one), sampler_tally(other), sizeof(MessageTally));
    assert_int_equal(hash_ranks_and_messages(one), hash_ranks_and_messages(other));
}

/* Steps of a block or so make the second sampler play across the cuts, and steps back make it load
 * checkpoints. */
static void assert_same_states(const Index *one, const Index *other) {
    Error error;
    Sampler *a = sampler_new(one, &error), *b = sampler_new(other, &error);
    assert_ok(a && b, error);
    Nanos length = trace_info(one->trace)->duration, window = length / 50 + 1;
    uint64_t blocks = storage_count(&other->storage, SERIES_BLOCKS);
    for (uint64_t block = 0; block < blocks; block++) {
        StorageEntry entry;
        assert_ok(storage_entry(&other->storage, SERIES_BLOCKS, block, &entry, &error) &&
                      sampler_seek(b, entry.place.time, window, &error),
                  error);
        if (block % (blocks / TIMES + 1) == 0)
            assert_same_moment(a, b, entry.place.time, window);
    }
    for (uint32_t i = TIMES + 1; i-- > 0;)
        assert_same_moment(a, b, nanos_scale(length, i, TIMES), window);
    sampler_free(a);
    sampler_free(b);
}

static void assert_same_summaries(const Index *one, const Index *other) {
    Error error;
    uint32_t ranks = one->model->placement.rank_count, rows = LESSER(ranks, 5);
    TimelineRequest request = {one->model->range, SLICES, 0, ranks, rows};
    Slice slices[2][SLICES];
    TimelineCell cells[2][SLICES * 5];
    for (size_t side = 0; side < 2; side++)
        assert_ok(summary_slices(side ? other : one, request.range, SLICES, slices[side], &error) &&
                      summary_timeline(side ? other : one, &request, cells[side], &error),
                  error);
    assert_memory_equal(slices[0], slices[1], sizeof slices[0]);
    assert_memory_equal(cells[0], cells[1], (size_t)SLICES * rows * sizeof(TimelineCell));
}

static void assert_same_distributions(const Index *one, const Index *other) {
    Error error;
    for (ParameterId id = 0; id < (ParameterId)FIRST_PAIR_PARAMETER; id++) {
        if (may_differ(one, id))
            continue;
        Distribution a, b;
        assert_ok(index_distribution(one, id, &a, &error) &&
                      index_distribution(other, id, &b, &error),
                  error);
        if (a.least != b.least || a.most != b.most || a.zero_share != b.zero_share)
            fail_msg("%s: %g to %g, and %g to %g", parameter_get(id)->name, a.least, a.most,
                     b.least, b.most);
        assert_memory_equal(a.bins, b.bins, sizeof a.bins);
        assert_memory_equal(a.categories, b.categories, sizeof a.categories);
    }
    assert_int_equal(index_busiest_time(one), index_busiest_time(other));
}

void assert_same_answers(const Index *one, const Index *other) {
    assert_memory_equal(index_flight_basis(one), index_flight_basis(other), sizeof(FlightBasis));
    assert_int_equal(one->storage.header.activities, other->storage.header.activities);
    assert_int_equal(hash_flights(one), hash_flights(other));
    assert_same_states(one, other);
    assert_same_summaries(one, other);
    assert_same_distributions(one, other);
}

static bool give_bytes(void *bytes, IndexSink sink, Error *error) {
    return sink.write(sink.context, ((Parcel *)bytes)->bytes, ((Parcel *)bytes)->size, error);
}

void store_index(const char *path, const void *bytes, size_t size) {
    Error error;
    int descriptor = open(path, O_RDWR);
    assert_ok(trace_append_index(descriptor, path, give_bytes, &(Parcel){bytes, size}, &error),
              error);
    close(descriptor);
}
